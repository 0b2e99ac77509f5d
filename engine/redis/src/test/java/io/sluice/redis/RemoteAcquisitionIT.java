package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Quota;
import io.sluice.Reason;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Sluice;
import io.sluice.Ticker;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The round trip of a cluster call that does not wait: its locks, its races and the refund of an unused grant. */
class RemoteAcquisitionIT {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Call USER_CALL = Calls.createUserCall("user");
    private static final String LOCK_HOLDER_THREAD = "scheduler-lock-holder";

    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    @Test
    void clusterCall_schedulerLockHeldByAnotherThread_isDecided() throws InterruptedException {
        CompletableFuture<Void> lockHeld = new CompletableFuture<>();
        CompletableFuture<Void> lockRelease = new CompletableFuture<>();
        // Cancelling a waiter reads the clock under the scheduler lock.
        Ticker blockingTicker = () -> {
            if (Thread.currentThread().getName().equals(LOCK_HOLDER_THREAD)) {
                lockHeld.complete(null);
                lockRelease.join();
            }
            return System.nanoTime();
        };
        try (ClusterFixture cluster = new ClusterFixture(
                        REDIS.getUri(), "r.rate=2/h", "local.concurrency=1", "local.max-wait=forever");
                Sluice node = Sluice.builder()
                        .rules(cluster.parseRules())
                        .ticker(blockingTicker)
                        .build()) {
            ClusterFixture.awaitAvailable(node);
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
            node.guard("local").enter();
            CompletableFuture<Permit> waiter = node.guard("local").enterAsync();
            Thread lockHolder = Thread.ofPlatform().name(LOCK_HOLDER_THREAD).start(() -> waiter.cancel(false));
            try {
                assertThat(lockHeld).succeedsWithin(TIMEOUT);

                assertThat(CompletableFuture.supplyAsync(() -> countAdmitted(node, 3)))
                        .succeedsWithin(TIMEOUT)
                        .isEqualTo(1);
            } finally {
                lockRelease.complete(null);
                lockHolder.join();
            }
        }
    }

    @Test
    void grant_localLimitFillsDuringRoundTrip_isRefunded() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=2/h", "local.resource=r", "local.concurrency=1")) {
            Sluice node = cluster.startNode();
            CompletableFuture<Permit> first;
            CompletableFuture<Permit> second;
            REDIS.suspend();
            try {
                first = node.guard("r").enterAsync();
                second = node.guard("r").enterAsync();
            } finally {
                REDIS.resume();
            }

            assertThat(second).failsWithin(TIMEOUT);
            first.join().success();
            assertThat(countAdmitted(node, 3)).isOne();
        }
    }

    @Test
    void grant_reloadRejectsCallDuringRoundTrip_isRefunded() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=1/h")) {
            Sluice node = cluster.startNode();
            CompletableFuture<Permit> call;
            REDIS.suspend();
            try {
                call = node.guard("r").enterAsync();
                node.load(cluster.parseRules("local.resource=r", "local.deny=resource is r"));
            } finally {
                REDIS.resume();
            }

            assertThat(call).failsWithin(TIMEOUT);
            node.load(cluster.parseRules());
            assertAdmitted(node);
        }
    }

    @Test
    void clusterCall_interruptedDuringRoundTrip_isRejectedAsOverloadAndRefunded() throws IOException {
        try (FaultInjectingProxy proxy = new FaultInjectingProxy(REDIS.getPort());
                ClusterFixture cluster = new ClusterFixture(proxy.getUri(), "r.rate=1/h", "r.concurrency=1")) {
            Sluice node = cluster.startNode();
            FutureTask<Boolean> call = new FutureTask<>(() -> {
                assertThat(assertRejected(node).reason()).isEqualTo(Reason.OVERLOAD);
                return Thread.interrupted();
            });
            proxy.blockResponses();
            try {
                Thread caller = Thread.ofPlatform().start(call);
                ConcurrentRunner.waitUntil(() -> caller.getState() == Thread.State.TIMED_WAITING
                        && REDIS.runCli("exists", cluster.buildRedisKey("rule:r"))
                                .equals("1"));
                caller.interrupt();
                assertThat(call).as("interrupt status").succeedsWithin(TIMEOUT).isEqualTo(true);
            } finally {
                proxy.resumeResponses();
            }

            assertThat(node.guard("r").stats().refused()).isOne();
            ConcurrentRunner.waitUntil(() -> countAdmitted(node, 1) == 1);
        }
    }

    @Test
    void clusterCall_interruptStatusAlreadySet_isDecidedByRedisAndDoesNotQueue() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=100/d", "r.max-wait=forever")) {
            Sluice node = cluster.startNode();
            Thread.currentThread().interrupt();
            try {
                assertThat(countAdmitted(node, 101)).isEqualTo(100);
                assertThat(Calls.assertRejection(node.guard("r").awaitTurn(Call.EMPTY))
                                .reason())
                        .isEqualTo(Reason.RATE);
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
        }
    }

    @Test
    void clusterCall_queueFillsDuringRoundTrip_isRejected() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=1/h", "r.per=principal", "r.max-wait=forever", "r.max-waiting=1")) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");
            guard.enter(USER_CALL).success();

            CompletableFuture<Permit> slowCall = guard.enterAsync(createSlowCall(() -> {
                var _ = guard.enterAsync(USER_CALL);
                ConcurrentRunner.waitUntil(
                        () -> node.monitor().getRuleStats("r").waiting() == 1);
            }));

            assertThat(slowCall).failsWithin(TIMEOUT).withThrowableThat().withCauseInstanceOf(RejectedException.class);
            assertThat(guard.stats().waiting()).isOne();
        }
    }

    @Test
    void olderResponse_committedLast_admitsItsCallAndKeepsTheNewerResponse() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=3/h", "r.per=principal", "r.ban=2h", "r.response.quota-headers=true")) {
            Guard guard = cluster.startNode().guard("r");

            Decision decision = guard.tryEnter(createSlowCall(() -> Calls.countAdmitted(guard, USER_CALL, 3)));

            assertThat(decision).isInstanceOf(Permit.class);
            assertThat(guard.stats().admitted()).isEqualTo(3);
            Quota quota = guard.getQuotas(USER_CALL).getFirst();
            assertThat(quota.remaining()).isZero();
            assertThat(quota.reset()).as("remaining ban").isGreaterThan(Duration.ofMinutes(110));
        }
    }

    @Test
    void grant_attributeThrowsErrorAfterRequest_releasesItsSlot() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.concurrency=1", "r.per=principal")) {
            Guard guard = cluster.startNode().guard("r");
            Call failingCall = createSlowCall(() -> {
                throw new LinkageError("attribute failure");
            });

            assertThatThrownBy(() -> guard.tryEnter(failingCall)).isInstanceOf(LinkageError.class);

            ConcurrentRunner.waitUntil(() -> Calls.countAdmitted(guard, USER_CALL, 1) == 1);
        }
    }

    @Test
    void close_whileRedisHangs_rejectsCallsInTheirRoundTripAtOnce() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=9/h", "r.per=principal")) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");
            CompletableFuture<Void> requestSent = new CompletableFuture<>();
            CompletableFuture<Void> closed;
            REDIS.suspend();
            try {
                CompletableFuture<Permit> asyncCall = guard.enterAsync(USER_CALL);
                CompletableFuture<Decision> blockingCall = CompletableFuture.supplyAsync(
                        () -> guard.tryEnter(createSlowCall(() -> requestSent.complete(null))),
                        Thread::startVirtualThread);
                assertThat(requestSent).succeedsWithin(TIMEOUT);

                closed = CompletableFuture.runAsync(node::close, Thread::startVirtualThread);

                // The fixture's sluice.cluster.timeout is 30 s.
                assertThat(blockingCall)
                        .succeedsWithin(Duration.ofSeconds(10))
                        .isInstanceOfSatisfying(
                                Rejection.class,
                                rejection -> assertThat(rejection.reason()).isEqualTo(Reason.OVERLOAD));
                assertThatThrownBy(() -> asyncCall.get(10, TimeUnit.SECONDS))
                        .hasCauseInstanceOf(RejectedException.class);
            } finally {
                REDIS.resume();
            }
            closed.join();
        }
    }

    @Test
    void laterCall_sendsFirstAndCommitsLast_isAdmittedBeforeTheWaiter() throws IllegalAccessException {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(),
                "r.concurrency=1",
                "r.max-wait=forever",
                "r.max-waiting=1",
                "local.resource=r",
                "local.rate=1000/s",
                "local.per=principal")) {
            Sluice node = cluster.startNode();
            Guard guard = node.guard("r");
            guard.enter(USER_CALL).success();
            Object sendMonitor = findSendMonitor(guard);
            FutureTask<Decision> earlierCall = new FutureTask<>(() -> guard.awaitTurn(USER_CALL));
            CompletableFuture<Void> earlierCallQueued = CompletableFuture.runAsync(
                    () -> ConcurrentRunner.waitUntil(
                            () -> node.monitor().getRuleStats("r").waiting() == 1),
                    Thread::startVirtualThread);

            Decision laterDecision;
            synchronized (sendMonitor) {
                Thread earlierThread = Thread.ofPlatform().start(earlierCall);
                ConcurrentRunner.waitUntil(() -> earlierThread.getState() == Thread.State.BLOCKED);
                laterDecision =
                        guard.awaitTurn(createSlowCall(() -> releaseMonitorUntilDone(sendMonitor, earlierCallQueued)));
            }

            assertThat(earlierCallQueued).isCompleted();
            Calls.assertPermit(laterDecision).success();
            assertThat(earlierCall).succeedsWithin(TIMEOUT).isInstanceOf(Permit.class);
        }
    }

    @Test
    void olderResponse_committedLast_determinesTheRejectionOfItsCall() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=5/h", "r.cost=header:n", "local.resource=r", "local.concurrency=1")) {
            Guard guard = cluster.startNode().guard("r");
            Permit permit = guard.enter(_ -> "3");
            AtomicInteger readCount = new AtomicInteger();

            Rejection rejection = Calls.assertRejection(guard.tryEnter(_ -> {
                if (readCount.incrementAndGet() == 2) {
                    Calls.assertRejection(guard.tryEnter(_ -> "1"));
                }
                return "4";
            }));

            assertThat(guard.stats().refused()).isEqualTo(2);
            assertThat(rejection.reason()).isEqualTo(Reason.RATE);
            assertThat(rejection.retryAfter()).isGreaterThan(Duration.ofMinutes(50));
            permit.success();
        }
    }

    @Test
    void cachedConcurrencyRejection_laterCallExceedsTheRate_isNotReused() {
        try (SimulatedCluster cluster = new SimulatedCluster(REDIS, 1)) {
            Guard guard = cluster.startNode(0, "r.rate=5/h", "r.concurrency=1", "r.cost=header:n")
                    .getGuard();
            guard.enter(_ -> "3");

            assertThat(Calls.assertRejection(guard.tryEnter(_ -> "2")).reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(Calls.assertRejection(guard.tryEnter(_ -> "4")).reason()).isEqualTo(Reason.RATE);
        }
    }

    @Test
    void stats_callInRoundTrip_countsAsWaitingUntilItsDecision() {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=5/h")) {
            Guard guard = cluster.startNode().guard("r");
            CompletableFuture<Permit> call;
            REDIS.suspend();
            try {
                call = guard.enterAsync();
                assertThat(guard.stats().waiting()).isOne();
            } finally {
                REDIS.resume();
            }

            assertThat(call).succeedsWithin(TIMEOUT);
            assertThat(guard.stats().waiting()).isZero();
        }
    }

    @Test
    void blockingCall_deniedBeforeLaterCall_entersTheQueueFirst() {
        try (ClusterFixture cluster =
                new ClusterFixture(REDIS.getUri(), "r.rate=1/h", "r.max-wait=forever", "r.max-waiting=1")) {
            assertAdmitted(cluster.startNode()).success();
            Guard guard = cluster.startNode().guard("r");
            FutureTask<Decision> blockingCall = new FutureTask<>(() -> guard.awaitTurn(Call.EMPTY));
            Thread blockingThread = Thread.ofPlatform().unstarted(blockingCall);
            CompletableFuture<Permit> laterCall;
            REDIS.suspend();
            try {
                blockingThread.start();
                ConcurrentRunner.waitUntil(
                        () -> guard.stats().waiting() == 1 && blockingThread.getState() == Thread.State.TIMED_WAITING);
                laterCall = guard.enterAsync();
            } finally {
                REDIS.resume();
            }

            assertThat(laterCall).failsWithin(TIMEOUT).withThrowableThat().withCauseInstanceOf(RejectedException.class);
            assertThat(blockingCall).isNotDone();
            assertThat(guard.stats().waiting()).isOne();
            blockingThread.interrupt();
            assertThat(blockingCall).succeedsWithin(TIMEOUT).isInstanceOf(Rejection.class);
            assertThat(guard.stats().waiting()).isZero();
        }
    }

    /** Returns the {@code ClusterLimit} of {@code guard}. No public hook runs between a call's evaluation and its send. */
    private static Object findSendMonitor(Guard guard) throws IllegalAccessException {
        Set<Object> visited = Collections.newSetFromMap(new IdentityHashMap<>());
        Queue<Object> worklist = new ArrayDeque<>(List.of(guard));
        for (Object object = worklist.poll(); object != null; object = worklist.poll()) {
            if (object.getClass().getSimpleName().equals("ClusterLimit")) {
                return object;
            }
            if (visited.add(object)) {
                addReferences(object, worklist);
            }
        }
        throw new AssertionError("No ClusterLimit is reachable from the guard");
    }

    private static void addReferences(Object object, Queue<Object> worklist) throws IllegalAccessException {
        if (object instanceof Object[] elements) {
            Arrays.stream(elements).filter(Objects::nonNull).forEach(worklist::add);
        }
        for (Class<?> type = object.getClass(); type.getName().startsWith("io.sluice"); type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                if (!Modifier.isStatic(field.getModifiers())
                        && field.trySetAccessible()
                        && field.get(object) instanceof Object value) {
                    worklist.add(value);
                }
            }
        }
    }

    /** The current thread owns {@code monitor}. */
    private static void releaseMonitorUntilDone(Object monitor, CompletableFuture<?> future) {
        try {
            while (!future.isDone()) {
                monitor.wait(10);
            }
        } catch (InterruptedException e) {
            throw new AssertionError("Interrupted while waiting on the send monitor", e);
        }
    }

    /** Returns a call that runs {@code action} in its second attribute read, between its request and its commit. */
    private static Call createSlowCall(Runnable action) {
        AtomicInteger readCount = new AtomicInteger();
        return attribute -> {
            if (readCount.incrementAndGet() == 2) {
                action.run();
            }
            return USER_CALL.value(attribute);
        };
    }
}
