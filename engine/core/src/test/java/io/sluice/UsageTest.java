package io.sluice;

import static io.sluice.model.Calls.createUserCall;
import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.KeyStats;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Latency;
import io.sluice.stats.Usage;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The usage that the monitor reports for each kind of limit. */
class UsageTest {
    private static List<Usage> getUsage(EngineFixture fixture) {
        return fixture.sluice.monitor().getRuleStats("r").usage();
    }

    private static void runCall(EngineFixture fixture, long durationMillis) {
        Permit permit = fixture.assertAdmitted();
        fixture.advanceMillis(durationMillis);
        permit.success();
    }

    @Test
    void leakyBucket_untilNextAdmissionTime_reportsFullUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=4/s", "r.algorithm=leaky-bucket")) {
            fixture.advanceMillis(1000);
            fixture.countAdmitted(1);
            assertThat(getUsage(fixture)).containsExactly(new Usage("rate", 4, 4, ofSeconds(1)));

            fixture.advanceMillis(250);
            assertThat(getUsage(fixture)).containsExactly(new Usage("rate", 0, 4, ofSeconds(1)));
        }
    }

    @Test
    void ban_active_reportsRemainingSeconds() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/s", "r.per=principal", "r.ban=1min")) {
            fixture.countAdmitted(createUserCall("allowed"), 1);
            fixture.countAdmitted(createUserCall("banned"), 2);
            fixture.advanceMillis(20_000);

            assertThat(getUsage(fixture)).contains(new Usage("ban", 40, 60, ZERO));
        }
    }

    @Test
    void warmUp_inProgress_reportsCurrentLimit() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=90/s", "r.warm-up=6s", "r.response.quota-headers=true")) {
            fixture.countAdmitted(28);
            fixture.advanceMillis(500);
            assertThat(fixture.guard.getQuotas(Call.EMPTY))
                    .containsExactly(new Quota("r", 35, ofSeconds(1), 7, ofMillis(500)));
            fixture.advanceMillis(400);
            assertThat(getUsage(fixture)).containsExactly(new Usage("rate", 28, 39, ofSeconds(1)));

            fixture.advanceMillis(60_000);
            assertThat(getUsage(fixture)).containsExactly(new Usage("rate", 0, 30, ofSeconds(1)));
        }
    }

    @ParameterizedTest
    @CsvSource({
        "50%, 9, '', breaker.error-ratio, 0.25, 0.5",
        "90%, 3, 90%, breaker.error-count, 2, 3",
        "90%, 9, 60%, breaker.slow-ratio, 0.5, 0.6",
        "'', 100, 90%, breaker.slow-ratio, 0.5, 0.9"
    })
    void breaker_severalThresholds_reportsNearest(
            String errorRatio, int errorCount, String slowRatio, String key, double used, double limit) {
        try (EngineFixture fixture = new EngineFixture(
                "r.breaker.error-ratio=" + errorRatio,
                "r.breaker.error-count=" + errorCount,
                "r.breaker.slow-ratio=" + slowRatio,
                "r.breaker.slow-after=" + (slowRatio.isEmpty() ? "" : "10ms"))) {
            fixture.recordFailures(2);
            IntStream.of(10, 10, 11, 11, 11, 11).forEach(durationMillis -> runCall(fixture, durationMillis));

            assertThat(getUsage(fixture)).containsExactly(new Usage(key, used, limit, ofSeconds(10)));
            fixture.advanceMillis(10_000);
            assertThat(getUsage(fixture).getFirst().used()).isZero();
        }
    }

    @Test
    void breaker_open_reportsUsageThatOpenedIt() {
        try (EngineFixture fixture =
                new EngineFixture("r.breaker.error-count=2", "r.breaker.open-for=1h", "r.per=principal")) {
            fixture.countAdmitted(createUserCall("healthy"), 1);
            fixture.recordFailures(2);
            fixture.advanceMillis(60_000);

            assertThat(getUsage(fixture)).containsExactly(new Usage("breaker.error-count", 2, 2, ofSeconds(10)));
            assertThat(fixture.sluice.monitor().getRuleStats("r").breakerState())
                    .isEqualTo(BreakerState.OPEN);
        }
    }

    @Test
    void keys_manyTracked_listsMostAdmittedAndMostRejected() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.per=principal")) {
            IntStream.rangeClosed(1, 9).forEach(key -> fixture.countAdmitted(createUserCall("u" + key), 10 * key));
            for (int rejectedCount = 1; rejectedCount <= 3; rejectedCount++) {
                fixture.guard.enter(createUserCall("blocked" + rejectedCount));
                fixture.countAdmitted(createUserCall("blocked" + rejectedCount), rejectedCount);
            }

            assertThat(fixture.sluice.monitor().getTopKeys("r", 2))
                    .containsExactly(
                            new KeyStats("u9", 90, 0, 0, ZERO),
                            new KeyStats("u8", 80, 0, 0, ZERO),
                            new KeyStats("blocked3", 1, 3, 1, ZERO),
                            new KeyStats("blocked2", 1, 2, 1, ZERO));
        }
    }

    @Test
    void latency_sinceSnapshot_excludesEarlierCalls() {
        try (EngineFixture fixture = new EngineFixture()) {
            runCall(fixture, 3);
            runCall(fixture, 900);
            Latency before = fixture.guard.stats().latency();
            runCall(fixture, 3);
            Latency since = fixture.guard.stats().latency().subtract(before);

            int bucket = (int) IntStream.range(0, Latency.BUCKET_COUNT)
                    .filter(index -> Latency.getUpperBoundNanos(index) <= 3_000_000)
                    .count();
            assertThat(since.getCount()).isOne();
            assertThat(since.getBucketCount(bucket)).isOne();
            assertThat(since.getTotal()).hasMillis(3);
            assertThat(since.getQuantile(0)).hasNanos(Latency.getUpperBoundNanos(bucket - 1));
        }
    }
}
