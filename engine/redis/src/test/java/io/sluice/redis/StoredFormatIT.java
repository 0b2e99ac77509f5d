package io.sluice.redis;

import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.Sluice;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import io.sluice.spi.NodeShare;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Pins the stored format {@code v1}. The fixture {@code stored-format-v1.txt} is what version 0.1.0 wrote for {@link
 * StoredFormatScenario}. Never regenerate it with a later build.
 */
class StoredFormatIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    /** Stores a limiter state for 10 calls in 1,000 days, with the given Lua fields for its rate and for itself. */
    private static void storeState(String key, String rateFields, String stateFields) {
        String script = """
                local now, period = redis.call('TIME')[1] * 1000000, 1000 * 86400 * 1000000
                return redis.call('SET', KEYS[1], cmsgpack.pack({
                  charged = now, rates = { { count = 10, capacity = 10, period = period, %s } }, %s }))
                """.formatted(rateFields, stateFields);
        assertThat(REDIS.runCli("eval", script, "1", key)).isEqualTo("OK");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            sliding-window | algorithm = 0, total = 7, log = struct.pack('<dddd', now - 9, 3, now, 4) | 3
            token-bucket   | algorithm = 1, at = now, debt = 7 * period                               | 3
            leaky-bucket   | algorithm = 2, at = now, debt = period                                   | 0
            fixed-window   | algorithm = 3, ends = now + period, used = 7                             | 3
            """)
    void storedUsage_eachAlgorithm_stillCounts(String algorithm, String rateFields, int expectedRemaining) {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=10/1000d", "r.algorithm=" + algorithm)) {
            storeState(cluster.buildRedisKey("rule:r"), rateFields, "");
            assertThat(countAdmitted(cluster.startNode(), 10)).isEqualTo(expectedRemaining);
        }
    }

    @Test
    void storedBan_keyedRule_stillApplies() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=10/1000d", "r.per=principal", "r.ban=1d")) {
            storeState(
                    cluster.buildRedisKey("rule:r:JlpeKNzQ0U93Bhe50OHxSo6I"),
                    "algorithm = 0, total = 0, log = ''",
                    "banned = now + period");
            Sluice node = cluster.startNode();
            assertThat(countAdmitted(node.guard("r"), Call.of("principal", "ann"), 1))
                    .isZero();
            assertThat(countAdmitted(node.guard("r"), Call.of("principal", "bob"), 1))
                    .isOne();
        }
    }

    @Test
    void storedUsage_withoutPendingCalls_countsAsConfirmedFailures() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=10/1000d", "r.algorithm=token-bucket", "r.counts=failures")) {
            storeState(cluster.buildRedisKey("rule:r"), "algorithm = 1, at = now, debt = 9 * period", "");
            Sluice node = cluster.startNode();
            assertThat(countAdmitted(node, 3)).isEqualTo(3);

            ClusterFixture.assertAdmitted(node).failure(new Exception());
            assertThat(assertRejected(node).retryAfter()).isGreaterThan(Duration.ofDays(99));
        }
    }

    @Test
    void storedSlotAndEdit_onNewNode_stillApply() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=1")) {
            long expiresAtMillis =
                    System.currentTimeMillis() + Duration.ofHours(1).toMillis();
            REDIS.runCli("zadd", cluster.buildRedisKey("rule:r/slots"), "" + expiresAtMillis, "node-0123456789ab:1");
            REDIS.runCli(
                    "hset", cluster.buildRedisKey("edits"), ":version", "0000001799177000000-a", "r", "0 some text");

            Sluice node = cluster.startNode();
            assertThat(assertRejected(node).reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(node.monitor().getCluster().getCachedEdits().byRule().get("r"))
                    .isEqualTo(new ClusterView.Edit("some text", null));
        }
    }

    /** The format has only gained keys and fields. Two versions of the rule {@code resized} now have a bucket each. */
    @Test
    void currentBuild_sameScenario_writesSameKeysValuesAndTtls() {
        try (StoredFormatScenario restored = new StoredFormatScenario();
                StoredFormatScenario written = new StoredFormatScenario()) {
            restored.restoreFixture();
            written.writeState();
            List<String> expectedLines = restored.dumpNormalized().stream()
                    .filter(line -> !line.contains(":rule:resized "))
                    .toList();
            assertThat(written.dumpNormalized())
                    .filteredOn(line -> !line.contains(":rule:resized ") && !line.contains("upgraded"))
                    .map(line -> line.replace("warm={capacity=30,count=30,duration=864000000000,", "warm={count=30,"))
                    .containsExactlyElementsOf(expectedLines);
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            sliding,  3, PT58M
            merged, 975, PT58M
            token,    3, PT4M
            resized,  0, PT6M
            leaky,    0, PT4M
            fixed,    3, PT58M
            warm,     3, PT58M
            skewed,   3, PT58M
            """)
    void fixture_rateState_keepsUsageAndRetryAfter(String ruleId, int remaining, Duration retryAfter) {
        try (StoredFormatScenario scenario = new StoredFormatScenario()) {
            scenario.restoreFixture();
            Guard guard = scenario.startNode(1, "resized.burst=4").guard(ruleId);
            assertThat(countAdmitted(guard, Call.EMPTY, remaining)).isEqualTo(remaining);
            assertThat(Calls.assertRejection(guard.tryEnter()).retryAfter()).isEqualTo(retryAfter);
        }
    }

    @Test
    void fixture_debtAboveReducedBurst_countsWhenBurstIsRaised() {
        try (StoredFormatScenario scenario = new StoredFormatScenario()) {
            scenario.restoreFixture();
            assertThat(countAdmitted(scenario.startNode(1).guard("resized"), Call.EMPTY, 10))
                    .isEqualTo(3);
        }
    }

    @Test
    void fixture_keyedStateAndBan_applyToTheSameKeys() {
        try (StoredFormatScenario scenario = new StoredFormatScenario()) {
            scenario.restoreFixture();
            Sluice node = scenario.startNode(1);
            Guard keyed = node.guard("keyed");
            assertThat(countAdmitted(keyed, Calls.createUserCall("ann").and("header:X-Tenant", "Süd"), 10))
                    .isEqualTo(3);
            assertThat(countAdmitted(keyed, Calls.createUserCall("ann").and("header:X-Tenant", "Nord"), 10))
                    .isEqualTo(10);

            Guard banning = node.guard("banning");
            assertThat(Calls.assertRejection(banning.tryEnter(Calls.createUserCall("ann")))
                            .retryAfter())
                    .isEqualTo(Duration.ofDays(1).minusMinutes(2));
            assertThat(countAdmitted(banning, Calls.createUserCall("bob"), 1)).isOne();
        }
    }

    @Test
    void fixture_slotsLeaseAndWaiter_stillCount() {
        try (StoredFormatScenario scenario = new StoredFormatScenario()) {
            scenario.restoreFixture();
            Sluice node = scenario.startNode(1);
            Calls.assertPermit(node.guard("slots").tryEnter());
            assertThat(Calls.assertRejection(node.guard("slots").tryEnter()).reason())
                    .isEqualTo(Reason.CONCURRENCY);
            assertThat(countAdmitted(node.guard("keyedSlots"), Calls.createUserCall("ann"), 1))
                    .isZero();
            assertThat(countAdmitted(node.guard("keyedSlots"), Calls.createUserCall("bob"), 1))
                    .isOne();

            // Of 2,000 calls, 2 are consumed and 2 are leased.
            assertThat(countAdmitted(node.guard("leased"), Call.of("header:cost", 1997), 1))
                    .isZero();
            assertThat(countAdmitted(node.guard("leased"), Call.of("header:cost", 1996), 1))
                    .isOne();

            // The waiter of the other node takes the next hour.
            scenario.setRedisClock(Duration.ofMinutes(2).plusMillis(1));
            Rejection behindWaiter = Calls.assertRejection(node.guard("queued").tryEnter());
            assertThat(behindWaiter.retryAfter()).isEqualTo(Duration.ofHours(2).minusMillis(1));
        }
    }

    @Test
    void fixture_membershipAndEdits_areVisibleToNewNode() {
        try (StoredFormatScenario scenario = new StoredFormatScenario()) {
            scenario.restoreFixture();
            ClusterView cluster = scenario.startNode(2).monitor().getCluster();
            ConcurrentRunner.waitUntil(() -> cluster.getStatus().nodeCount() == 3);
            assertThat(cluster.getStatus().share()).isEqualTo(new NodeShare(1, 2, 6));
            assertThat(cluster.readNodes())
                    .map(node -> List.of(node.weight(), node.metrics()))
                    .containsExactlyInAnyOrder(List.of(1, "metrics-1"), List.of(2, ""), List.of(3, "metrics-3"));

            assertThat(cluster.getCachedEdits().byRule()).containsOnlyKeys("sliding.1", "token.2");
            assertThat(cluster.getCachedEdits().byRule().get("sliding.1"))
                    .isEqualTo(new ClusterView.Edit(StoredFormatScenario.EDIT_TEXT, null));
            assertThat(cluster.getCachedEdits().byRule().get("token.2").expiresAt())
                    .isBetween("2027-03-02T12:02:00Z", "2027-03-02T12:03:00Z");
        }
    }
}
