package io.sluice.redis;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.redis.SimulatedCluster.Node;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that wait in a node's backlog of requests to Redis. */
class BackPressureIT {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);
    private static final String SHORT_TIMEOUT = "sluice.cluster.timeout=2s";

    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    private static CompletableFuture<Decision> decideAsync(Guard guard, String user) {
        return guard.enterAsync(createUserCall(user))
                .handle((permit, failure) -> permit != null ? permit : ((RejectedException) failure).rejection());
    }

    private static void assertOverload(Decision decision) {
        Rejection rejection = assertRejection(decision);
        assertThat(rejection.reason()).isEqualTo(Reason.OVERLOAD);
        assertThat(rejection.retryAfter()).isEqualTo(Duration.ofSeconds(1));
    }

    @Test
    void enterAsync_100000CallsAtOnce_areAllDecidedByRedis() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=3/d", "r.per=principal", SHORT_TIMEOUT)) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");

            List<CompletableFuture<Decision>> calls = IntStream.range(0, 100_000)
                    .mapToObj(i -> decideAsync(guard, "user-" + i / 4))
                    .toList();

            List<Decision> decisions =
                    calls.stream().map(CompletableFuture::join).toList();
            assertThat(getStatus(node).outageCount()).isZero();
            assertThat(decisions.stream().filter(Permit.class::isInstance).count())
                    .isEqualTo(75_000);
            assertThat(decisions.stream()
                            .filter(decision ->
                                    decision instanceof Rejection rejection && rejection.reason() == Reason.RATE)
                            .count())
                    .isEqualTo(25_000);
        }
    }

    @Test
    void enterAsync_backlogIsFull_isRejectedAsOverloadUntilThereIsCapacity() {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Node node = cluster.startNode(0, "r.rate=100/d", "r.on-outage=admit");
            node.store().pauseBacklog();
            List<CompletableFuture<Permit>> calls =
                    Stream.generate(node.getGuard()::enterAsync).limit(131_072).toList();

            assertOverload(decideAsync(node.getGuard(), "user").join());
            assertThat(calls.stream().filter(CompletableFuture::isDone).count()).isZero();

            calls.forEach(call -> call.cancel(false));
            node.store().resumeBacklog();
            assertPermit(decideAsync(node.getGuard(), "user").join());
            assertThat(node.countAdmitted("user", 100)).isEqualTo(99);
            assertThat(node.getGuard().stats().waiting()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"refuse", "split", "admit"})
    void blockingCall_backlogOutlastsTimeout_isRejectedAsOverloadAndConsumesNothing(String onOutage) {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Node node = cluster.startNode(0, "r.rate=1/d", "r.on-outage=" + onOutage, SHORT_TIMEOUT);
            node.store().pauseBacklog();
            CompletableFuture<Decision> asyncCall = decideAsync(node.getGuard(), "user");

            assertOverload(node.tryEnter("user"));

            assertThat(asyncCall).isNotDone();
            assertThat(getStatus(node.sluice()).outageCount()).isZero();
            node.store().resumeBacklog();
            assertPermit(asyncCall.join());
        }
    }

    /** The paused backlog never fails the request, as if the failures of many earlier ones delayed that. */
    @Test
    void blockingCall_outageStartsBehindBacklog_isDecidedByOnOutageAtItsTimeout() {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Node node = cluster.startNode(0, "r.rate=1/d", "r.on-outage=admit", SHORT_TIMEOUT);
            node.store().pauseBacklog();
            FutureTask<Decision> call = new FutureTask<>(() -> node.tryEnter("user"));
            Thread.startVirtualThread(call);
            ConcurrentRunner.waitUntil(() -> node.getGuard().stats().waiting() == 1);

            node.store().setAvailable(false);

            assertThat(call).succeedsWithin(TIMEOUT).isInstanceOf(Permit.class);
        }
    }

    @Test
    void shadowRule_backlogOutlastsTimeout_rejectsNothing() {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Node node = cluster.startNode(0, "r.rate=1/d", "r.mode=shadow", SHORT_TIMEOUT);
            node.store().pauseBacklog();
            assertPermit(node.tryEnter("user"));
        }
    }

    @Test
    void blockingWaiter_backlogOutlastsTimeout_isRejectedAsOverload() {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Node node = cluster.startNode(0, "r.rate=1/h", "r.max-wait=forever", SHORT_TIMEOUT);
            assertPermit(node.tryEnter("user"));
            FutureTask<Decision> waiter = new FutureTask<>(() -> node.getGuard().awaitTurn(createUserCall("user")));
            Thread.startVirtualThread(waiter);
            ConcurrentRunner.waitUntil(
                    () -> node.sluice().monitor().getRuleStats("r").waiting() == 1);

            node.store().pauseBacklog();
            cluster.ticker.advance(Duration.ofHours(1));

            assertThat(waiter).succeedsWithin(TIMEOUT).satisfies(BackPressureIT::assertOverload);
        }
    }

    /** Redis responds to every batch within the timeout, and the whole backlog takes far longer. */
    @Test
    void blockingCall_slowRedisWithLongBacklog_isRejectedAsOverloadWithoutAnOutage() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(REDIS.getPort());
                ClusterFixture cluster = new ClusterFixture(
                        proxy.getUri(), "r.rate=1/d", "r.per=principal", "sluice.cluster.timeout=3s")) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");
            proxy.responseDelay = Duration.ofMillis(300);
            List<CompletableFuture<Decision>> calls = IntStream.range(0, 20_000)
                    .mapToObj(i -> decideAsync(guard, "user-" + i))
                    .toList();

            assertOverload(guard.tryEnter(createUserCall("blocking")));

            proxy.responseDelay = Duration.ZERO;
            calls.forEach(call -> assertPermit(call.join()));
            assertPermit(decideAsync(guard, "blocking").join());
            assertThat(getStatus(node).outageCount()).isZero();
        }
    }
}
