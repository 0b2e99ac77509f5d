package io.sluice;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.TestRules;
import io.sluice.stats.Latency;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks when a guard admits calls from a permit lease, which is visible as fewer reads of its ticker. */
class LeasingTest {
    private static final int CALL_COUNT = 4000;
    private static final Call ANN = createUserCall("ann");

    private long nowNanos = Duration.ofDays(1).toNanos();
    private int tickerReadCount;
    private int readsUntilError = Integer.MAX_VALUE;
    private boolean errorRepeats;

    private Sluice createEngine(String... properties) {
        return Sluice.builder()
                .rules(TestRules.parseRules(properties))
                .ticker(() -> {
                    tickerReadCount++;
                    if (--readsUntilError == -1 || (errorRepeats && readsUntilError < 0)) {
                        throw new StackOverflowError("injected by the ticker");
                    }
                    return nowNanos;
                })
                .build();
    }

    private int countTickerReads(Guard guard, long intervalNanos) {
        tickerReadCount = 0;
        for (int call = 0; call < CALL_COUNT; call++) {
            nowNanos += intervalNanos;
            assertPermit(guard.tryEnter(ANN)).success();
        }
        return tickerReadCount;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "r.rate=1000000/s",
                "r.rate=1000000/s;r.algorithm=token-bucket",
                "r.rate=1000000/s;r.algorithm=fixed-window",
                "r.rate=9000000/s;r.warm-up=1h",
                "r.rate=1000000/s;r.per=principal;r.ban=1h",
                "r.rate=1000000/s;r.when=principal is ann",
                "r.concurrency=1",
                "r.breaker.error-ratio=50%;r.breaker.error-count=9"
            })
    void frequentCalls_farBelowLimit_rarelyReadTicker(String properties) {
        try (Sluice sluice = createEngine(properties.split(";"))) {
            Guard guard = sluice.guard("r");
            nowNanos += Duration.ofHours(1).toNanos();
            countAdmitted(guard, ANN, 15_000);
            countTickerReads(guard, 10_000);

            assertThat(countTickerReads(guard, 10_000)).isLessThan(CALL_COUNT / 10);
            assertThat(guard.stats().admitted()).isEqualTo(15_000 + 2 * CALL_COUNT);
            assertThat(guard.stats().inFlight()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"r.concurrency=auto", "r.concurrency=auto;r.per=principal", "r.max-latency=1s"})
    void frequentCalls_noLoadIsShed_mostReadNoTicker(String properties) {
        try (Sluice sluice = createEngine(properties.split(";"))) {
            Guard guard = sluice.guard("r");
            countTickerReads(guard, 1000);
            assertThat(countTickerReads(guard, 1000)).isLessThan(CALL_COUNT / 5);
            assertThat(guard.stats().admitted()).isEqualTo(2 * CALL_COUNT);
            assertThat(guard.stats().inFlight()).isZero();
        }
    }

    @Test
    void frequentCalls_farBelowQuota_recordLatencyOfOneCallPerLease() {
        try (Sluice sluice = createEngine("r.rate=100000000/d", "r.algorithm=fixed-window")) {
            Guard guard = sluice.guard("r");
            countTickerReads(guard, 50_000);
            Latency before = guard.stats().latency();
            assertThat(countTickerReads(guard, 50_000)).isBetween(CALL_COUNT, CALL_COUNT * 11 / 10);
            assertThat(guard.stats().latency().subtract(before).getCount()).isLessThan(CALL_COUNT / 20);
        }
    }

    /** Reads fail from each position in turn, either once or until the call has ended. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "r.concurrency=8",
                "r.concurrency=8;r.rate=100000000/d;r.algorithm=fixed-window",
                "r.concurrency=8;r.breaker.slow-ratio=100%;r.breaker.slow-after=1h"
            })
    void leasedCall_tickerThrowsError_losesNoSlot(String properties) {
        try (Sluice sluice = createEngine(properties.split(";"))) {
            Guard guard = sluice.guard("r");
            long admittedCount = countAdmitted(guard, ANN, 5000);
            int errorCount = 0;
            for (int round = 0; round < 48; round++) {
                admittedCount += countAdmitted(guard, ANN, 400);
                nowNanos += 200_000;
                readsUntilError = round % 4;
                errorRepeats = round / 4 % 2 == 0;
                try {
                    Permit permit = guard.enter(ANN);
                    admittedCount++;
                    permit.finish(round / 8 % 2 == 0 ? Outcome.SUCCESS : Outcome.IGNORED);
                    guard.stats();
                } catch (StackOverflowError expected) {
                    errorCount++;
                }
                readsUntilError = Integer.MAX_VALUE;
            }
            assertThat(errorCount).isGreaterThanOrEqualTo(12);
            assertThat(guard.stats().admitted()).isEqualTo(admittedCount);
            assertThat(guard.stats().inFlight()).isZero();
            for (int slot = 0; slot < 8; slot++) {
                assertPermit(guard.tryEnter(ANN));
            }
            assertThat(guard.tryEnter(ANN)).isInstanceOf(Rejection.class);
        }
    }

    @ParameterizedTest
    @CsvSource({"1000000/s, sliding-window, 200000", "100000000/min, fixed-window, 10", "5000/s, token-bucket, 1"})
    void calls_infrequentOrUnderQuotaOrSmallLimit_alwaysReadTicker(String rate, String algorithm, long intervalNanos) {
        try (Sluice sluice = createEngine("r.rate=" + rate, "r.algorithm=" + algorithm)) {
            assertThat(countTickerReads(sluice.guard("r"), intervalNanos)).isGreaterThanOrEqualTo(CALL_COUNT);
        }
    }

    @Test
    void latency_afterBurstEnds_isRecordedForEveryCall() {
        try (Sluice sluice = createEngine("r.rate=1000000/s")) {
            Guard guard = sluice.guard("r");
            countTickerReads(guard, 1000);
            countTickerReads(guard, 200_000);
            Latency before = guard.stats().latency();
            countTickerReads(guard, 200_000);

            assertThat(guard.stats().latency().subtract(before).getCount()).isEqualTo(CALL_COUNT);
        }
    }

    @Test
    void latency_ofSampledLeasedCall_isRecordedExactlyOnce() {
        try (Sluice sluice = createEngine("r.rate=1000000/s")) {
            Guard guard = sluice.guard("r");
            for (int call = 0; call < 5 * CALL_COUNT; call++) {
                Permit permit = guard.enter();
                nowNanos += 7000;
                permit.success();
                nowNanos += 1000;
                permit.success();
            }

            Latency latency = guard.stats().latency();
            assertThat(latency.getMean()).hasNanos(7000);
            assertThat(latency.getCount()).isBetween(130L, 400L);
        }
    }

    @Test
    void leasedCalls_afterRulesAreRemoved_areStillCounted() {
        try (Sluice sluice = createEngine("r.rate=1000000/s", "k.rate=1000000/s", "k.per=principal")) {
            countAdmitted(sluice.guard("r"), ANN, 1000);
            countAdmitted(sluice.guard("k"), ANN, 1000);
            sluice.load(TestRules.parseRules());

            for (Guard guard : sluice.monitor().getGuards()) {
                countAdmitted(guard, ANN, 1);
                assertThat(guard.stats().admitted()).isEqualTo(1001);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"error-ratio=2%", "error-count=200"})
    void breaker_otherGuardsHoldLeases_opensAtThreshold(String threshold) {
        try (Sluice sluice = createEngine("r.resource=r*", "r.breaker." + threshold)) {
            countAdmitted(sluice.guard("r1"), ANN, 9000);
            countAdmitted(sluice.guard("r2"), ANN, 800);
            int failureCount = 0;
            while (failureCount < 999 && sluice.guard("r3").tryEnter() instanceof Permit permit) {
                permit.failure(new Exception());
                failureCount++;
            }

            assertThat(failureCount).isEqualTo(200);
            assertThat(countAdmitted(sluice.guard("r1"), ANN, 1) + countAdmitted(sluice.guard("r2"), ANN, 1))
                    .isZero();
        }
    }

    @Test
    void admittedCount_moreHotKeysThanLeases_isExact() {
        try (Sluice sluice = createEngine("r.rate=1000000/s", "r.per=principal")) {
            Guard guard = sluice.guard("r");
            for (int key = 0; key < 200; key++) {
                countAdmitted(guard, createUserCall("u" + key), 500);
            }

            assertThat(guard.stats().admitted()).isEqualTo(100_000);
        }
    }

    @Test
    void cachedRejection_afterWarmUpRaisesLimit_isNotReused() {
        try (Sluice sluice = createEngine("r.rate=90/s", "r.warm-up=6s")) {
            Guard guard = sluice.guard("r");
            assertThat(countAdmitted(guard, ANN, 40)).isEqualTo(30);
            nowNanos += Duration.ofMillis(500).toNanos();

            assertThat(countAdmitted(guard, ANN, 40)).isEqualTo(5);
        }
    }
}
