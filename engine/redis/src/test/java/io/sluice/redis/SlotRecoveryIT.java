package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.awaitAvailable;
import static io.sluice.redis.ClusterFixture.awaitNodeCount;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Concurrency limits after Redis has lost its record of the calls in flight. */
class SlotRecoveryIT {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    private void awaitSlots(ClusterFixture cluster, int expectedCount) {
        ConcurrentRunner.waitUntil(() ->
                redis.runCli("zcard", cluster.buildRedisKey("rule:r/slots")).equals("" + expectedCount));
    }

    @ParameterizedTest
    @CsvSource({"flush,refuse", "flush,split", "restart,refuse", "restart,split", "suspend,refuse"})
    void slots_whileNodesReconnect_areNotGrantedTwice(String failureMode, String onOutage) throws InterruptedException {
        try (ClusterFixture cluster = new ClusterFixture(
                redis.getUri(), "r.concurrency=2", "r.on-outage=" + onOutage, "sluice.cluster.nodes=2")) {
            cluster.replaceClock("clock.lua", "no-rejoin-timeout.lua");
            List<Sluice> nodes = cluster.startNodes(2);
            awaitNodeCount(nodes);
            Permit inFlightPermit = assertAdmitted(nodes.getFirst());
            assertAdmitted(nodes.getLast());
            try (LoadGenerator load = new LoadGenerator(nodes)) {
                switch (failureMode) {
                    case "flush" -> redis.runCli("flushall");
                    case "restart" -> {
                        redis.kill();
                        redis.restart();
                    }
                    default -> {
                        redis.suspend();
                        Thread.sleep(SlotRegistry.SLOT_TTL_MILLIS + 100);
                        redis.resume();
                    }
                }
                awaitSlots(cluster, 2);
                load.awaitAdmittedExactly(0);
            }
            inFlightPermit.success();
            ConcurrentRunner.waitUntil(() -> countAdmitted(nodes.getLast(), 1) == 1);
        }
    }

    /** A script sees this state if Redis pauses while it runs: the clock has advanced, but no Redis key has expired. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void slots_expiredBeforeRedisKeys_areNotGrantedTwice(boolean afterHeartbeat) {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=1")) {
            cluster.useManualClock();
            List<Sluice> nodes = cluster.startNodes(2);
            awaitNodeCount(nodes);
            Permit inFlightPermit = assertAdmitted(nodes.getLast());
            try (HeartbeatBlocker firstBlocker = new HeartbeatBlocker(nodes.getFirst());
                    var _ = new HeartbeatBlocker(nodes.getLast())) {
                redis.runCli("set", "test-clock", "" + 1000 * (SlotRegistry.SLOT_TTL_MILLIS + 100));
                if (afterHeartbeat) {
                    firstBlocker.resumeHeartbeats();
                    cluster.awaitMemberWeight(redis, 1);
                }
                assertThat(assertRejected(nodes.getFirst()).reason()).isEqualTo(Reason.OVERLOAD);
            }
            inFlightPermit.success();
            ConcurrentRunner.waitUntil(() -> countAdmitted(nodes.getFirst(), 1) == 1);
        }
    }

    @Test
    void slot_lostBeforeItsGrantArrives_isNotGrantedTwice() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());
                ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=1")) {
            cluster.replaceClock("clock.lua", "no-rejoin-timeout.lua");
            Sluice other = cluster.startNode();
            Sluice node = cluster.startNode("sluice.cluster.uri=" + proxy.getUri());
            awaitNodeCount(List.of(node, other));
            CompletableFuture<Permit> grantedCall;
            CompletableFuture<Permit> deniedCall;
            try (HeartbeatBlocker blocker = new HeartbeatBlocker(node)) {
                proxy.blockResponses();
                grantedCall = node.guard("r").enterAsync();
                awaitSlots(cluster, 1);
                deniedCall = node.guard("r").enterAsync();
                redis.runCli("flushall");
                blocker.resumeHeartbeats();
                cluster.awaitMemberWeight(redis, 2);

                assertThat(assertRejected(other).reason()).isEqualTo(Reason.CONCURRENCY);
            } finally {
                proxy.resumeResponses();
            }

            // The heartbeat has also stored the slot of the denied call, which must not remain until it expires.
            assertThat(deniedCall).failsWithin(Duration.ofMinutes(1));
            grantedCall.join().success();
            var _ = node.monitor().getCluster().readNodes();
            assertThat(redis.runCli("zcard", cluster.buildRedisKey("rule:r/slots")))
                    .isEqualTo("0");
        }
    }

    private static void holdSlots(Sluice node, int slotCount) {
        for (int heldCount = 0; heldCount < slotCount; heldCount += 1000) {
            Stream.generate(() -> node.guard("r").enterAsync())
                    .limit(1000)
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    @Test
    void slots_hundredThousandHeld_areRenewedByBoundedHeartbeats() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=100000")) {
            cluster.useManualClock();
            Sluice node = cluster.startNode();
            try (var _ = new HeartbeatBlocker(node)) {
                holdSlots(node, 100_000);
            }
            redis.runCli("config", "set", "slowlog-log-slower-than", "200");
            redis.runCli("set", "test-clock", "1000000");
            String renewedExpiry = "" + (1000 + SlotRegistry.SLOT_TTL_MILLIS);
            ConcurrentRunner.waitUntil(
                    () -> redis.runCli("zcount", cluster.buildRedisKey("rule:r/slots"), renewedExpiry, "+inf")
                            .equals("100000"));

            assertThat(Pattern.compile("(\\d+) more arguments")
                            .matcher(redis.runCli("slowlog", "get", "128"))
                            .results())
                    .isNotEmpty()
                    .allMatch(match -> Integer.parseInt(match.group(1)) <= 2 * SlotRegistry.MAX_SLOTS_PER_HEARTBEAT);
            assertThat(assertRejected(node).reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(getStatus(node).outageCount()).isZero();
        }
    }

    @Test
    void renewal_repliesBlocked_hasSeveralHeartbeatsInFlight() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());
                ClusterFixture cluster = new ClusterFixture(proxy.getUri(), "r.concurrency=6000")) {
            cluster.useManualClock();
            Sluice node = cluster.startNode();
            try (var _ = new HeartbeatBlocker(node)) {
                holdSlots(node, 6000);
                redis.runCli("set", "test-clock", "1000000");
                proxy.blockResponses();
            }
            String renewedExpiry = "" + (1000 + SlotRegistry.SLOT_TTL_MILLIS);
            IntSupplier renewedCount = () -> Integer.parseInt(
                    redis.runCli("zcount", cluster.buildRedisKey("rule:r/slots"), renewedExpiry, "+inf"));
            try {
                ConcurrentRunner.waitUntil(() -> renewedCount.getAsInt() == 1000);
                proxy.forwardOneResponse();
                ConcurrentRunner.waitUntil(() -> renewedCount.getAsInt() >= 5000);
            } finally {
                proxy.resumeResponses();
            }
        }
    }

    @Test
    void slots_restoredBySeveralHeartbeats_areNotGrantedTwice() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());
                ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=3000")) {
            cluster.useManualClock();
            Sluice other = cluster.startNode();
            Sluice node = cluster.startNode("sluice.cluster.uri=" + proxy.getUri());
            awaitNodeCount(List.of(node, other));
            holdSlots(node, 3000);
            proxy.responseDelay = Duration.ofMillis(200);
            try (LoadGenerator load = new LoadGenerator(List.of(other))) {
                redis.runCli("flushall");
                cluster.awaitMemberWeight(redis, 2);
                awaitSlots(cluster, 3000);
                load.awaitAdmittedExactly(0);
            }
        }
    }

    @Test
    void slots_nodeNeverReconnects_areGrantedAfterTimeout() throws IOException {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=1")) {
            Sluice node = cluster.startNode();
            try (FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort())) {
                assertAdmitted(cluster.startNode("sluice.cluster.uri=" + proxy.getUri()));
                ConcurrentRunner.waitUntil(() -> getStatus(node).nodeCount() == 2);
            }
            redis.runCli("flushall");
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }

    @Test
    void slot_releasedDuringOutage_isFreedBeforeItExpires() {
        try (ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.concurrency=1")) {
            Sluice node = cluster.startNode();
            Permit inFlightPermit = assertAdmitted(node);
            redis.runCli("acl", "setuser", "default", "-eval", "-evalsha");
            ConcurrentRunner.waitUntil(() -> !getStatus(node).isAvailable());
            inFlightPermit.success();
            String slotsKey = cluster.buildRedisKey("rule:r/slots");
            redis.runCli("zadd", slotsKey, "+inf", getStatus(node).nodeId() + ":1");
            redis.runCli("persist", slotsKey);
            assertRejected(node);

            redis.runCli("acl", "setuser", "default", "+@all");
            awaitAvailable(node);
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }
}
