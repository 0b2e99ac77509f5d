package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.Ports;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Redis Sentinel and Redis Cluster, with the documented ACL. The certificate has no IP address. */
class FailoverIT {
    private TlsFixture tls;

    @BeforeEach
    void createCertificate(@TempDir Path directory) {
        tls = TlsFixture.create(directory);
    }

    private String[] buildConfig(boolean useTls, String... lines) {
        return useTls ? tls.buildConfig(lines) : lines;
    }

    private RedisServer startClusterNode(boolean useTls) throws IOException {
        String user = DocExamples.readAclUser();
        return useTls ? tls.startClusterNode(user) : RedisClusters.startNode(user);
    }

    /** Consumes 100 calls, fails over under load, raises the limit to 200, and asserts that exactly 100 remain. */
    private static void assertUsageSurvivesFailover(ClusterFixture cluster, RedisServer replica, Runnable failover) {
        List<Sluice> nodes = cluster.startNodes(2);
        try (LoadGenerator load = new LoadGenerator(nodes)) {
            load.awaitAdmittedExactly(100);
            // Replication is ordered, so a replica that has this later write also has all the usage.
            ClusterView view = nodes.getFirst().monitor().getCluster();
            view.writeEdits(view.readEdits(), Map.of(), null, Set.of());
            ConcurrentRunner.waitUntil(() -> replica.runCli("keys", "*:edits").contains(cluster.name));

            failover.run();
            ConcurrentRunner.waitUntil(() -> replica.runCli("client", "list").split("cmd=evalsha", -1).length > 2);
            nodes.forEach(node -> node.override("r", Map.of("rate", "200/h")));
            load.awaitAdmittedExactly(200);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void sentinelFailover_underLoad_reconnectsAndKeepsUsage(boolean useTls) throws IOException {
        String user = DocExamples.readAclUser();
        try (RedisServer master = RedisServer.start(buildConfig(useTls, user));
                RedisServer replica =
                        RedisServer.start(buildConfig(useTls, user, "replicaof 127.0.0.1 " + master.getClientPort()))) {
            ConcurrentRunner.waitUntil(
                    () -> replica.runCli("info", "replication").contains("master_link_status:up"));
            try (RedisServer sentinel = RedisServer.startSentinel(buildConfig(
                            useTls,
                            "sentinel monitor shop 127.0.0.1 " + master.getClientPort() + " 1",
                            "user watcher on >s3cret +@all"));
                    LogCapture lettuceLog = new LogCapture("io.lettuce.core", "")) {
                String uri =
                        "redis%s-sentinel://sluice:s3cret@localhost:%d,localhost:%d?%ssentinel-login=watcher:s3cret#"
                                .formatted(
                                        useTls ? "s" : "",
                                        Ports.findFreePort(),
                                        sentinel.getClientPort(),
                                        useTls ? tls.getCaOption() + "&" : "");
                try (ClusterFixture cluster = new ClusterFixture(uri + "shop", "r.rate=100/h")) {
                    assertThatThrownBy(() -> cluster.startNodeWithoutWaiting("sluice.cluster.uri=" + uri + "shp"))
                            .isInstanceOf(InvalidRulesException.class)
                            .hasMessageContaining("no master with the name");
                    // The old master keeps running, so the nodes can detect the failover only through the sentinel.
                    assertUsageSurvivesFailover(
                            cluster,
                            replica,
                            () -> ConcurrentRunner.waitUntil(() -> sentinel.runCli("sentinel", "failover", "shop")
                                    .equals("OK")));
                }
                assertThat(lettuceLog.getLines())
                        .isNotEmpty()
                        .noneMatch(line -> line.contains("watcher") || line.contains("s3cret"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void redisCluster_seedAndOwnerFail_reconnectsToReplica(boolean useTls) throws IOException {
        try (RedisServer seed = startClusterNode(useTls);
                RedisServer owner = startClusterNode(useTls);
                RedisServer replica = startClusterNode(useTls);
                ClusterFixture cluster = new ClusterFixture(
                        (useTls ? "rediss" : "redis") + "://sluice:s3cret@localhost:" + seed.getClientPort()
                                + (useTls ? "?" + tls.getCaOption() : ""),
                        "r.rate=100/h")) {
            RedisClusters.formCluster(owner, seed, replica);
            assertThat(replica.runCli("cluster", "replicate", owner.runCli("cluster", "myid")))
                    .isEqualTo("OK");

            assertUsageSurvivesFailover(cluster, replica, () -> {
                seed.kill();
                owner.kill();
                assertThat(replica.runCli("cluster", "failover", "takeover")).isEqualTo("OK");
            });
        }
    }

    @Test
    void redisCluster_seedAnnouncesUnreachablePort_usesSeedAddress() {
        try (RedisServer seed = RedisClusters.startNode(
                        "cluster-announce-ip 127.0.0.1", "cluster-announce-port " + Ports.findFreePort());
                ClusterFixture cluster = new ClusterFixture(seed.getUri(), "r.rate=3/h")) {
            RedisClusters.formCluster(seed);
            assertThat(ClusterFixture.countAdmitted(cluster.startNode(), 5)).isEqualTo(3);
        }
    }

    @Test
    void heartbeat_sentinelUnresponsive_continues() {
        try (RedisServer master = RedisServer.start();
                RedisServer sentinel =
                        RedisServer.startSentinel("sentinel monitor shop 127.0.0.1 " + master.getPort() + " 1");
                ClusterFixture cluster =
                        new ClusterFixture("redis-sentinel://" + sentinel.getHostAndPort() + "#shop", "r.rate=100/h")) {
            ClusterView node = cluster.startNode().monitor().getCluster();
            sentinel.suspend();
            AtomicInteger publishCount = new AtomicInteger();
            node.publishMetrics(() -> "" + publishCount.incrementAndGet());

            ConcurrentRunner.waitUntil(() -> publishCount.get() >= 3);
            assertThat(node.getStatus().isAvailable()).isTrue();
        }
    }
}
