package io.sluice.redis;

import static java.lang.System.Logger.Level.INFO;
import static java.lang.System.Logger.Level.WARNING;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.sluice.rule.GlobalConfig;
import io.sluice.spi.ClusterView.Status;
import io.sluice.spi.NodeShare;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This node's view of the availability of Redis and of its own share. It logs each change of availability.
 *
 * <p>The monitor of this object guards all writes. The volatile fields are read without it.
 */
final class MembershipState {
    static final System.Logger LOGGER = System.getLogger("io.sluice.redis");

    /**
     * The time that other nodes have to reconnect after an outage or a data loss, before their shares are reassigned.
     */
    static final long REJOIN_TIMEOUT_MILLIS = 1500;

    private final int weight;
    private final Runnable onChange;
    private volatile Status status;
    private volatile long cacheEpoch;

    /** Whether the share came from a heartbeat. Until then it is an estimate from {@code sluice.cluster.nodes}. */
    private volatile boolean shareConfirmed;

    private long notifiedCacheEpoch;
    private long connectionFailureCount;
    private long lastResetMicros;
    private long rejoinDeadlineNanos = System.nanoTime();

    /** The highest recent total weight. The slots of a node outlive its membership, so Redis must still wait for it. */
    private long peakTotalWeight;

    private long peakRedisTimeMillis;
    private boolean starting = true;
    private boolean closed;

    MembershipState(GlobalConfig.Cluster config, @Nullable MembershipState predecessor, Runnable onChange) {
        this.weight = config.weight();
        this.onChange = onChange;
        int nodeCount = Math.max(1, config.nodeCount());
        NodeShare share = new NodeShare(0, 1, nodeCount);
        if (predecessor != null && predecessor.shareConfirmed) {
            Status previousStatus = predecessor.status;
            nodeCount = previousStatus.nodeCount();
            share = previousStatus.share();
            shareConfirmed = true;
        }
        status = new Status(config.name(), generateNodeId(), ConnectionManager.NOT_CONNECTED, 0, nodeCount, share);
    }

    private static String generateNodeId() {
        String hostName = Objects.requireNonNullElse(System.getenv("HOSTNAME"), "node");
        return hostName + "-" + HexFormat.of().toHexDigits(new SecureRandom().nextLong(), 12);
    }

    Status getStatus() {
        return status;
    }

    long getCacheEpoch() {
        return cacheEpoch;
    }

    int getWeight() {
        return weight;
    }

    /**
     * Returns the total weight that Redis should wait for if it has lost the membership. It is 0 for the first
     * heartbeat of a new node, since an empty Redis is normal when a cluster starts.
     */
    synchronized long getKnownTotalWeight() {
        return starting && !shareConfirmed
                ? 0
                : Math.max(peakTotalWeight, (long) (weight / status.share().getRatio() + 0.5));
    }

    synchronized long getConnectionFailureCount() {
        return connectionFailureCount;
    }

    /**
     * Applies the reply to a heartbeat.
     *
     * @param failureCountBefore {@link #getConnectionFailureCount()} before the heartbeat was sent; if a connection has
     *     failed since, the reply is stale and is ignored
     * @param memberAdded whether Redis did not have this node as a member
     * @param resetMicros the time of the last reset of a limiter state, or 0 if there was none recently
     */
    @SuppressWarnings("NonAtomicVolatileUpdate") // cacheEpoch is written only under the monitor.
    synchronized void applyHeartbeat(
            long failureCountBefore,
            long redisTimeMillis,
            boolean memberAdded,
            int nodeCount,
            NodeShare share,
            long resetMicros) {
        if (closed || failureCountBefore != connectionFailureCount) {
            return;
        }
        boolean rejoined = !starting && (memberAdded || !status.isAvailable());
        if (rejoined) {
            rejoinDeadlineNanos = System.nanoTime() + MILLISECONDS.toNanos(REJOIN_TIMEOUT_MILLIS);
        }
        if (rejoined || resetMicros > lastResetMicros) {
            lastResetMicros = Math.max(resetMicros, lastResetMicros);
            cacheEpoch++;
        }
        if (!starting && !status.isAvailable()) {
            LOGGER.log(INFO, "Redis is available again (cluster=" + status.name() + ")");
        }
        starting = false;
        if (share.totalWeight() >= peakTotalWeight
                || Math.abs(redisTimeMillis - peakRedisTimeMillis) >= SlotRegistry.SLOT_TTL_MILLIS) {
            peakTotalWeight = share.totalWeight();
            peakRedisTimeMillis = redisTimeMillis;
        }
        boolean keepShare = System.nanoTime() - rejoinDeadlineNanos < 0
                && share.getRatio() > status.share().getRatio();
        updateStatus(
                null,
                status.outageCount(),
                keepShare ? status.nodeCount() : nodeCount,
                keepShare ? status.share() : share);
        shareConfirmed = true;
    }

    /** Records that the connection failed, and returns whether Redis was available until then. */
    synchronized boolean recordConnectionFailure(String failureMessage) {
        connectionFailureCount++;
        boolean wasAvailable = status.isAvailable();
        if (wasAvailable) {
            markUnavailable(failureMessage);
        }
        return wasAvailable;
    }

    synchronized void markUnavailable(String failureMessage) {
        if (closed || failureMessage.equals(status.failureMessage())) {
            return;
        }
        boolean newOutage = starting || status.isAvailable();
        starting = false;
        updateStatus(failureMessage, status.outageCount() + (newOutage ? 1 : 0), status.nodeCount(), status.share());
        LOGGER.log(
                WARNING,
                "Redis is unavailable (cluster=" + status.name() + "): " + failureMessage
                        + "; applying on-outage policies");
    }

    synchronized void markClosed() {
        closed = true;
        updateStatus(ConnectionManager.ENGINE_CLOSED, status.outageCount(), status.nodeCount(), status.share());
    }

    private void updateStatus(@Nullable String failureMessage, long outageCount, int nodeCount, NodeShare share) {
        Status newStatus = new Status(status.name(), status.nodeId(), failureMessage, outageCount, nodeCount, share);
        if (!newStatus.equals(status) || cacheEpoch != notifiedCacheEpoch) {
            status = newStatus;
            notifiedCacheEpoch = cacheEpoch;
            onChange.run();
        }
    }
}
