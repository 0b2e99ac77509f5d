package io.sluice;

import static io.sluice.KeyedRules.LONG_IDLE_TIME;
import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.computeReclaimCallCount;
import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.countFailures;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getKeys;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.loadRule;
import static io.sluice.KeyedRules.reclaimExpiredKeys;
import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.KeyStats;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key is reclaimed when its state equals a new key's, and never before. */
class KeyExpiryTest {
    static final List<String> RULES = List.of(
            "rate=10/s",
            "rate=1000/h",
            "rate=1000000/s",
            "rate=10/min; algorithm=token-bucket",
            "rate=1000000/s; algorithm=token-bucket",
            "rate=10/min; algorithm=leaky-bucket",
            "rate=10/d; algorithm=fixed-window",
            "rate=5/s, 100/h, 1000/d",
            "rate=10/min; cost=arg:0",
            "rate=30/min; warm-up=1h",
            "rate=30/min; warm-up=1h; algorithm=token-bucket",
            "rate=1/min; ban=1d",
            "rate=10/min; counts=failures",
            "rate=1/min; mode=shadow",
            "concurrency=2",
            "breaker.error-ratio=50%",
            "rate=10/s; concurrency=2; breaker.error-count=3");

    @ParameterizedTest
    @FieldSource("RULES")
    void idleKeys_laterCallsUseOneKey_areReclaimed(String rule) {
        for (int keyCount : new int[] {2, 70, 1500}) {
            try (EngineFixture fixture = createFixture(rule)) {
                callKeys(fixture, "idle-", keyCount, 2);
                fixture.ticker.advance(LONG_IDLE_TIME);
                countAdmitted(fixture, "active", computeReclaimCallCount(keyCount));

                assertThat(getStats(fixture).keyCount())
                        .as("keyCount after %d idle keys", keyCount)
                        .isLessThanOrEqualTo(1);
                assertThat(getKeys(fixture)).isSubsetOf("active");
                assertThat(getStats(fixture).evictedKeyCount()).isZero();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=2/min, 2/60d",
                "rate=2/min; ban=60d",
                "concurrency=2",
                "breaker.error-count=2; breaker.open-for=60d"
            })
    void idleKeys_laterCallsAllRejected_areReclaimed(String rule) {
        int keyCount = 3000;
        try (EngineFixture fixture = createFixture(rule)) {
            callKeys(fixture, "idle-", keyCount, 1);
            fixture.ticker.advance(Duration.ofDays(61));
            for (int i = 0; i < 2; i++) {
                Permit permit = fixture.guard.enter(createUserCall("rejected"));
                if (!rule.startsWith("concurrency")) {
                    permit.finish(Outcome.FAILURE);
                }
            }

            assertThat(countAdmitted(fixture, "rejected", computeReclaimCallCount(keyCount)))
                    .isZero();
            assertThat(getStats(fixture).keyCount()).isOne();
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @Test
    void idleKeys_rateOfZero_areReclaimed() {
        try (EngineFixture fixture = createFixture("rate=5/min")) {
            callKeys(fixture, "idle-", 1000, 1);
            loadRule(fixture, "rate=0/s");
            fixture.advanceMillis(60_000);
            reclaimExpiredKeys(fixture);

            assertThat(getStats(fixture).keyCount()).isLessThanOrEqualTo(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"20000, ''", "20000, 20000", "100, 100", "2, 2"})
    void idleKeys_oneNewKeyPerSecond_areNotCountedAsEvicted(int keyCount, String maxKeys) {
        try (EngineFixture fixture = createFixture("rate=10/s; max-keys=" + maxKeys)) {
            callKeys(fixture, "idle-", keyCount, 1);
            for (int index = 0; index < 100; index++) {
                fixture.advanceMillis(1000);
                assertThat(countAdmitted(fixture, "new-" + index, 1)).isOne();
            }

            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @Test
    void idleKeys_laterCallsUseNewKeys_areReclaimed() {
        int keyCount = 20_000;
        try (EngineFixture fixture = createFixture("rate=10/min")) {
            callKeys(fixture, "idle-", keyCount, 1);
            fixture.advanceMillis(60_000);
            int newKeyCount = computeReclaimCallCount(keyCount);
            callKeys(fixture, "new-", newKeyCount, 1);

            assertThat(getStats(fixture).keyCount()).isEqualTo(newKeyCount);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=5/min",
                "rate=1000/h",
                "rate=1/min; algorithm=token-bucket",
                "rate=7/min; algorithm=leaky-bucket",
                "rate=5/d; algorithm=fixed-window",
                "rate=5/s, 5/d",
                "rate=15/min; warm-up=1d",
                "rate=5/s; ban=1d",
                "rate=5/min; counts=failures",
                "breaker.error-count=2; breaker.open-for=1h"
            })
    void rejectedKey_oneNanosecondBeforeRetryAfter_isRetained(String rule) {
        try (EngineFixture fixture = createFixture(rule)) {
            Call call = createUserCall("ann");
            countFailures(fixture, call, 1001);
            fixture.ticker.advance(
                    assertRejection(fixture.guard.tryEnter(call)).retryAfter().minusNanos(1));
            reclaimExpiredKeys(fixture);

            assertThat(assertRejection(fixture.guard.tryEnter(call)).retryAfter())
                    .hasNanos(1);
        }
    }

    @Test
    void openBreaker_longIdleTime_stillAdmitsOnlyProbes() {
        try (EngineFixture fixture = createFixture("breaker.error-count=1")) {
            countFailures(fixture, createUserCall("ann"), 1);
            fixture.ticker.advance(LONG_IDLE_TIME);
            reclaimExpiredKeys(fixture);

            assertPermit(fixture.guard.tryEnter(createUserCall("ann")));
            assertThat(countAdmitted(fixture, "ann", 1)).isZero();
        }
    }

    @Test
    void keyInFlight_longIdleTime_isReclaimedOnlyAfterCallEnds() {
        try (EngineFixture fixture = createFixture("rate=5/s; concurrency=1")) {
            Permit permit = fixture.guard.enter(createUserCall("ann"));
            fixture.ticker.advance(LONG_IDLE_TIME);
            reclaimExpiredKeys(fixture);
            assertThat(countAdmitted(fixture, "ann", 1)).isZero();

            permit.success();
            fixture.advanceMillis(1000);
            reclaimExpiredKeys(fixture);
            assertThat(getKeys(fixture)).doesNotContain("ann");
        }
    }

    @Test
    void keyWithoutUsage_inSmallTable_keepsStatisticsForOneSecond() {
        try (EngineFixture fixture = createFixture("concurrency=5")) {
            countAdmitted(fixture, "once", 1);
            countAdmitted(fixture, "twice", 2);
            fixture.advanceMillis(999);
            reclaimExpiredKeys(fixture);
            assertThat(fixture.sluice.monitor().getTopKeys("r", 9))
                    .contains(new KeyStats("twice", 2, 0, 0, Duration.ZERO));
            assertThat(getKeys(fixture)).contains("once");

            fixture.advanceMillis(2);
            reclaimExpiredKeys(fixture);
            assertThat(getKeys(fixture)).doesNotContain("twice");
        }
    }

    /** The state of a rule without {@code per} is never reclaimed, so it is the reference. */
    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void expiry_randomBurstsDuringWarmUp_changesNoDecision(String algorithm) {
        String rule = "rate=30/s; warm-up=4s; algorithm=" + algorithm;
        Random random = new Random(1);
        try (EngineFixture keyed = createFixture(rule);
                EngineFixture reference = createFixture(rule + "; per=")) {
            for (int step = 0; step < 400; step++) {
                int callCount = 1 + random.nextInt(30);
                assertThat(countAdmitted(keyed, "ann", callCount))
                        .as("calls admitted at step %d", step)
                        .isEqualTo(reference.countAdmitted(callCount));
                long pauseMillis = random.nextInt(12) == 0 ? 1000 + random.nextInt(5000) : random.nextInt(400);
                keyed.advanceMillis(pauseMillis);
                reference.advanceMillis(pauseMillis);
                reclaimExpiredKeys(keyed);
            }
        }
    }

    @Test
    void expiredKeys_behindKeysThatAreAlwaysDue_areReclaimed() {
        try (EngineFixture fixture = createFixture("rate=5/min")) {
            callKeys(fixture, "regular-", 64, 1);
            callKeys(fixture, "once-", 900, 1);
            for (int call = 0; call < 3000; call++) {
                fixture.advanceMillis(900);
                countAdmitted(fixture, "regular-" + call * 27 % 64, 1);
            }
            assertThat(getKeys(fixture)).hasSize(64).allMatch(key -> key.startsWith("regular-"));
        }
    }

    @Test
    void newKey_otherKeysArriveWhileItsCostIsRead_isAdmittedAtFirstAttempt() {
        try (EngineFixture fixture = createFixture("rate=5/min; cost=arg:0")) {
            AtomicInteger costReadCount = new AtomicInteger();
            assertPermit(fixture.guard.tryEnter(attribute -> {
                if (attribute.equals("arg:0") && costReadCount.incrementAndGet() < 10) {
                    countAdmitted(fixture, "other-" + costReadCount, 1);
                }
                return "1";
            }));
            assertThat(costReadCount).hasValue(1);
        }
    }
}
