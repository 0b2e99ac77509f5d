package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.countAdmitted;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.Ports;
import io.sluice.servers.RedisServer;
import io.sluice.stats.Usage;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SplitScopeIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    private static ClusterFixture createSplitCluster(String uri, String limit) {
        return new ClusterFixture(uri, limit, "r.scope=split", "r.on-outage=", "sluice.cluster.nodes=4");
    }

    private static Usage getUsage(Sluice node) {
        return node.monitor().getAllRuleStats().getFirst().usage().getFirst();
    }

    private static void awaitLimit(Sluice node, double limit) {
        ConcurrentRunner.waitUntil(() -> getUsage(node).limit() == limit);
    }

    @Test
    void shares_nodesJoinLeaveAndCrash_followWeights() throws IOException {
        try (ClusterFixture cluster = createSplitCluster(REDIS.getUri(), "r.rate=120/h")) {
            Sluice node = cluster.startNode();
            awaitLimit(node, 120);
            try (Sluice weightedNode = cluster.startNode("sluice.cluster.weight=3")) {
                awaitLimit(node, 30);
                awaitLimit(weightedNode, 90);
                assertThat(countAdmitted(node, 200)).isEqualTo(30);
            }
            awaitLimit(node, 120);
            try (FaultInjectingProxy proxy = new FaultInjectingProxy(REDIS.getPort())) {
                cluster.startNode("sluice.cluster.uri=" + proxy.getUri());
                awaitLimit(node, 60);
            }
            awaitLimit(node, 120);
            assertThat(countAdmitted(node, 200))
                    .as("remaining capacity after the share changes")
                    .isEqualTo(90);
        }
    }

    @Test
    void shares_totalNotDivisible_sumToTotal() {
        try (ClusterFixture cluster = createSplitCluster(REDIS.getUri(), "r.rate=100/h")) {
            cluster.useManualClock();
            List<Sluice> nodes = cluster.startNodes(3);
            ConcurrentRunner.waitUntil(
                    () -> nodes.stream().allMatch(node -> getUsage(node).limit() <= 34));
            assertThat(nodes.stream().map(node -> countAdmitted(node, 100))).containsExactlyInAnyOrder(33, 33, 34);
        }
    }

    @Test
    void concurrency_twoNodes_isSplit() {
        try (ClusterFixture cluster = createSplitCluster(REDIS.getUri(), "r.concurrency=5")) {
            List<Sluice> nodes = cluster.startNodes(2);
            ConcurrentRunner.waitUntil(() ->
                    getUsage(nodes.get(0)).limit() * getUsage(nodes.get(1)).limit() == 2 * 3);
        }
    }

    @Test
    void share_belowOneCall_becomesOneCallInLongerPeriod() {
        try (ClusterFixture cluster = createSplitCluster("redis://127.0.0.1:" + Ports.findFreePort(), "r.rate=1/h")) {
            assertThat(getUsage(cluster.startNodeWithoutWaiting()))
                    .isEqualTo(new Usage("rate", 0, 1, Duration.ofHours(4)));
        }
    }

    @Test
    void call_redisSuspended_doesNotWait() {
        try (ClusterFixture cluster = createSplitCluster(REDIS.getUri(), "r.rate=100/h")) {
            Sluice node = cluster.startNode();
            REDIS.suspend();
            try {
                assertThat(node.guard("r").enterAsync()).isCompleted();
            } finally {
                REDIS.resume();
            }
        }
    }

    @Test
    void share_outageThenEmptyRedis_isKeptUntilRejoinTimeout() throws IOException {
        try (RedisServer redis = RedisServer.start();
                ClusterFixture cluster = createSplitCluster(redis.getUri(), "r.rate=100/h")) {
            Sluice node = cluster.startNode();
            try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort())) {
                cluster.startNode("sluice.cluster.uri=" + proxy.getUri());
                awaitLimit(node, 50);
                redis.kill();
            }
            ConcurrentRunner.waitUntil(() -> !getStatus(node).isAvailable());
            assertThat(countAdmitted(node, 100)).isEqualTo(50);

            long restartNanos = System.nanoTime();
            redis.restart();
            awaitLimit(node, 100);
            assertThat(Duration.ofNanos(System.nanoTime() - restartNanos)).isGreaterThan(Duration.ofMillis(1500));
        }
    }
}
