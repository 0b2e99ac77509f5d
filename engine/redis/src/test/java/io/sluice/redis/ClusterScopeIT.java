package io.sluice.redis;

import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.model.Calls.createUserCall;
import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.Stats;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterScopeIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    @ParameterizedTest
    @CsvSource({"sliding-window,100/h", "token-bucket,100/100d", "fixed-window,100/3650d"})
    void rate_fourNodes_admitsExactlyLimit(String algorithm, String rate) {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=" + rate, "r.algorithm=" + algorithm)) {
            List<Sluice> nodes = cluster.startNodes(4);
            AtomicInteger admitted = new AtomicInteger();
            ConcurrentRunner.runThreads(16, thread -> admitted.addAndGet(countAdmitted(nodes.get(thread % 4), 100)));
            assertThat(admitted).hasValue(100);
        }
    }

    @Test
    void quota_allNodesRestart_keepsUsage() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=10/d")) {
            try (Sluice first = cluster.startNode()) {
                assertThat(countAdmitted(first, 7)).isEqualTo(7);
            }
            Sluice second = cluster.startNode();
            assertThat(countAdmitted(second, 7)).isEqualTo(3);
            assertThat(assertRejected(second).retryAfter()).isBetween(Duration.ofHours(23), Duration.ofHours(24));
        }
    }

    @ParameterizedTest
    @CsvSource({"sliding-window", "token-bucket", "fixed-window"})
    void scope_changed_keepsUsageAndBan(String algorithm) {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=10/3650d", "r.algorithm=" + algorithm, "r.per=ip", "r.ban=3650d")) {
            Rules nodeScopedRules = cluster.parseRules("r.scope=node", "r.on-outage=");
            Sluice node = cluster.startNode("r.scope=node", "r.on-outage=");
            for (Rules next : List.of(cluster.parseRules(), nodeScopedRules, cluster.parseRules(), nodeScopedRules)) {
                assertThat(countAdmitted(node, 2)).isEqualTo(2);
                node.load(next);
            }
            assertThat(countAdmitted(node, 9)).isEqualTo(2);

            node.load(cluster.parseRules("r.rate=99/3650d"));
            assertRejected(node);
            node.load(cluster.parseRules("r.rate=99/3650d", "r.scope=node", "r.on-outage="));
            assertRejected(node);
        }
    }

    @Test
    void localUsage_acrossSeveralReloads_isImportedWithNextCall() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=10/d", "r.per=ip")) {
            Rules nodeScopedRules = cluster.parseRules("r.scope=node", "r.on-outage=");
            Sluice node = cluster.startNode("r.scope=node", "r.on-outage=");
            assertThat(countAdmitted(node, 3)).isEqualTo(3);

            for (Rules next : List.of(cluster.parseRules(), cluster.parseRules("r.rate=11/d"))) {
                node.load(next);
                assertThat(node.monitor().getTopKeys("r", 1)).hasSize(1);
            }
            assertThat(REDIS.runCli("keys", cluster.buildRedisKey("rule:*"))).isEmpty();
            assertThat(countAdmitted(node, 3)).isEqualTo(3);

            node.load(cluster.parseRules("r.rate=12/d"));
            assertThat(node.monitor().getTopKeys("r", 1)).hasSize(1);
            node.load(nodeScopedRules);
            assertThat(countAdmitted(node, 9)).isEqualTo(4);
        }
    }

    @Test
    void splitUsage_scopeChangedToCluster_isScaledToTotal() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=10/d", "sluice.cluster.nodes=2")) {
            cluster.useManualClock();
            cluster.startNode("r.scope=split", "r.on-outage=");
            Sluice second = cluster.startNode("r.scope=split", "r.on-outage=");
            assertThat(countAdmitted(second, 4)).isEqualTo(4);

            second.load(cluster.parseRules());
            assertThat(countAdmitted(second, 9)).isEqualTo(2);
        }
    }

    @Test
    void call_rejectedByLocalRule_consumesNothingInRedis() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=100/h", "local.resource=r", "local.rate=3/h")) {
            Sluice node = cluster.startNode();
            AtomicInteger admitted = new AtomicInteger();
            ConcurrentRunner.runThreads(16, _ -> admitted.addAndGet(countAdmitted(node, 5)));
            assertThat(admitted).hasValue(3);
            node.override("local", Map.of("rate", "1000/h"));
            assertThat(countAdmitted(node, 200)).isEqualTo(97);
        }
    }

    @Test
    void call_severalClusterRules_consumesAtomicallyInOneRoundTrip() {
        String[] rules = {
            "r.rate=50/h",
            "each.resource=r",
            "each.rate=20/h",
            "each.per=principal",
            "each.scope=cluster",
            "each.on-outage=admit"
        };
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), rules)) {
            Guard a = cluster.startNode().guard("r");
            Guard b = cluster.startNode().guard("r");
            assertThat(countAdmitted(a, createUserCall("ann"), 1)).isOne();
            assertThat(RoundTrips.countDuring(REDIS, () -> countAdmitted(a, createUserCall("ann"), 19)))
                    .isEqualTo(19);
            assertThat(((Rejection) b.tryEnter(createUserCall("ann"))).rule()).isEqualTo("each");
            assertThat(countAdmitted(b, createUserCall("bob"), 99)).isEqualTo(20);
            assertThat(countAdmitted(a, createUserCall("cy"), 99)).isEqualTo(10);
        }
    }

    @Test
    void concurrentCalls_batchedInOneScriptRun_getOwnResponses() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.per=principal")) {
            Guard guard = cluster.startNode().guard("r");
            Guard other = cluster.startNode().guard("r");
            IntStream.range(0, 100).forEach(i -> countAdmitted(other, createUserCall("user" + 3 * i), 1));

            long roundTripCount = RoundTrips.countDuring(REDIS, () -> {
                REDIS.suspend();
                var calls = IntStream.range(0, 300)
                        .mapToObj(i ->
                                guard.enterAsync(createUserCall("user" + i)).handle((permit, _) -> permit != null))
                        .toList();
                REDIS.resume();
                IntStream.range(0, 300)
                        .forEach(i -> assertThat(calls.get(i).join()).isEqualTo(i % 3 > 0));
                return calls;
            });
            assertThat(roundTripCount).isLessThan(300);
        }
    }

    @Test
    void localRejection_clusterDelayIsLonger_reportsClusterRule() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=1/d", "local.resource=r", "local.rate=1/h")) {
            Sluice node = cluster.startNode();
            assertAdmitted(node);
            assertThat(assertRejected(node).rule()).isEqualTo("r");
        }
    }

    @Test
    void rejections_atHighRate_areServedFromCache() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=5/h")) {
            Sluice node = cluster.startNode();
            assertThat(countAdmitted(node, 5)).isEqualTo(5);
            // Ten requests during the second in which a grant can still be refunded, and one after it.
            assertThat(RoundTrips.countDuring(REDIS, () -> countAdmitted(node, 200_000)))
                    .isLessThanOrEqualTo(12);
        }
    }

    @Test
    void ban_untilKeyIsReset_appliesOnAllNodes() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.per=principal", "r.ban=1d")) {
            Sluice a = cluster.startNode();
            Guard b = cluster.startNode().guard("r");
            assertThat(countAdmitted(a.guard("r"), createUserCall("ann"), 2)).isOne();
            assertThat(((Rejection) b.tryEnter(createUserCall("ann"))).retryAfter())
                    .isGreaterThan(Duration.ofHours(23));
            assertThat(a.monitor().getTopKeys("r", 1).getFirst().remainingBan()).isGreaterThan(Duration.ofHours(23));

            assertThat(a.monitor().resetKey("r", "ann")).isTrue();
            ConcurrentRunner.waitUntil(() -> b.tryEnter(createUserCall("ann")) instanceof Permit);
        }
    }

    @Test
    void refund_onOneNode_isAvailableOnAnother() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.counts=failures")) {
            Permit inFlightPermit = assertAdmitted(cluster.startNode());
            Sluice other = cluster.startNode();
            assertRejected(other);
            inFlightPermit.success();
            ConcurrentRunner.waitUntil(() -> countAdmitted(other, 1) == 1);
        }
    }

    @Test
    void shadowRule_twoNodes_countsAcrossNodesAndRejectsNothing() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=5/h", "r.mode=shadow")) {
            Sluice b = cluster.startNode();
            assertThat(countAdmitted(cluster.startNode(), 4) + countAdmitted(b, 4))
                    .isEqualTo(8);
            assertThat(b.guard("r").stats().rejections())
                    .containsExactly(new Stats.RejectionCount("r", Reason.RATE, true, 3));
        }
    }

    @Test
    void concurrency_threeNodes_isNeverExceeded() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=3", "r.max-wait=forever")) {
            List<Sluice> nodes = cluster.startNodes(3);
            AtomicInteger inFlightCount = new AtomicInteger();
            ConcurrentRunner.runThreads(12, thread -> {
                for (int i = 0; i < 25; i++) {
                    nodes.get(thread % 3).guard("r").call(() -> {
                        assertThat(inFlightCount.incrementAndGet()).isLessThanOrEqualTo(3);
                        assertThat(nodes.get(0).monitor().getCluster().readNodes())
                                .isNotEmpty();
                        return inFlightCount.decrementAndGet();
                    });
                }
            });
        }
    }

    @Test
    void slots_afterTtl_expireOnlyForCrashedNode() throws IOException {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=2")) {
            Permit longCallPermit = assertAdmitted(cluster.startNode());
            try (FaultInjectingProxy proxy = new FaultInjectingProxy(REDIS.getPort())) {
                assertAdmitted(cluster.startNode("sluice.cluster.uri=" + proxy.getUri()));
                assertThat(assertRejected(cluster.startNode()).reason()).isEqualTo(Reason.CONCURRENCY);
            }
            Sluice other = cluster.startNode();
            ConcurrentRunner.waitUntil(() -> other.guard("r").tryEnter() instanceof Permit);
            // The long call started before the slot that expired, so only renewal can have kept its slot.
            assertRejected(other);
            longCallPermit.success();
            ConcurrentRunner.waitUntil(() -> countAdmitted(other, 1) == 1);
        }
    }

    @Test
    void keys_withSpecialCharacters_stayDistinctAndAreNotStored() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.concurrency=9", "r.per=principal,caller")) {
            Guard guard = cluster.startNode().guard("r");
            List<String> principals =
                    List.of("", "a", "a:b", "a|b", "}{x}", "/slots", "\r\nFLUSHALL\r\n", "?", "\ud800", "secret");
            for (int round = 1; round >= 0; round--) {
                for (String principal : principals) {
                    assertThat(countAdmitted(guard, createUserCall(principal).and("caller", "x"), 1))
                            .isEqualTo(round);
                }
            }
            assertThat(REDIS.runCli("keys", "*")).doesNotContain("secret");
        }
    }

    @Test
    void redisKeys_afterCall_havePrefixVersionAndTtl() {
        REDIS.runCli("flushall");
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.concurrency=9")) {
            assertAdmitted(cluster.startNode());
            assertThat(REDIS.runCli("keys", "*").lines()).hasSizeGreaterThan(3).allSatisfy(key -> {
                assertThat(key).startsWith(cluster.name + ":v1:");
                assertThat(REDIS.runCli("pttl", key)).isNotEqualTo("-1");
            });
        }
    }

    @Test
    void clusters_differentNames_shareNoState() {
        try (ClusterFixture one = new ClusterFixture(REDIS.getUri(), "r.rate=1/h");
                ClusterFixture other = new ClusterFixture(REDIS.getUri(), "r.rate=1/h")) {
            assertThat(countAdmitted(one.startNode(), 2) + countAdmitted(other.startNode(), 2))
                    .isEqualTo(2);
        }
    }
}
