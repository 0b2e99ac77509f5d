package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under {@code counts=failures}, a call consumes from the rate, and is refunded when it succeeds. */
class RefundTest {
    private record InFlightCall(long millis, int cost, Permit permit) {}

    @Property(tries = 30, seed = "1")
    void window_randomRefunds_countsOnlyCallsNotYetSucceeded(@ForAll long seed, @ForAll boolean sliding) {
        Random random = new Random(seed);
        String algorithm = sliding ? "sliding-window" : "fixed-window";
        List<InFlightCall> inFlightCalls = new ArrayList<>();
        long millis = 0;
        try (EngineFixture fixture =
                new EngineFixture("r.rate=12/s", "r.algorithm=" + algorithm, "r.counts=failures", "r.cost=arg:0")) {
            for (int step = 0; step < 300; step++) {
                long windowStartMillis = sliding ? millis - 999 : millis / 1000 * 1000;
                int consumed = inFlightCalls.stream()
                        .filter(call -> call.millis >= windowStartMillis)
                        .mapToInt(InFlightCall::cost)
                        .sum();
                int cost = 1 + random.nextInt(3);
                Decision decision = fixture.guard.tryEnter(Call.of("arg:0", cost));

                assertThat(decision).isInstanceOf(consumed + cost <= 12 ? Permit.class : Rejection.class);
                if (decision instanceof Permit permit) {
                    inFlightCalls.add(new InFlightCall(millis, cost, permit));
                }
                if (!inFlightCalls.isEmpty() && random.nextBoolean()) {
                    inFlightCalls
                            .remove(Math.max(0, inFlightCalls.size() - 1 - random.nextInt(8)))
                            .permit
                            .success();
                }
                int pauseMillis = 50 * random.nextInt(3);
                fixture.advanceMillis(pauseMillis);
                millis += pauseMillis;
            }
        }
    }

    @Test
    void refund_fromMergedLogEntry_removesOneCall() {
        try (EngineFixture fixture = new EngineFixture("r.rate=4000/s", "r.counts=failures")) {
            Permit firstPermit = fixture.assertAdmitted();
            fixture.recordFailures(1999);
            fixture.advanceMillis(500);
            fixture.recordFailures(2000);
            firstPermit.success();
            fixture.recordFailures(1);
            fixture.assertRejected();

            fixture.advanceMillis(500);
            fixture.recordFailures(1999);
            assertThat(fixture.assertRejected().retryAfter()).hasMillis(500);
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void refund_duringWarmUp_restoresCapacity(String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=3/h", "r.algorithm=" + algorithm, "r.counts=failures", "r.warm-up=1d")) {
            assertThat(fixture.countAdmitted(20)).isEqualTo(20);
            fixture.recordFailures(1);
            fixture.assertRejected();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=3/min; algorithm=token-bucket             | 3
            rate=3/min; algorithm=token-bucket; per=       | 3
            rate=2000/min; algorithm=token-bucket          | 2000
            rate=30/min; algorithm=token-bucket; cost=arg:0 | 3
            rate=9/min; algorithm=token-bucket; warm-up=9d | 3
            rate=3/min, 100/d; algorithm=token-bucket      | 3
            rate=6/min; burst=3                            | 3
            rate=3/min                                     | 3
            rate=3/min; algorithm=fixed-window             | 3
            rate=3/min; algorithm=leaky-bucket             | 1
            """)
    void refund_afterPeriodElapsed_admitsNoExtraFailures(String rule, int capacity) {
        try (EngineFixture fixture = KeyedRules.createFixture(rule + "; counts=failures")) {
            Call call = KeyedRules.createCall("ann", 10);
            List<Permit> slowCalls = Stream.generate(() -> fixture.guard.enter(call))
                    .limit(capacity)
                    .toList();
            fixture.advanceMillis(61_000);
            int failureCount = KeyedRules.countFailures(fixture, call, capacity + 1);
            slowCalls.forEach(Permit::success);
            failureCount += KeyedRules.countFailures(fixture, call, capacity + 1);

            assertThat(failureCount).isEqualTo(capacity);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void refund_afterCountWasLowered_keepsEarlierFailures(String algorithm) {
        try (EngineFixture fixture = new EngineFixture("r.rate=9/d", "r.counts=failures", "r.algorithm=" + algorithm)) {
            fixture.recordFailures(4);
            List<Permit> slowCalls =
                    Stream.generate(fixture::assertAdmitted).limit(4).toList();
            fixture.loadRules("r.rate=4/d", "r.counts=failures", "r.algorithm=" + algorithm);
            slowCalls.forEach(Permit::success);

            fixture.assertRejected();
        }
    }

    @Test
    void refund_ofCallThatExpiredBeforeRateWasPaused_keepsLaterFailures() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.counts=failures")) {
            Permit slowCall = fixture.assertAdmitted();
            fixture.advanceMillis(5000);
            fixture.loadRules("r.rate=0/s", "r.counts=failures");
            fixture.loadRules("r.rate=2/min", "r.counts=failures");
            fixture.recordFailures(2);
            slowCall.success();

            fixture.assertRejected();
        }
    }

    @Test
    void rejection_warmRateFilledByCallsInFlight_isProvisional() {
        try (EngineFixture fixture = new EngineFixture("r.rate=9/min", "r.counts=failures", "r.warm-up=1s")) {
            fixture.countAdmitted(20);
            fixture.advanceMillis(1000);
            fixture.recordFailures(4);
            List<Permit> slowCalls =
                    Stream.generate(fixture::assertAdmitted).limit(5).toList();
            assertThat(fixture.assertRejected().retryAfter()).hasSeconds(1);
            slowCalls.forEach(Permit::success);

            fixture.assertAdmitted();
        }
    }

    @Test
    void refund_ofCallThatExpiredBeforePeriodWasExtended_keepsLaterFailures() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.counts=failures")) {
            Permit slowCall = fixture.assertAdmitted();
            fixture.advanceMillis(5000);
            fixture.recordFailures(2);
            fixture.assertRejected();
            fixture.loadRules("r.rate=2/min", "r.counts=failures");
            slowCall.success();

            fixture.assertRejected();
        }
    }
}
