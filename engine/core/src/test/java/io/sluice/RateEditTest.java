package io.sluice;

import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.countFailures;
import static io.sluice.KeyedRules.countRejections;
import static io.sluice.KeyedRules.createCall;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getKeys;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.loadRule;
import static io.sluice.KeyedRules.reclaimExpiredKeys;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.rule.Rate;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Consumed usage stays consumed until its window ends, whichever rates replace it in the meantime. */
class RateEditTest {
    private static final List<String> TEMPORARY_RULES =
            List.of("rate=1/min", "rate=5/s, 20/min", "rate=0/s", "concurrency=5");

    /** A token bucket of {@code 1000/d} refills three tokens in the five minutes. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=1000/d                         | 0
            rate=1000/d; per=                   | 0
            rate=5/d                            | 0
            rate=1000/d; algorithm=fixed-window | 0
            rate=1000/d; algorithm=token-bucket | 3
            rate=10/d; burst=50                 | 0
            rate=10/d; algorithm=leaky-bucket   | 0
            rate=5000/min, 1000/d               | 0
            rate=1000000/d; cost=arg:0          | 0
            rate=30/d; warm-up=300d             | 0
            rate=1000/d; counts=failures        | 0
            rate=1000/d; mode=shadow            | 0
            """)
    void exhaustedRate_replacedForFiveMinutes_staysExhausted(String rule, long expectedCount) {
        for (String temporaryRule : TEMPORARY_RULES) {
            try (EngineFixture fixture = createFixture(rule)) {
                Call call = createCall("ann", 1000);
                countFailures(fixture, call, 1000);
                loadRule(fixture, temporaryRule + (rule.endsWith("per=") ? "; per=" : ""));
                fixture.advanceMillis(300_000);
                if (!rule.endsWith("per=")) {
                    reclaimExpiredKeys(fixture);
                }
                loadRule(fixture, rule);

                long previousRejectionCount = countRejections(fixture);
                countFailures(fixture, call, 1000);
                assertThat(1000 - (countRejections(fixture) - previousRejectionCount))
                        .as("calls that passed after %s", temporaryRule)
                        .isEqualTo(expectedCount);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, principal", "sliding-window, ''", "fixed-window, principal", "token-bucket, principal"
    })
    void replacedRate_callsUnderTemporaryRate_countAfterRevert(String algorithm, String per) {
        try (EngineFixture fixture = createFixture("rate=100/d; algorithm=" + algorithm + "; per=" + per)) {
            countAdmitted(fixture, "ann", 40);
            fixture.sluice.override("r", Map.of("rate", "10/min"));
            assertThat(countAdmitted(fixture, "ann", 1)).isZero();
            for (int minute = 0; minute < 3; minute++) {
                fixture.advanceMillis(60_000);
                assertThat(countAdmitted(fixture, "ann", 15)).isEqualTo(10);
            }
            fixture.sluice.revert("r");

            assertThat(countAdmitted(fixture, "ann", 100)).isEqualTo(30);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"concurrency=5", "rate=1000000/s"})
    void replacedRate_callsAtHighRate_countAfterRevert(String temporaryRule) {
        try (EngineFixture fixture = createFixture("rate=6000/d")) {
            countAdmitted(fixture, "ann", 100);
            loadRule(fixture, temporaryRule);
            assertThat(countAdmitted(fixture, "ann", 5000)).isEqualTo(5000);
            fixture.advanceMillis(5000);
            loadRule(fixture, "rate=6000/d");

            assertThat(countAdmitted(fixture, "ann", 1000)).isEqualTo(900);
        }
    }

    @Test
    void replacedRate_exhausted_isNotEnforced() {
        try (EngineFixture fixture = createFixture("rate=3/min, 3/d")) {
            countAdmitted(fixture, "ann", 3);
            loadRule(fixture, "rate=3/min");
            fixture.advanceMillis(60_000);
            assertThat(countAdmitted(fixture, "ann", 5)).isEqualTo(3);

            fixture.advanceMillis(60_000);
            loadRule(fixture, "rate=3/min, 3/d");
            assertThat(countAdmitted(fixture, "ann", 5)).isZero();
        }
    }

    @Test
    void slidingWindow_editAndRevert_keepsExactTimestamps() {
        try (EngineFixture fixture = createFixture("rate=3/h")) {
            for (int i = 0; i < 3; i++) {
                countAdmitted(fixture, "ann", 1);
                fixture.advanceMillis(600_001);
            }
            loadRule(fixture, "rate=1/s");
            fixture.advanceMillis(1);
            reclaimExpiredKeys(fixture);
            loadRule(fixture, "rate=3/h");

            for (long expectedMillis : new long[] {1_799_996, 600_001, 600_001}) {
                assertThat(assertRejection(fixture.guard.tryEnter(createUserCall("ann")))
                                .retryAfter())
                        .hasMillis(expectedMillis);
                fixture.advanceMillis(expectedMillis);
                assertThat(countAdmitted(fixture, "ann", 2)).isOne();
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void thirdRate_afterTemporaryRate_isEnforcedAgainstOriginalUsage(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=100/d; algorithm=" + algorithm)) {
            countAdmitted(fixture, "ann", 40);
            fixture.sluice.override("r", Map.of("rate", "1/min"));
            fixture.advanceMillis(300_000);
            assertThat(countAdmitted(fixture, "ann", 2)).isOne();
            fixture.sluice.override("r", Map.of("rate", "50/12h"));

            assertThat(countAdmitted(fixture, "ann", 50)).isEqualTo(9);
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void idleKey_periodExtended_doesNotExpireAtOldPeriod(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=1/min; algorithm=" + algorithm)) {
            countAdmitted(fixture, "ann", 1);
            fixture.sluice.override("r", Map.of("rate", "1/d"));
            fixture.advanceMillis(3_600_000);
            reclaimExpiredKeys(fixture);

            assertThat(countAdmitted(fixture, "ann", 1)).isZero();
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void replacedRate_usageExpired_releasesKeys(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=1/h; algorithm=" + algorithm)) {
            callKeys(fixture, "user-", 200, 1);
            fixture.sluice.override("r", Map.of("rate", "1/s"));
            fixture.advanceMillis(3_590_000);
            reclaimExpiredKeys(fixture);
            assertThat(getStats(fixture).keyCount()).isEqualTo(201);

            fixture.advanceMillis(10_000);
            reclaimExpiredKeys(fixture);
            assertThat(getKeys(fixture)).containsExactly("other");
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @Test
    void algorithmEdit_anyPairOfCountingAlgorithms_carriesUsedAmount() {
        List<String> algorithms = List.of("sliding-window", "fixed-window", "token-bucket");
        for (String oldAlgorithm : algorithms) {
            for (String newAlgorithm : algorithms) {
                try (EngineFixture fixture = createFixture("rate=20/d; algorithm=" + oldAlgorithm)) {
                    countAdmitted(fixture, "ann", 7);
                    fixture.sluice.override("r", Map.of("algorithm", newAlgorithm));
                    assertThat(countAdmitted(fixture, "ann", 5)).isEqualTo(5);
                    fixture.sluice.revert("r");

                    assertThat(countAdmitted(fixture, "ann", 20))
                            .as("%s to %s and back", oldAlgorithm, newAlgorithm)
                            .isEqualTo(8);
                }
            }
        }
    }

    @Test
    void keys_hundredsOfEdits_keepUsageWhetherIdleOrActive() {
        try (EngineFixture fixture = createFixture("rate=500/d")) {
            countAdmitted(fixture, "idle", 100);
            countAdmitted(fixture, "active", 100);
            for (int edit = 1; edit <= 300; edit++) {
                loadRule(fixture, "rate=500/" + edit + "s");
                fixture.advanceMillis(1000);
                assertThat(countAdmitted(fixture, "active", 1)).isOne();
            }
            loadRule(fixture, "rate=500/d");

            assertThat(countAdmitted(fixture, "idle", 500)).isEqualTo(400);
            assertThat(countAdmitted(fixture, "active", 500)).isEqualTo(100);
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void replacedRate_successesUnderTemporaryRate_refundNoFailure(String algorithm) {
        String options = "; counts=failures; algorithm=" + algorithm;
        try (EngineFixture fixture = createFixture("rate=5/d" + options)) {
            countFailures(fixture, createUserCall("ann"), 5);
            loadRule(fixture, "rate=100/min" + options);
            fixture.advanceMillis(60_000);
            assertThat(countAdmitted(fixture, "ann", 20)).isEqualTo(20);
            loadRule(fixture, "rate=5/d" + options);

            assertThat(countFailures(fixture, createUserCall("ann"), 5)).isZero();
        }
    }

    @Test
    void replacedFailureRate_filledWhileAllCallsCounted_reportsExactRetryAfter() {
        try (EngineFixture fixture = createFixture("rate=5/d; counts=failures")) {
            countFailures(fixture, createUserCall("ann"), 1);
            loadRule(fixture, "rate=100/min");
            countFailures(fixture, createUserCall("ann"), 4);
            loadRule(fixture, "rate=5/d; counts=failures");

            assertThat(assertRejection(fixture.guard.tryEnter(createUserCall("ann")))
                            .retryAfter())
                    .hasDays(1);
        }
    }

    @ParameterizedTest
    @CsvSource({"rate=1000/s; cost=arg:0, 1", "concurrency=5, 5000"})
    void replacedLeakyBucket_largeCostOrLeases_delaysAtMostOnePeriod(String temporaryRule, int callCount) {
        try (EngineFixture fixture = createFixture("rate=10/d; algorithm=leaky-bucket; per=")) {
            countAdmitted(fixture, "ann", 1);
            loadRule(fixture, temporaryRule + "; per=");
            assertThat(fixture.countAdmitted(createCall("ann", 500), callCount)).isEqualTo(callCount);
            loadRule(fixture, "rate=10/d; algorithm=leaky-bucket; per=");

            assertThat(fixture.assertRejected().retryAfter()).isBetween(Duration.ofHours(2), Duration.ofDays(1));
        }
    }

    @Test
    void slidingWindow_replacedByTokenBucketForHalfAPeriod_staysExhausted() {
        try (EngineFixture fixture = createFixture("rate=100/d")) {
            countAdmitted(fixture, "ann", 100);
            loadRule(fixture, "rate=100/d; algorithm=token-bucket");
            countAdmitted(fixture, "ann", 1);
            fixture.ticker.advance(Duration.ofHours(12));
            loadRule(fixture, "rate=100/d");

            assertThat(countAdmitted(fixture, "ann", 100)).isZero();
        }
    }

    @Test
    void editedRate_laterReloadOfOtherProperty_keepsItsOwnUsage() {
        try (EngineFixture fixture = createFixture("rate=100/d; algorithm=token-bucket")) {
            countAdmitted(fixture, "ann", 100);
            loadRule(fixture, "rate=200/d; algorithm=token-bucket");
            fixture.ticker.advance(Duration.ofHours(12));
            loadRule(fixture, "rate=200/d; algorithm=token-bucket; concurrency=9");
            countAdmitted(fixture, "ann", 1);
            loadRule(fixture, "rate=200/d; algorithm=token-bucket; concurrency=8");

            assertThat(countAdmitted(fixture, "ann", 200)).isEqualTo(199);
        }
    }

    @Test
    void newRate_closestReplacedRateIsFull_continuesFromRateWithMoreUsage() {
        try (EngineFixture fixture = createFixture("rate=4/2min")) {
            countAdmitted(fixture, "ann", 1);
            loadRule(fixture, "rate=20/h");
            countAdmitted(fixture, "ann", 14);
            loadRule(fixture, "rate=20/min");

            assertThat(countAdmitted(fixture, "ann", 20)).isEqualTo(5);
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void replacedRate_maximumCountAndPeriod_doesNotOverflow(String algorithm) {
        String options = "; cost=arg:0; counts=failures; algorithm=" + algorithm;
        String rule = "rate=" + Rate.MAX_COUNT + "/"
                + Duration.ofNanos(Rate.MAX_NANOS).toDays() + "d" + options;
        Call call = createCall("ann", Rate.MAX_COUNT);
        try (EngineFixture fixture = createFixture(rule)) {
            assertThat(countFailures(fixture, call, 2)).isOne();
            loadRule(fixture, "rate=" + Rate.MAX_COUNT + "/s" + options);
            for (int second = 0; second < 10_000; second++) {
                fixture.advanceMillis(1000);
                assertThat(countFailures(fixture, call, 1)).isOne();
            }
            loadRule(fixture, rule);

            assertThat(assertRejection(fixture.guard.tryEnter(call)).retryAfter())
                    .isBetween(Duration.ofDays(1), Duration.ofNanos(Rate.MAX_NANOS));
        }
    }

    @Test
    void slidingWindow_editedThroughLowerCount_keepsAllCalls() {
        try (EngineFixture fixture = createFixture("rate=20/h; per=")) {
            countAdmitted(fixture, "ann", 7);
            loadRule(fixture, "rate=4/2min; per=");
            loadRule(fixture, "rate=8/min; per=");

            assertThat(countAdmitted(fixture, "ann", 8)).isOne();
        }
    }

    @Test
    void resetKey_underTemporaryRate_clearsUsageOfReplacedRate() {
        try (EngineFixture fixture = createFixture("rate=5/d")) {
            countAdmitted(fixture, "ann", 5);
            loadRule(fixture, "rate=1/min");
            assertThat(fixture.sluice.monitor().resetKey("r", "ann")).isTrue();
            loadRule(fixture, "rate=5/d");

            assertThat(countAdmitted(fixture, "ann", 9)).isEqualTo(5);
        }
    }
}
