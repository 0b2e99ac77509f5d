package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.awaitAvailable;
import static io.sluice.redis.ClusterFixture.awaitNodeCount;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.Sluice;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutageIT {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    private static void awaitRateRejection(Sluice node) {
        ConcurrentRunner.waitUntil(
                () -> node.guard("r").tryEnter() instanceof Rejection rejection && rejection.reason() == Reason.RATE);
    }

    /** A reload binds the rules to the store's status before it returns. */
    private static void awaitRemoteEnforcement(ClusterFixture cluster, Sluice node) {
        awaitAvailable(node);
        node.load(cluster.parseRules());
    }

    @ParameterizedTest
    @CsvSource({"split,25", "refuse,0", "admit,500"})
    void startup_redisUnavailable_appliesOutagePolicyUntilConnected(String onOutage, int expectedAdmitted) {
        redis.kill();
        try (ClusterFixture cluster = new ClusterFixture(
                        redis.getUri(), "r.rate=100/h", "r.on-outage=" + onOutage, "sluice.cluster.nodes=4");
                LogCapture log = new LogCapture(cluster.name)) {
            Sluice node = cluster.startNodeWithoutWaiting();
            assertThat(countAdmitted(node, 500)).isEqualTo(expectedAdmitted);
            assertThat(getStatus(node).failureMessage()).contains("refused");

            redis.restart();
            awaitRemoteEnforcement(cluster, node);
            assertThat(countAdmitted(node, 500)).isEqualTo(Math.max(0, 100 - expectedAdmitted));
            assertThat(getStatus(node).outageCount()).isOne();
            assertThat(log.getLines()).first().asString().contains("WARNING", "Redis is unavailable");
            assertThat(log.getLines()).last().asString().contains("Redis is available again");
        }
    }

    @Test
    void splitPolicy_redisRestartsEmpty_admitsOneShareEachAndChargesIt() {
        try (ClusterFixture cluster =
                new ClusterFixture(redis.getUri(), "r.rate=100/d", "r.on-outage=split", "sluice.cluster.nodes=2")) {
            cluster.useManualClock();
            List<Sluice> nodes = cluster.startNodes(2);
            awaitNodeCount(nodes);
            redis.kill();
            nodes.forEach(node -> assertThat(countAdmitted(node, 30)).isEqualTo(30));
            redis.restart();
            for (Sluice node : nodes) {
                awaitRemoteEnforcement(cluster, node);
                assertAdmitted(node);
            }

            assertThat(countAdmitted(nodes.getFirst(), 100)).isEqualTo(38);
            assertRejected(nodes.getLast());
            redis.kill();
            ConcurrentRunner.waitUntil(
                    () -> nodes.stream().noneMatch(node -> getStatus(node).isAvailable()));
            for (Sluice node : nodes) {
                node.load(cluster.parseRules());
                assertThat(assertRejected(node).reason()).isEqualTo(Reason.RATE);
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"split", "admit"})
    void redis_suspended_firstCallerGetsOutagePolicyAndKnownBanHolds(String onOutage) {
        try (ClusterFixture cluster = new ClusterFixture(
                redis.getUri(),
                "r.rate=50/d",
                "r.ban=2d",
                "r.per=principal",
                "r.on-outage=" + onOutage,
                "sluice.cluster.nodes=1",
                "sluice.cluster.timeout=3s")) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");
            assertThat(Calls.countAdmitted(guard, Calls.createUserCall("banned"), 51))
                    .isEqualTo(50);

            redis.suspend();
            assertThat(Calls.countAdmitted(guard, Calls.createUserCall("new"), 20))
                    .isEqualTo(20);
            assertThat(Calls.assertRejection(guard.tryEnter(Calls.createUserCall("banned")))
                            .retryAfter())
                    .isGreaterThan(Duration.ofDays(1));
            redis.resume();
            awaitRemoteEnforcement(cluster, node);

            // Redis may also have counted the request that timed out.
            assertThat(Calls.countAdmitted(guard, Calls.createUserCall("new"), 50))
                    .isBetween(29, 30);
        }
    }

    @Test
    void flush_ofScriptsThenData_resetsUsageOnlyForData() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h")) {
            List<Sluice> nodes = cluster.startNodes(2);
            assertThat(countAdmitted(nodes.getFirst(), 40)).isEqualTo(40);
            redis.runCli("script", "flush");
            try (LoadGenerator load = new LoadGenerator(nodes)) {
                load.awaitAdmittedExactly(60);
                redis.runCli("flushall");
                load.awaitAdmittedExactly(160);
            }
            assertThat(nodes).allMatch(node -> getStatus(node).outageCount() == 0);
        }
    }

    @Test
    void redis_suspended_delaysOnlyFirstCallersAndKeepsUsage() {
        try (ClusterFixture cluster =
                new ClusterFixture(redis.getUri(), "r.rate=100/h", "r.per=principal", "sluice.cluster.timeout=1s")) {
            Sluice node = cluster.startNode();
            ConcurrentRunner.waitUntil(
                    () -> countAdmitted(node, 1) == 1 && node.guard("r").stats().admitted() == 50);
            redis.suspend();
            ConcurrentRunner.runThreads(
                    8, _ -> assertThat(assertRejected(node).reason()).isEqualTo(Reason.OVERLOAD));
            assertThat(getStatus(node).failureMessage()).contains("timed out");
            assertThat(node.guard("r").enterAsync()).isCompletedExceptionally();

            redis.resume();
            awaitRateRejection(node);
            // Redis may have counted the eight calls that timed out.
            assertThat(node.guard("r").stats().admitted()).isBetween(80L, 100L);
        }
    }

    @Test
    void redis_slowerThanTimeout_isUnavailableUntilItRecovers() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());
                ClusterFixture cluster =
                        new ClusterFixture(proxy.getUri(), "r.rate=100/h", "sluice.cluster.timeout=250ms")) {
            Sluice node = cluster.startNode();
            proxy.responseDelay = Duration.ofSeconds(30);
            assertThat(assertRejected(node).reason()).isEqualTo(Reason.OVERLOAD);
            assertThat(node.guard("r").enterAsync()).isCompletedExceptionally();
            proxy.responseDelay = Duration.ZERO;
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }

    @Test
    void redis_outOfMemory_isUnavailableUntilMemoryIsFree() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h")) {
            Sluice node = cluster.startNode();
            redis.runCli("config", "set", "maxmemory", "1");
            assertThat(assertRejected(node).reason()).isEqualTo(Reason.OVERLOAD);
            assertThat(getStatus(node).failureMessage()).contains("OOM");
            redis.runCli("config", "set", "maxmemory", "0");
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }

    @Test
    void slots_redisRestartsEmpty_areRestored() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=2", "r.on-outage=admit")) {
            Sluice node = cluster.startNode();
            Permit inFlightPermit = assertAdmitted(node);
            redis.kill();
            assertAdmitted(node);
            redis.restart();
            awaitAvailable(node);

            Sluice other = cluster.startNode();
            assertThat(assertRejected(other).reason()).isEqualTo(Reason.CONCURRENCY);
            inFlightPermit.success();
            ConcurrentRunner.waitUntil(() -> other.guard("r").tryEnter() instanceof Permit);
            assertRejected(other);
        }
    }

    @Test
    void waiter_outageStarts_isDecidedByOutagePolicy() {
        try (ClusterFixture cluster =
                new ClusterFixture(redis.getUri(), "r.rate=1/h", "r.max-wait=forever", "r.on-outage=admit")) {
            Sluice node = cluster.startNode();
            assertAdmitted(node);
            CompletableFuture<Permit> waiter = node.guard("r").enterAsync();
            redis.kill();
            assertThat(waiter).succeedsWithin(Duration.ofMinutes(1));
        }
    }

    @Test
    void call_redisKeyHasWrongType_isRejectedWithoutHanging() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=100/h")) {
            Sluice node = cluster.startNode();
            redis.runCli("lpush", cluster.buildRedisKey("rule:r"), "x");
            assertRejected(node);
            assertThat(getStatus(node).outageCount()).isPositive();
        }
    }

    @ParameterizedTest
    @CsvSource({"running", "suspended", "killed"})
    void close_anyRedisState_stopsAllThreadsAndStillDecidesCalls(String redisState) throws InterruptedException {
        ThreadGroup threadGroup = new ThreadGroup("node");
        AtomicReference<Sluice> node = new AtomicReference<>();
        try (ClusterFixture cluster =
                new ClusterFixture(redis.getUri(), "r.rate=5000/s", "r.on-outage=admit", "sluice.cluster.timeout=1s")) {
            Thread.ofPlatform()
                    .group(threadGroup)
                    .start(() -> {
                        node.set(cluster.startNode());
                        countAdmitted(node.get(), 100);
                    })
                    .join();
            assertThat(threadGroup.activeCount()).isPositive();
            switch (redisState) {
                case "suspended" -> redis.suspend();
                case "killed" -> redis.kill();
                default -> {}
            }
        }
        assertThat(threadGroup.activeCount()).isZero();
        assertThat(countAdmitted(node.get(), 10)).isEqualTo(10);
    }

    @Test
    void slot_clusterConfigReloaded_isHeldUntilCallEnds() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=1")) {
            Sluice node = cluster.startNode();
            Permit inFlightPermit = assertAdmitted(node);
            node.load(cluster.parseRules("sluice.cluster.timeout=40s"));
            redis.runCli("flushall");
            ConcurrentRunner.waitUntil(() -> !redis.runCli("keys", "*:rule:r*").isEmpty());

            inFlightPermit.success();
            Sluice other = cluster.startNode();
            ConcurrentRunner.waitUntil(() -> countAdmitted(other, 1) == 1);
        }
    }

    @Test
    void retryAfterNoScript_slowRedis_keepsOriginalDeadline() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort())) {
            ConnectionManager connectionManager =
                    new ConnectionManager(RedisUri.parse(proxy.getUri()), Duration.ofSeconds(8), "probe");
            try {
                connectionManager.ensureConnected(_ -> {});
                LuaScript.Invocation invocation = LuaScript.of("return {}").bind(List.of(), List.of());
                assertThat(connectionManager.sendAndWait(invocation)).isEmpty();
                redis.runCli("script", "flush");
                proxy.responseDelay = Duration.ofSeconds(6);

                assertThatThrownBy(() -> connectionManager.sendAndWait(invocation))
                        .hasMessageContaining("timed out");
            } finally {
                connectionManager.close();
            }
        }
    }
}
