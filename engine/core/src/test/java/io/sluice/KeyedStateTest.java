package io.sluice;

import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.KeyStats;
import io.sluice.model.Calls;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeyedStateTest {
    private static void callDistinctKeys(EngineFixture fixture, int keyCount) {
        for (int key = 0; key < keyCount; key++) {
            assertThat(fixture.countAdmitted(createUserCall("filler-" + key), 1))
                    .isOne();
        }
    }

    @Test
    void keys_similarAttributeValues_haveSeparateState() {
        String longValue = "x".repeat(8192);
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.per=header:a, header:b")) {
            for (String[] pair : new String[][] {
                {"a|", "b"},
                {"a", "|b"},
                {"a\\", "|b"},
                {"a\\|", "b"},
                {null, "a"},
                {"a", null},
                {"A", null},
                {longValue + 1, "b"},
                {longValue + 2, "b"}
            }) {
                assertThat(fixture.countAdmitted(Call.of("header:a", pair[0]).and("header:b", pair[1]), 2))
                        .isOne();
            }
            assertThat(fixture.sluice.monitor().getTopKeys("r", 99))
                    .hasSize(9)
                    .allMatch(key -> key.key().length() < 80);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "2001:db8::1, 2001:DB8:0:0:ffff::2, 0",
        "2001:db8::1, 2001:db8:0:1::1, 1",
        "192.0.2.1, ::ffff:192.0.2.1, 0",
        "192.0.2.1, 192.0.2.2, 1",
        "not:an:address, not:another, 1"
    })
    void ipKeys_sameClient_shareState(String firstAddress, String secondAddress, int expectedAdmitted) {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.per=ip")) {
            fixture.countAdmitted(Call.of("ip", firstAddress), 1);
            assertThat(fixture.countAdmitted(Call.of("ip", secondAddress), 1)).isEqualTo(expectedAdmitted);
        }
    }

    @Test
    void ignoreCase_keysDifferInCase_shareState() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.per=principal", "r.ignore-case=true")) {
            assertThat(fixture.countAdmitted(createUserCall("Ann"), 1)
                            + fixture.countAdmitted(createUserCall("ANN"), 1))
                    .isOne();
        }
    }

    @Test
    void perResource_onResourcePattern_limitsEachResourceSeparately() {
        try (EngineFixture fixture = new EngineFixture("r.resource=r*", "r.rate=1/h", "r.per=resource")) {
            assertThat(fixture.countAdmitted(2) + Calls.countAdmitted(fixture.sluice.guard("r2"), Call.EMPTY, 2))
                    .isEqualTo(2);
        }
    }

    @ParameterizedTest
    @CsvSource({"1/h,sliding-window", "5/h,sliding-window", "1/h,token-bucket", "1/h,leaky-bucket", "5/d,fixed-window"})
    void eviction_manyNewKeys_keepsRejectedKeysAndAdmitsNewOnes(String rate, String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=" + rate, "r.algorithm=" + algorithm, "r.per=principal", "r.max-keys=100")) {
            IntStream.range(0, 99).forEach(key -> fixture.countAdmitted(createUserCall("rejected-" + key), 6));
            callDistinctKeys(fixture, 5000);
            IntStream.range(0, 99)
                    .forEach(key -> assertThat(fixture.countAdmitted(createUserCall("rejected-" + key), 1))
                            .isZero());
            assertThat(fixture.sluice.monitor().getRuleStats("r").keyCount()).isEqualTo(100);
            assertThat(fixture.sluice.monitor().getRuleStats("r").evictedKeyCount())
                    .isEqualTo(4999);
        }
    }

    @Test
    void eviction_keyInFlightOrWithOpenBreaker_keepsKey() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=1", "r.breaker.error-count=1", "r.per=principal", "r.max-keys=4")) {
            fixture.guard.enter(createUserCall("open")).failure(new Exception());
            fixture.guard.enter(createUserCall("busy"));
            callDistinctKeys(fixture, 1000);
            assertThat(fixture.countAdmitted(createUserCall("open"), 1)
                            + fixture.countAdmitted(createUserCall("busy"), 1))
                    .isZero();
        }
    }

    @Test
    void maxKeys_allKeysInFlight_admitsNewKeysAndShrinksLater() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.per=principal", "r.max-keys=2")) {
            List<Permit> inFlightPermits = IntStream.range(0, 50)
                    .mapToObj(key -> fixture.guard.enter(createUserCall("u" + key)))
                    .toList();
            assertThat(fixture.countAdmitted(createUserCall("u0"), 1)).isZero();
            inFlightPermits.forEach(Permit::success);
            callDistinctKeys(fixture, 1);
            assertThat(fixture.sluice.monitor().getRuleStats("r").keyCount()).isLessThanOrEqualTo(2);
        }
    }

    @Property(tries = 30, seed = "1")
    void eviction_storeFull_evictsKeyWithLowestUsage(@ForAll long seed) {
        Random random = new Random(seed);
        try (EngineFixture fixture = new EngineFixture("r.rate=50/h", "r.per=principal", "r.max-keys=20")) {
            for (int key = 0; key < 100; key++) {
                List<KeyStats> before = fixture.sluice.monitor().getTopKeys("r", 99);
                fixture.countAdmitted(createUserCall("u" + key), 1 + random.nextInt(49));
                List<KeyStats> after = fixture.sluice.monitor().getTopKeys("r", 99);
                long minAdmitted =
                        before.stream().mapToLong(KeyStats::admitted).min().orElse(0);
                assertThat(before.stream()
                                .filter(keyStats -> !after.contains(keyStats))
                                .map(KeyStats::admitted))
                        .isEqualTo(key < 20 ? List.of() : List.of(minAdmitted));
            }
        }
    }

    @Test
    void eviction_idleAndActiveKeys_evictsIdleKeysFirst() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5/s", "r.per=principal", "r.max-keys=40")) {
            IntStream.range(0, 41).forEach(key -> fixture.countAdmitted(createUserCall("old-" + key), 6));
            fixture.advanceMillis(2000);
            callDistinctKeys(fixture, 40);
            assertThat(fixture.sluice.monitor().getTopKeys("r", 99))
                    .allMatch(key -> key.key().startsWith("filler"));
        }
    }

    @Test
    void maxKeys_lowered_evictsExcessKeys() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5/s", "r.per=principal")) {
            callDistinctKeys(fixture, 500);
            fixture.loadRules("r.rate=5/s", "r.per=principal", "r.max-keys=10");
            assertThat(fixture.sluice.monitor().getRuleStats("r").keyCount()).isEqualTo(10);
        }
    }

    @Test
    void resetKey_bannedKey_endsBan() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/min", "r.per=principal", "r.ban=1h")) {
            fixture.countAdmitted(createUserCall("ann"), 3);
            assertThat(fixture.sluice.monitor().getTopKeys("r", 1).getFirst().remainingBan())
                    .hasHours(1);
            assertThat(fixture.sluice.monitor().resetKey("r", "bob")).isFalse();
            assertThat(fixture.sluice.monitor().resetKey("r", "ann")).isTrue();
            assertThat(fixture.countAdmitted(createUserCall("ann"), 2)).isEqualTo(2);
        }
    }

    @Test
    void eviction_manyKeysInFlight_keepsBannedKey() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=1/min", "r.ban=1h", "r.per=principal", "r.max-keys=100")) {
            fixture.countAdmitted(createUserCall("banned"), 2);
            IntStream.range(0, 3000).forEach(key -> fixture.guard.enter(createUserCall("busy-" + key)));
            assertThat(fixture.countAdmitted(createUserCall("banned"), 1)).isZero();
        }
    }

    @Test
    void eviction_longIdleOpenBreakers_evictsThemBeforeNewKeys() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=2", "r.per=principal", "r.max-keys=10")) {
            IntStream.range(0, 20)
                    .forEach(call -> fixture.guard
                            .enter(createUserCall("old-" + call / 2))
                            .failure(new Exception()));
            fixture.advanceMillis(86_400_000);
            IntStream.range(0, 4)
                    .forEach(call -> fixture.guard
                            .enter(createUserCall("new-" + call % 2))
                            .failure(new Exception()));
            assertThat(fixture.countAdmitted(createUserCall("new-0"), 1)
                            + fixture.countAdmitted(createUserCall("new-1"), 1))
                    .isZero();
        }
    }

    @Test
    void eviction_keyWithLease_keepsItOnlyWhileCallIsInFlight() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.per=principal", "r.max-keys=1")) {
            fixture.countAdmitted(createUserCall("busy"), 1000);
            Permit leasedPermit = fixture.guard.enter(createUserCall("busy"));
            callDistinctKeys(fixture, 5);
            assertThat(fixture.countAdmitted(createUserCall("busy"), 1)).isZero();
            leasedPermit.success();
            fixture.countAdmitted(createUserCall("busy"), 1000);
            callDistinctKeys(fixture, 5);
            assertThat(fixture.sluice.monitor().getTopKeys("r", 9))
                    .map(KeyStats::key)
                    .isSubsetOf("filler-4");
            fixture.guard.enter(createUserCall("busy"));
            assertThat(fixture.countAdmitted(createUserCall("busy"), 1)).isZero();
            assertThat(fixture.guard.stats().admitted()).isEqualTo(2012);
        }
    }

    @Test
    void eviction_idleBannedKey_keepsKey() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.ban=1h", "r.per=principal", "r.max-keys=10")) {
            fixture.countAdmitted(createUserCall("banned"), 3);
            fixture.advanceMillis(5000);
            callDistinctKeys(fixture, 100);

            assertThat(fixture.countAdmitted(createUserCall("banned"), 1)).isZero();
        }
    }

    @Test
    void eviction_keyWithRecentFailures_ranksBetweenHealthyAndOpenBreaker() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=3", "r.per=principal", "r.max-keys=3")) {
            fixture.advanceMillis(3_600_000);
            IntStream.range(0, 3)
                    .forEach(_ -> fixture.guard.enter(createUserCall("open")).failure(new Exception()));
            for (int key = 0; key < 20; key++) {
                fixture.guard.enter(createUserCall("failed-once-" + key)).failure(new Exception());
            }
            IntStream.range(0, 2)
                    .forEach(_ -> fixture.guard.enter(createUserCall("failing")).failure(new Exception()));
            callDistinctKeys(fixture, 20);

            assertThat(fixture.sluice.monitor().getTopKeys("r", 9))
                    .map(KeyStats::key)
                    .containsExactlyInAnyOrder("open", "failing", "filler-19");
        }
    }
}
