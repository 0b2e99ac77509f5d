package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterWaitQueueIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    /** Waits until Redis has responded to the node's first waiter, which puts it in the wait queue. */
    private static void awaitWaiter(Sluice node) {
        ConcurrentRunner.waitUntil(
                () -> node.monitor().getAllRuleStats().getFirst().waiting() > 0);
    }

    @ParameterizedTest
    @CsvSource({"3,4", "5000,2000"})
    void leakyBucket_twoNodes_shareOneSchedule(int rate, int calls) {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=" + rate + "/s", "r.algorithm=leaky-bucket", "r.max-wait=forever")) {
            List<Sluice> nodes = cluster.startNodes(2);
            List<Long> admissionNanos = new CopyOnWriteArrayList<>();
            long startNanos = System.nanoTime();
            IntStream.range(0, calls)
                    .mapToObj(i -> nodes.get(i % 2)
                            .guard("r")
                            .enterAsync()
                            .thenRun(() -> admissionNanos.add(System.nanoTime())))
                    .toList()
                    .forEach(CompletableFuture::join);
            List<Long> sortedNanos = admissionNanos.stream().sorted().toList();
            for (int i = 0; i < calls; i++) {
                assertThat(sortedNanos.get(i) - startNanos)
                        .as("call %d", i)
                        .isGreaterThanOrEqualTo(i * 999_000_000L / rate);
            }
        }
    }

    @Test
    void call_delayExceedsMaxWait_isRejectedImmediately() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.algorithm=leaky-bucket", "r.max-wait=90min")) {
            Sluice a = cluster.startNode();
            assertAdmitted(a);
            CompletableFuture<Permit> second = a.guard("r").enterAsync();
            awaitWaiter(a);
            assertThatThrownBy(a.guard("r")::enter)
                    .isInstanceOfSatisfying(
                            RejectedException.class,
                            e -> assertThat(e.rejection().retryAfter()).isGreaterThan(Duration.ofMinutes(110)));
            Sluice b = cluster.startNode();
            ConcurrentRunner.waitUntil(
                    () -> ClusterFixture.assertRejected(b).retryAfter().compareTo(Duration.ofMinutes(110)) > 0);
            assertThat(second).isNotDone();
        }
    }

    @Test
    void waiter_callsOnAnotherNode_isNotOvertaken() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=1", "r.max-wait=forever")) {
            cluster.useManualClock();
            Sluice busyNode = cluster.startNode();
            Sluice waitingNode = cluster.startNode();
            Permit first = assertAdmitted(busyNode);
            CompletableFuture<Permit> waiter = waitingNode.guard("r").enterAsync();
            awaitWaiter(waitingNode);
            REDIS.runCli("incr", "test-clock");
            first.success();
            ConcurrentRunner.waitUntil(() -> {
                assertThat(countAdmitted(busyNode, 1)).isZero();
                return waiter.isDone();
            });
            assertThat(waiter).isCompleted();
        }
    }

    @Test
    void waiters_onOneNode_areAdmittedInFifoOrder() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=1", "r.max-wait=forever")) {
            Sluice node = cluster.startNode();
            Permit first = assertAdmitted(cluster.startNode());
            List<Integer> admissionOrder = new CopyOnWriteArrayList<>();
            List<CompletableFuture<Void>> calls = IntStream.range(0, 20)
                    .mapToObj(i -> node.guard("r").enterAsync().thenAccept(permit -> {
                        admissionOrder.add(i);
                        permit.success();
                    }))
                    .toList();
            first.success();
            calls.forEach(CompletableFuture::join);
            assertThat(admissionOrder).hasSize(20).isSorted();
        }
    }

    @Test
    void waiter_maxWaitElapsed_isRejected() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=1", "r.max-wait=100ms")) {
            assertAdmitted(cluster.startNode());
            Sluice other = cluster.startNode();
            long startNanos = System.nanoTime();
            assertThatThrownBy(other.guard("r")::enter).isInstanceOf(RejectedException.class);
            assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
        }
    }

    @Test
    void enterAsync_cancelledBeforeResponse_consumesNothing() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.concurrency=1")) {
            Sluice node = cluster.startNode();
            REDIS.suspend();
            try {
                assertThat(node.guard("r").enterAsync().cancel(false)).isTrue();
            } finally {
                REDIS.resume();
            }
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }

    @Test
    void continuation_callsGuardAgain_doesNotBlockResponses() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=2/h")) {
            Sluice node = cluster.startNode();
            assertThat(node.guard("r")
                            .enterAsync()
                            .thenApply(_ -> countAdmitted(node, 2))
                            .join())
                    .isOne();
        }
    }
}
