package io.sluice;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.model.TestRules;
import io.sluice.stats.BreakerState;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks the batches that busy keys admit without reading the ticker. */
class KeyBatchTest {
    private static final int KEY_COUNT = 50;

    private static final int CALLS_PER_KEY = 330;

    private static final int CALL_COUNT = KEY_COUNT * CALLS_PER_KEY;
    private static final Call FIRST_USER = createUserCall("user-0");

    private long nowNanos = Duration.ofDays(1).toNanos();
    private int tickerReadCount;
    private boolean tickerFails;
    private final Sluice sluice = Sluice.builder().ticker(this::readTicker).build();
    private final Guard guard = sluice.guard("r");

    @AfterEach
    void closeEngine() {
        sluice.close();
    }

    private long readTicker() {
        if (tickerFails) {
            throw new StackOverflowError("injected by the ticker");
        }
        tickerReadCount++;
        return nowNanos;
    }

    private void loadRule(String rule) {
        sluice.load(TestRules.parseRules(Stream.of(("per=principal;response.quota-headers=true;" + rule).split(";"))
                .map(property -> "r." + property)
                .toArray(String[]::new)));
    }

    /** Calls the keys in turn, and returns the number of ticker reads. */
    private int callKeys(long intervalNanos) {
        tickerReadCount = 0;
        for (int call = 0; call < CALL_COUNT; call++) {
            nowNanos += intervalNanos;
            assertPermit(guard.tryEnter(createUserCall("user-" + call % KEY_COUNT)))
                    .success();
        }
        return tickerReadCount;
    }

    /** Returns the permit of the first user's next call that reads no ticker. */
    private Permit enterBatch() {
        for (int attempt = 0; attempt < CALLS_PER_KEY; attempt++) {
            tickerReadCount = 0;
            Permit permit = assertPermit(guard.tryEnter(FIRST_USER));
            if (tickerReadCount == 0) {
                return permit;
            }
            permit.success();
        }
        throw new AssertionError("every call read the ticker");
    }

    private long countFirstUserCalls() {
        return guard.stats().admitted() - (KEY_COUNT - 1) * CALLS_PER_KEY;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=20000/s",
                "rate=20000/s;algorithm=token-bucket",
                "rate=20000/s;algorithm=fixed-window",
                "rate=20000/s, 100000/h;ban=1h"
            })
    void busyKeys_farBelowLimit_mostlyReadNoTicker(String rule) {
        loadRule(rule);
        assertThat(callKeys(1000)).isLessThan(CALL_COUNT / 2);
        assertThat(guard.stats().admitted()).isEqualTo(CALL_COUNT);
        assertThat(guard.stats().inFlight()).isZero();
        assertThat(sluice.monitor().getRuleStats("r").admitted()).isEqualTo(CALL_COUNT);
    }

    @ParameterizedTest
    @CsvSource({
        "rate=20000/s, 200000",
        "rate=6000/s, 1000",
        "rate=20000/d;algorithm=fixed-window, 1000",
        "rate=20000/s;concurrency=5, 1000",
        "rate=20000/s;counts=failures, 1000",
        "rate=20000/s;breaker.error-count=5, 1000"
    })
    void keys_infrequentCallsOrLimitThatNeedsEachCall_alwaysReadTicker(String rule, long intervalNanos) {
        loadRule(rule);
        assertThat(callKeys(intervalNanos)).isGreaterThanOrEqualTo(CALL_COUNT);
    }

    @Test
    void openBatch_quotaIsRead_includesItsCalls() {
        loadRule("rate=20000/h");
        callKeys(1000);
        enterBatch().success();
        assertThat(guard.getQuotas(FIRST_USER).getFirst().remaining()).isEqualTo(20_000 - countFirstUserCalls());
    }

    /** The keys alternate, so that none is hot enough for leases. */
    @ParameterizedTest
    @CsvSource({
        "rate=20000/h, 20000",
        "rate=10000/h;ban=1h, 10000",
        "rate=6401/h, 6401",
        "rate=10000/30s;algorithm=fixed-window, 10000",
        "rate=10000/d;algorithm=token-bucket, 10000"
    })
    void busyKeys_reachLimit_admitExactlyTheLimit(String rule, int limit) {
        loadRule(rule);
        int[] admittedCounts = new int[10];
        for (int call = 0; call < (limit + 100) * admittedCounts.length; call++) {
            nowNanos += 10_000;
            int keyIndex = call % admittedCounts.length;
            admittedCounts[keyIndex] += countAdmitted(guard, createUserCall("user-" + keyIndex), 1);
        }
        assertThat(admittedCounts).containsOnly(limit);
    }

    @Test
    void batchedCall_reloadAddsCountsFailures_refundsNoOtherCall() {
        loadRule("rate=20000/s");
        callKeys(1000);
        Permit permit = enterBatch();
        loadRule("rate=1/s;counts=failures");
        nowNanos += Duration.ofSeconds(5).toNanos();
        assertPermit(guard.tryEnter(FIRST_USER)).finish(Outcome.FAILURE);
        permit.success();
        assertThat(guard.tryEnter(FIRST_USER)).isInstanceOf(Rejection.class);
    }

    @ParameterizedTest
    @CsvSource({"500, CLOSED", "5000, OPEN"})
    void batchedCall_reloadAddsSlowRatio_isMeasuredFromReload(long latencyMillis, BreakerState expectedState) {
        loadRule("rate=20000/s");
        callKeys(1000);
        Permit permit = enterBatch();
        loadRule("rate=20000/s;breaker.slow-ratio=100%;breaker.slow-after=1s;breaker.min-calls=1");
        nowNanos += Duration.ofMillis(latencyMillis).toNanos();
        permit.success();
        assertThat(sluice.monitor().getRuleStats("r").breakerState()).isEqualTo(expectedState);
    }

    @Test
    void latency_afterBurstEnds_isSampledFromTheFirstTimedCallOn() {
        loadRule("rate=20000/h");
        callKeys(1000);
        long sampleCount = guard.stats().latency().getCount();
        for (int call = 0; call < 500; call++) {
            nowNanos += Duration.ofSeconds(1).toNanos();
            countAdmitted(guard, createUserCall(call == 0 ? "new" : "user-" + call % KEY_COUNT), 1);
        }
        assertThat(guard.stats().latency().getCount()).isEqualTo(sampleCount + 500);
    }

    @Test
    void openBatch_rateIsLowered_countsAgainstNewRate() {
        loadRule("rate=20000/h");
        callKeys(1000);
        enterBatch().success();
        loadRule("rate=700/h");
        countAdmitted(guard, FIRST_USER, 700);
        assertThat(countFirstUserCalls()).isEqualTo(700);
    }

    @Test
    void openBatch_idleForOnePeriodAfterReload_hasExpired() {
        loadRule("rate=20000/h");
        callKeys(1000);
        enterBatch().success();
        loadRule("rate=5/h");
        nowNanos += Duration.ofHours(1).toNanos();
        assertThat(countAdmitted(guard, FIRST_USER, 9)).isEqualTo(5);
    }

    @Test
    void batchedCall_reloadAddsConcurrency_holdsItsSlot() {
        loadRule("rate=20000/h");
        callKeys(1000);
        Permit permit = enterBatch();
        loadRule("rate=20000/h;concurrency=1");
        assertThat(guard.tryEnter(FIRST_USER)).isInstanceOf(Rejection.class);
        permit.success();
        assertThat(guard.tryEnter(FIRST_USER)).isInstanceOf(Permit.class);
    }

    @Test
    void openBatch_tickerThrowsError_losesNoCallAndNoSlot() {
        loadRule("rate=20000/h");
        callKeys(1000);
        Permit permit = enterBatch();
        tickerFails = true;
        assertThatThrownBy(() -> permit.finish(Outcome.FAILURE)).isInstanceOf(StackOverflowError.class);
        tickerFails = false;
        assertThat(sluice.monitor().getRuleStats("r").inFlight()).isZero();
        assertThat(guard.getQuotas(FIRST_USER).getFirst().remaining()).isEqualTo(20_000 - countFirstUserCalls());
    }

    @Test
    void idleKeys_withOpenBatches_areReclaimedOnePeriodAfterTheNextCalls() {
        loadRule("rate=20000/s");
        callKeys(1000);
        for (int period = 0; period < 2; period++) {
            nowNanos += Duration.ofSeconds(1).toNanos();
            countAdmitted(guard, createUserCall("other"), KeyedRules.computeReclaimCallCount(KEY_COUNT));
        }
        assertThat(sluice.monitor().getRuleStats("r").keyCount()).isEqualTo(1);
    }
}
