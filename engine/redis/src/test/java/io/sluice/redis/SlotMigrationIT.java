package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Call;
import io.sluice.InvalidRulesException;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Migrates the hash slot of a cluster between two nodes of a Redis Cluster, over TLS and with the documented ACL. */
class SlotMigrationIT {
    @AutoClose
    RedisServer source;

    @AutoClose
    RedisServer target;

    private String uri;
    private String hashSlot;

    @BeforeEach
    void startRedisCluster(@TempDir Path directory) throws IOException {
        TlsFixture tls = TlsFixture.create(directory);
        source = tls.startClusterNode(DocExamples.readAclUser());
        target = tls.startClusterNode(DocExamples.readAclUser());
        RedisClusters.formCluster(source, target);
        uri = "rediss://sluice:s3cret@localhost:" + source.getClientPort() + "?" + tls.getCaOption();
    }

    private void startMigration(ClusterFixture cluster) {
        hashSlot = source.runCli("cluster", "keyslot", cluster.buildRedisKey(""));
        assertThat(target.runCli("cluster", "setslot", hashSlot, "importing", source.runCli("cluster", "myid")))
                .isEqualTo("OK");
        assertThat(source.runCli("cluster", "setslot", hashSlot, "migrating", target.runCli("cluster", "myid")))
                .isEqualTo("OK");
    }

    private void migrateKeys(String pattern, int maxCount) {
        Stream<String> command =
                Stream.of("migrate", "127.0.0.1", "" + target.getClientPort(), "", "0", "30000", "keys");
        Stream<String> keys = source.runCli("keys", pattern).lines().limit(maxCount);
        assertThat(source.runCli(Stream.concat(command, keys).toArray(String[]::new)))
                .isEqualTo("OK");
    }

    private void finishMigration() {
        String targetId = target.runCli("cluster", "myid");
        assertThat(List.of(target, source))
                .allMatch(node -> node.runCli("cluster", "setslot", hashSlot, "node", targetId)
                        .equals("OK"));
    }

    /** Makes one concurrent call for each of {@code keyCount} keys, so that they share script runs. */
    private static long countAdmittedKeys(Sluice node, int keyCount) {
        return IntStream.range(0, keyCount)
                .mapToObj(key -> node.guard("r").enterAsync(Call.of("principal", "user" + key)))
                .toList()
                .stream()
                .filter(call -> call.handle((permit, _) -> permit != null).join())
                .count();
    }

    @ParameterizedTest
    @CsvSource({
        "cluster-preferred-endpoint-type,ip",
        "cluster-preferred-endpoint-type,unknown-endpoint",
        "cluster-announce-hostname,localhost"
    })
    void rate_keysOnBothServers_isExactWithoutOutage(String parameter, String value) {
        List.of(source, target).forEach(server -> server.runCli("config", "set", parameter, value));
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=3/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            assertThat(countAdmittedKeys(node, 100)).isEqualTo(100);
            startMigration(cluster);
            migrateKeys("*:rule:*", 50);
            assertThat(countAdmittedKeys(node, 200)).isEqualTo(200);

            migrateKeys("*", Integer.MAX_VALUE);
            assertThat(countAdmittedKeys(node, 200)).isEqualTo(200);
            finishMigration();
            assertThat(countAdmittedKeys(node, 200)).isEqualTo(100);
            // Calls continue until the node has loaded the new topology, and reaches the target without a redirect.
            ConcurrentRunner.waitUntil(() -> {
                source.runCli("config", "resetstat");
                assertThat(countAdmittedKeys(node, 200)).isZero();
                var _ = node.monitor().getCluster().readEdits();
                return !source.runCli("info", "errorstats").contains("MOVED");
            });
            assertThat(getStatus(node).outageCount()).isZero();
        }
    }

    @Test
    void concurrency_keysMigratedButSlotNotReassigned_isExactWithoutOutage() {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.concurrency=2")) {
            Sluice node = cluster.startNode();
            Permit permit = assertAdmitted(node);
            startMigration(cluster);
            CompletableFuture<Permit> delayedCall = node.guard("r").enterAsync();
            migrateKeys("*", Integer.MAX_VALUE);
            assertThat(delayedCall).succeedsWithin(Duration.ofMinutes(1));
            assertThat(assertRejected(node).reason()).isEqualTo(Reason.CONCURRENCY);

            // A new node needs a heartbeat on the target, although some of its Redis keys do not exist.
            Sluice other = cluster.startNode();
            assertThat(assertRejected(other).reason()).isEqualTo(Reason.CONCURRENCY);
            permit.success();
            finishMigration();
            ConcurrentRunner.waitUntil(() -> other.guard("r").tryEnter() instanceof Permit);
            assertThat(assertRejected(other).reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(getStatus(node).outageCount()).isZero();
        }
    }

    @Test
    void edits_stillOnSource_areReplaced() {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=3/h")) {
            ClusterView view = cluster.startNode().monitor().getCluster();
            assertThat(view.writeEdits(view.readEdits(), Map.of("a", "first"), null, Set.of()))
                    .isTrue();
            startMigration(cluster);
            assertThat(view.writeEdits(view.readEdits(), Map.of("b", "second"), null, Set.of("a")))
                    .isTrue();
            assertThat(view.readEdits().byRule()).containsOnlyKeys("b");
            migrateKeys("*", Integer.MAX_VALUE);
        }
    }

    @Test
    void startup_clusterPermissionMissing_namesIt() {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=3/h")) {
            for (String command : List.of("asking", "cluster|nodes")) {
                source.runCli("acl", "setuser", "sluice", "-" + command);
                assertThatThrownBy(cluster::startNodeWithoutWaiting)
                        .isInstanceOf(InvalidRulesException.class)
                        .hasMessageContainingAll("NOPERM", command)
                        .hasMessageNotContaining("s3cret");
                source.runCli("acl", "setuser", "sluice", "+" + command);
            }
        }
    }
}
