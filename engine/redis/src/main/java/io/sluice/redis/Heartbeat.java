package io.sluice.redis;

import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.NodeShare;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Periodically renews this node's membership and slots, and reads the cluster's state. Its thread also opens and
 * closes the connection. So no caller waits for one, and Netty leaves no thread-local value on a thread of the
 * application server, where it would retain the class loader.
 */
final class Heartbeat {
    private static final int INTERVAL_MILLIS = 500;
    private static final int RETRY_INTERVAL_MILLIS = 250;

    /** With one heartbeat for each round trip, a distant Redis would expire many slots before their renewal. */
    private static final int MAX_PIPELINED_HEARTBEATS = 4;

    /** The other nodes see the expiry with their next heartbeat, so they detect a failed node within three seconds. */
    static final int MEMBER_TTL_MILLIS = 2000;

    /** The shares must expire before the slots of any live node, even one whose last heartbeat was not the latest. */
    static final int SHARES_TTL_MILLIS = SlotRegistry.SLOT_TTL_MILLIS - 2 * INTERVAL_MILLIS;

    private final LuaScript script;
    private final ConnectionManager connectionManager;
    private final MembershipState membership;
    private final SlotRegistry slotRegistry;
    private final SharedEdits sharedEdits;
    private final List<String> keys;
    private final String member;
    private final Semaphore wakeUpSignal = new Semaphore(0);
    private final CompletableFuture<Void> started = new CompletableFuture<>();
    private final Thread thread = Thread.ofPlatform()
            .name("sluice-redis-heartbeat")
            .daemon()
            .inheritInheritableThreadLocals(false)
            .unstarted(this::runLoop);
    private volatile boolean closed;
    private long heartbeatCount;

    volatile Supplier<String> metricsSupplier = () -> "";

    /** The reply of {@code heartbeat.lua}. */
    private record Reply(
            Instant redisTime,
            boolean memberAdded,
            int nodeCount,
            long precedingWeight,
            long totalWeight,
            String editsVersion,
            long lastResetMicros) {
        static Reply decode(List<?> values) {
            return new Reply(
                    Instant.ofEpochMilli(Replies.asLong(values.get(0))),
                    Replies.asLong(values.get(1)) == 1,
                    (int) Replies.asLong(values.get(2)),
                    Replies.asLong(values.get(3)),
                    Replies.asLong(values.get(4)),
                    Replies.asString(values.get(5)),
                    Replies.asLong(values.get(6)));
        }
    }

    Heartbeat(
            String clockSource,
            RedisKeys redisKeys,
            ConnectionManager connectionManager,
            MembershipState membership,
            SlotRegistry slotRegistry,
            SharedEdits sharedEdits) {
        this.script = LuaScript.of(clockSource + LuaScript.readSource("membership.lua", "heartbeat.lua"));
        this.connectionManager = connectionManager;
        this.membership = membership;
        this.slotRegistry = slotRegistry;
        this.sharedEdits = sharedEdits;
        this.keys = List.of(
                redisKeys.getNodesKey(),
                redisKeys.getSharesKey(),
                redisKeys.getMetricsKey(),
                redisKeys.getEditsKey(),
                redisKeys.getLastResetKey(),
                redisKeys.getExpectedWeightKey(),
                redisKeys.getUpgradedNodesKey());
        this.member = membership.getWeight() + " " + membership.getStatus().nodeId();
    }

    /**
     * Starts the heartbeat thread, and waits for the outcome of its first heartbeat.
     *
     * @throws ClusterStoreException if the first heartbeat fails permanently, so that the engine does not start
     */
    void start() {
        slotRegistry.attachConnection(connectionManager);
        thread.start();
        try {
            started.join();
        } catch (CompletionException e) {
            close();
            throw new ClusterStoreException("cannot use Redis: " + connectionManager.describeFailure(e));
        }
    }

    void close() {
        closed = true;
        membership.markClosed();
        wakeUpSignal.release();
        ClientRuntime.joinThread(thread);
    }

    private void runLoop() {
        try {
            long startNanos;
            do {
                startNanos = System.nanoTime();
                try {
                    runHeartbeat();
                } catch (RuntimeException e) {
                    if (!started.isDone() && RedisFailures.isPermanent(e)) {
                        throw e;
                    }
                    // A slot migration delays the heartbeat, while calls with fewer Redis keys still succeed.
                    if (!membership.getStatus().isAvailable() || !RedisFailures.isSlotMigrating(e.getCause())) {
                        membership.markUnavailable(connectionManager.describeFailure(e));
                    }
                }
                started.complete(null);
            } while (awaitNextHeartbeat(startNanos));
            // A TTL of 0 removes the member. Waiting for the reply also ensures that all earlier requests have run.
            slotRegistry.releaseOrphanedSlots();
            connectionManager.send(bindScript(0, "", SlotRegistry.Report.EMPTY)).join();
        } catch (RuntimeException | LinkageError | InterruptedException e) {
            // After a successful start this has no effect, and the member expires after its TTL.
            started.completeExceptionally(e);
        } finally {
            started.completeExceptionally(new IllegalStateException("the heartbeat thread terminated"));
            slotRegistry.detachConnection(connectionManager);
            connectionManager.close();
        }
    }

    /** The interval includes the time that the previous heartbeats took, but the delay of a retry does not. */
    private boolean awaitNextHeartbeat(long previousStartNanos) throws InterruptedException {
        long delayMillis = membership.getStatus().isAvailable()
                ? INTERVAL_MILLIS - NANOSECONDS.toMillis(System.nanoTime() - previousStartNanos)
                : RETRY_INTERVAL_MILLIS;
        var _ = wakeUpSignal.tryAcquire(delayMillis, MILLISECONDS);
        return !closed;
    }

    private void runHeartbeat() {
        connectionManager.ensureConnected(this::handleConnectionFailure);
        long failureCountBefore = membership.getConnectionFailureCount();
        Reply reply = Reply.decode(sendHeartbeats(heartbeatCount++ % 2 == 1 ? collectMetrics() : ""));
        sharedEdits.refreshCache(reply.editsVersion, reply.redisTime);
        membership.applyHeartbeat(
                failureCountBefore,
                reply.redisTime.toEpochMilli(),
                reply.memberAdded,
                reply.nodeCount,
                new NodeShare(reply.precedingWeight, membership.getWeight(), reply.totalWeight),
                reply.lastResetMicros);
    }

    /** Reconnects immediately if Redis was available until now, since the cause may be a failover. */
    private void handleConnectionFailure(Throwable failure) {
        if (membership.recordConnectionFailure(connectionManager.describeFailure(failure))) {
            wakeUpSignal.release();
        }
    }

    /** Sends as many heartbeats as the renewal of the slots needs, and returns the last reply. */
    private List<?> sendHeartbeats(String metrics) {
        slotRegistry.releaseOrphanedSlots();
        SlotRegistry.Renewal renewal =
                slotRegistry.startRenewal(!membership.getStatus().isAvailable());
        List<?> reply = sendNextHeartbeats(renewal, metrics);
        while (reply.isEmpty() || renewal.countRemainingReports() > 0) {
            // An empty reply means that this node is no member, and becomes one only when it has restored its slots.
            if (reply.isEmpty() && !renewal.isRestoring()) {
                renewal = slotRegistry.startRenewal(true);
            }
            reply = sendNextHeartbeats(renewal, "");
        }
        return reply;
    }

    /** The last heartbeat of a renewal is sent alone, because it must run only if all others have succeeded. */
    private List<?> sendNextHeartbeats(SlotRegistry.Renewal renewal, String metrics) {
        List<CompletableFuture<Object>> replies = new ArrayList<>();
        for (int i = Math.clamp(renewal.countRemainingReports() - 1L, 1, MAX_PIPELINED_HEARTBEATS); i > 0; i--) {
            replies.add(connectionManager.sendExpedited(
                    () -> bindScript(MEMBER_TTL_MILLIS, metrics, renewal.createNextReport())));
        }
        replies.forEach(CompletableFuture::join);
        return Replies.asList(replies.getLast().join());
    }

    private LuaScript.Invocation bindScript(int memberTtlMillis, String metrics, SlotRegistry.Report report) {
        List<Object> arguments = new ArrayList<>(List.of(
                member,
                memberTtlMillis,
                metrics,
                SlotRegistry.SLOT_TTL_MILLIS,
                membership.getKnownTotalWeight(),
                MembershipState.REJOIN_TIMEOUT_MILLIS,
                report.heldSlotCount(),
                report.complete() ? 1 : 0));
        arguments.addAll(report.tokens());
        return script.bind(
                Stream.concat(keys.stream(), report.redisKeys().stream()).toList(), arguments);
    }

    private String collectMetrics() {
        try {
            return metricsSupplier.get();
        } catch (RuntimeException e) {
            MembershipState.LOGGER.log(
                    WARNING, "Cannot collect this node's metrics; sending the heartbeat without them", e);
            return "";
        }
    }
}
