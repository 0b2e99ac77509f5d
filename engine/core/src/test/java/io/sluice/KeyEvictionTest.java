package io.sluice;

import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.computeReclaimCallCount;
import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.countFailures;
import static io.sluice.KeyedRules.countRejections;
import static io.sluice.KeyedRules.createCall;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getKeys;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.stats.BreakerState;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The order in which a table at {@code max-keys} evicts keys, and which evictions it counts. */
class KeyEvictionTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=10/d                         | 10   | 2
            rate=10/d                         | 10   | 100
            rate=10/d                         | 10   | 20000
            rate=1000/d                       | 1000 | 500
            rate=10/d; algorithm=token-bucket | 10   | 500
            rate=10/d; algorithm=fixed-window | 10   | 500
            rate=10/d; algorithm=leaky-bucket | 1    | 500
            rate=100/h, 10/d                  | 10   | 500
            rate=30/d; cost=arg:0             | 10   | 500
            rate=30/d; warm-up=300d           | 10   | 500
            rate=10/d; ban=1d                 | 10   | 500
            rate=10/d; concurrency=3          | 10   | 500
            rate=10/d; mode=shadow            | 10   | 500
            """)
    void greedyUser_alternatesWithNewKeys_getsAboutQuota(String rule, int quota, int maxKeys) {
        int roundCount = 2000;
        try (EngineFixture fixture = createFixture(rule + "; max-keys=" + maxKeys)) {
            for (int index = 0; index < maxKeys; index++) {
                fixture.countAdmitted(createCall("resident-" + index, 3), Math.min(2, quota));
            }
            int newKeyAdmittedCount = 0;
            for (int round = 0; round < roundCount; round++) {
                fixture.advanceMillis(5);
                fixture.countAdmitted(createCall("greedy", 3), 1);
                fixture.advanceMillis(5);
                newKeyAdmittedCount += fixture.countAdmitted(createCall("new-" + round, 3), 1);
            }

            assertThat(newKeyAdmittedCount).isEqualTo(roundCount);
            assertThat(roundCount - countRejections(fixture))
                    .as("calls of the greedy user that passed")
                    .isBetween((long) quota, quota + 2L);
            assertThat(getStats(fixture).keyCount()).isEqualTo(maxKeys);
        }
    }

    @Test
    void greedyUsers_threeAlternateWithNewKeys_eachGetsAboutQuota() {
        try (EngineFixture fixture = createFixture("rate=10/d; max-keys=1000")) {
            callKeys(fixture, "resident-", 1000, 2);
            int admittedCount = 0;
            for (int round = 0; round < 1500; round++) {
                fixture.advanceMillis(5);
                admittedCount += countAdmitted(fixture, "greedy-" + round % 3, 1);
                countAdmitted(fixture, "new-" + round, 2);
            }

            assertThat(admittedCount).isBetween(30, 36);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=100/d                         | 2
            rate=100/d                         | 20000
            rate=100/d; algorithm=token-bucket | 300
            rate=100/d; algorithm=fixed-window | 300
            rate=900/h, 100/d                  | 300
            rate=300/d; warm-up=300d           | 300
            rate=100/d; mode=shadow            | 300
            """)
    void fullTable_fewKeysWithLowUsage_evictsExactlyThose(String rule, int maxKeys) {
        int lowUsageInterval = Math.min(maxKeys, 50);
        try (EngineFixture fixture = createFixture(rule + "; cost=arg:0; max-keys=" + maxKeys)) {
            for (int index = 1; index <= maxKeys; index++) {
                boolean lowUsage = index % lowUsageInterval == 0;
                fixture.countAdmitted(createCall((lowUsage ? "low-" : "high-") + index, lowUsage ? 40 : 44), 1);
            }
            int newKeyCount = maxKeys / lowUsageInterval;
            for (int index = 0; index < newKeyCount; index++) {
                fixture.countAdmitted(createCall("new-" + index, 60), 1);
            }

            assertThat(getKeys(fixture)).hasSize(maxKeys).noneMatch(key -> key.startsWith("low-"));
            assertThat(getStats(fixture).evictedKeyCount()).isEqualTo(newKeyCount);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void fullTable_equalUsage_evictsMostlyLongestIdleKeys(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=10/d; max-keys=2000; algorithm=" + algorithm)) {
            callKeys(fixture, "user-", 2000, 1);
            List<String> users = new ArrayList<>(getKeys(fixture));
            Collections.sort(users);
            Collections.shuffle(users, new Random(1));
            for (String user : users) {
                fixture.advanceMillis(20);
                countAdmitted(fixture, user, 1);
            }
            callKeys(fixture, "new-", 200, 2);

            Set<String> retainedKeys = new HashSet<>(getKeys(fixture));
            assertThat(users.subList(0, 1000).stream()
                            .filter(user -> !retainedKeys.contains(user))
                            .count())
                    .as("victims in the half that was idle longest, of 200")
                    .isGreaterThanOrEqualTo(190);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 100, 5000})
    void fullTable_someKeysExpired_reclaimsThoseBeforeCountingAnyLoss(int maxKeys) {
        int expiredCount = Math.max(1, maxKeys / 10);
        try (EngineFixture fixture = createFixture("rate=100/min; max-keys=" + maxKeys)) {
            callKeys(fixture, "expired-", expiredCount, 20);
            fixture.advanceMillis(30_000);
            callKeys(fixture, "used-", maxKeys - expiredCount, 1);
            fixture.advanceMillis(30_000);
            callKeys(fixture, "new-", expiredCount, 1);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
            assertThat(getKeys(fixture)).hasSize(maxKeys).noneMatch(key -> key.startsWith("expired-"));

            callKeys(fixture, "excess-", 7, 1);
            assertThat(getStats(fixture).evictedKeyCount()).isEqualTo(7);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"concurrency=1", "rate=5/min; counts=failures", "rate=0/s"})
    void fullTable_keysWithoutUsage_countsNoEviction(String rule) {
        try (EngineFixture fixture = createFixture(rule + "; max-keys=10")) {
            callKeys(fixture, "user-", 500, 2);

            assertThat(getStats(fixture).keyCount()).isLessThanOrEqualTo(10);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void rejectedKeys_floodOfExhaustedKeys_areRetained(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=1/d; max-keys=300; algorithm=" + algorithm)) {
            callKeys(fixture, "rejected-", 290, 2);
            fixture.advanceMillis(10_000);

            assertThat(callKeys(fixture, "exhausted-", 2000, 1)).isEqualTo(2000);
            assertThat(callKeys(fixture, "rejected-", 290, 1)).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "sliding-window, 2",
        "sliding-window, 5000",
        "token-bucket, 100",
        "leaky-bucket, 100",
        "fixed-window, 100"
    })
    void bannedKeys_floodOfRejectedAndReturningKeys_areRetained(String algorithm, int maxKeys) {
        int bannedCount = maxKeys - 1;
        try (EngineFixture fixture = createFixture("rate=1/s; ban=1d; breaker.error-count=1; breaker.open-for=1d;"
                + "max-keys=" + maxKeys + "; algorithm=" + algorithm)) {
            callKeys(fixture, "banned-", bannedCount, 2);
            for (int index = 0; index < 1000; index++) {
                // The breaker rejects the second call. The rate would admit it, so it starts no ban.
                Call call = createUserCall("flood-" + (index % 2 == 0 ? index : index % 6));
                assertThat(countFailures(fixture, call, 1)).isOne();
                fixture.advanceMillis(1000);
                assertThat(countFailures(fixture, call, 1)).isZero();
            }

            assertThat(callKeys(fixture, "banned-", bannedCount, 1)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 500})
    void newKeys_allOtherKeysBanned_areAdmittedAndLimited(int maxKeys) {
        try (EngineFixture fixture = createFixture("rate=2/min; ban=1d; max-keys=" + maxKeys)) {
            callKeys(fixture, "banned-", maxKeys, 3);

            assertThat(callKeys(fixture, "new-", 1000, 3)).isEqualTo(2000);
            assertThat(getStats(fixture).keyCount()).isEqualTo(maxKeys);
            assertThat(getStats(fixture).evictedKeyCount()).isEqualTo(1000);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 1000})
    void keysInFlight_exceedMaxKeys_areRetainedAndDisplaceNoExhaustedKey(int maxKeys) {
        try (EngineFixture fixture = createFixture("rate=3/d; concurrency=1; max-keys=" + maxKeys)) {
            callKeys(fixture, "exhausted-", maxKeys - 1, 3);
            List<Permit> permits = IntStream.range(0, 3000)
                    .mapToObj(index -> fixture.guard.enter(createUserCall("busy-" + index)))
                    .toList();
            assertThat(callKeys(fixture, "busy-", 3000, 1)).isZero();
            assertThat(callKeys(fixture, "exhausted-", maxKeys - 1, 1)).isZero();

            permits.forEach(Permit::success);
            callKeys(fixture, "new-", computeReclaimCallCount(3000 + maxKeys), 1);
            assertThat(getStats(fixture).keyCount()).isEqualTo(maxKeys);
        }
    }

    @Test
    void waitingKey_floodOfRejectedKeys_isRetained() {
        try (EngineFixture fixture = createFixture("rate=1/h; max-wait=2h; max-keys=2")) {
            countAdmitted(fixture, "waiting", 1);
            CompletableFuture<Permit> waiter = fixture.guard.enterAsync(createUserCall("waiting"));
            callKeys(fixture, "flood-", 500, 5);

            assertThat(waiter).isNotDone();
            assertThat(getKeys(fixture)).contains("waiting");
            assertThat(countAdmitted(fixture, "waiting", 1)).isZero();
        }
    }

    @Test
    void openBreaker_evictedBeforeReloads_doesNotHideLaterOpenBreaker() {
        String breakerRule = "breaker.error-count=1; max-keys=1";
        try (EngineFixture fixture = createFixture(breakerRule)) {
            assertThat(KeyedRules.countFailures(fixture, createUserCall("evicted"), 2))
                    .isOne();
            callKeys(fixture, "new-", 1, 1);
            KeyedRules.loadRule(fixture, "concurrency=5; max-keys=1");
            assertThat(getStats(fixture).breakerState()).isNull();

            KeyedRules.loadRule(fixture, breakerRule);
            KeyedRules.countFailures(fixture, createUserCall("failing"), 1);
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.OPEN);
        }
    }
}
