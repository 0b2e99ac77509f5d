package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.countAdmitted;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.Ports;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A Redis that responds but cannot write. */
class WriteFailureIT {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    private final AtomicInteger keyCounter = new AtomicInteger();

    private void callWithNewKey(Sluice node) {
        var _ = node.guard("r").tryEnter(Call.of("principal", "user" + keyCounter.incrementAndGet()));
    }

    /** Keeps calling while the node makes several attempts to reconnect, and expects all of them to fail. */
    private void assertSingleOutage(Sluice node, String expectedError) {
        ConcurrentRunner.waitUntil(() -> {
            callWithNewKey(node);
            return !getStatus(node).isAvailable();
        });
        redis.runCli("config", "resetstat");
        ConcurrentRunner.waitUntil(() -> {
            callWithNewKey(node);
            assertThat(getStatus(node).failureMessage()).contains(expectedError);
            return redis.runCli("info", "errorstats").matches("(?s).*" + expectedError + ":count=([6-9]|\\d\\d).*");
        });
        assertThat(getStatus(node).outageCount()).isOne();
    }

    private static void assertRecovers(Sluice node) {
        ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        assertThat(getStatus(node).outageCount()).isOne();
    }

    @ParameterizedTest
    @CsvSource({"maxmemory,OOM", "min-replicas-to-write,NOREPLICAS"})
    void redis_configRejectsWrites_isOneOutage(String parameter, String expectedError) {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            redis.runCli("config", "set", parameter, "1");
            assertSingleOutage(node, expectedError);
            redis.runCli("config", "set", parameter, "0");
            assertRecovers(node);
        }
    }

    /** At this limit, the buffers of a closed connection make the difference between full and not full. */
    @Test
    void redis_filledUpToMaxmemory_isOneOutage() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=1/d", "r.per=principal")) {
            Sluice node = cluster.startNode();
            callWithNewKey(node);
            String usedMemory = redis.runCli("info", "memory").replaceAll("(?s).*\\bused_memory:(\\d+).*", "$1");
            redis.runCli("config", "set", "maxmemory", "" + (Long.parseLong(usedMemory) + 200_000));
            assertSingleOutage(node, "OOM");
            redis.runCli("config", "set", "maxmemory", "0");
            assertRecovers(node);
        }
    }

    @Test
    void recovery_afterMaxmemory_transfersNoPadding() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());
                ClusterFixture cluster = new ClusterFixture(proxy.getUri(), "r.rate=100/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            redis.runCli("config", "set", "maxmemory", "1");
            assertSingleOutage(node, "OOM");
            redis.runCli("config", "set", "maxmemory", "0");
            assertRecovers(node);

            assertThat(proxy.getRequestByteCount()).isLessThan(400_000);
            assertThat(redis.runCli("keys", "*probe*")).isEmpty();
        }
    }

    @Test
    void redis_demotedToReplica_isOneOutage() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            redis.runCli("replicaof", "127.0.0.1", "" + Ports.findFreePort());
            assertSingleOutage(node, "READONLY");
            redis.runCli("replicaof", "no", "one");
            assertRecovers(node);
        }
    }

    @Test
    void redis_snapshotFails_isOneOutage() throws IOException {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            Path obstacle = Files.createDirectory(Path.of(redis.getConfigValue("dir"), "dump.rdb"));
            redis.runCli("config", "set", "save", "3600 1");
            redis.runCli("bgsave");
            assertSingleOutage(node, "MISCONF");
            Files.delete(obstacle);
            redis.runCli("bgsave");
            assertRecovers(node);
        }
    }

    @Test
    void startup_firstHostIsReplica_usesSecondHost() {
        try (RedisServer replica = RedisServer.start("replicaof 127.0.0.1 " + redis.getPort());
                ClusterFixture cluster =
                        new ClusterFixture(replica.getUri() + "," + redis.getHostAndPort(), "r.rate=3/h")) {
            Sluice node = cluster.startNode();
            assertThat(countAdmitted(node, 5)).isEqualTo(3);
            assertThat(getStatus(node).outageCount()).isZero();
        }
    }
}
