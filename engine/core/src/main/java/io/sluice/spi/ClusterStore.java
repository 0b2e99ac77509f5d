package io.sluice.spi;

import io.sluice.rule.GlobalConfig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One node's connection to the cluster store. It is thread-safe. Of the methods declared here, only {@link #close} waits
 * for the store, and the store receives requests in the order of the method calls. A refund or confirmation that is sent
 * while the store is unavailable is lost. The engine holds no spin lock when it calls a method.
 *
 * <h2>Back-pressure</h2>
 *
 * An implementation bounds the requests that it has sent and that have no response yet. It keeps the others in a
 * backlog, which it never refuses to extend: the engine bounds the calls in it, and how long they wait. The store is
 * unavailable once a request fails, or has no response {@code sluice.cluster.timeout} after it was <em>sent</em>. Time in
 * the backlog does not count. A future fails only after {@link #getStatus()} has reported that outage, and its callbacks
 * must not block.
 */
public interface ClusterStore extends ClusterView {
    /** Opens cluster stores. The engine finds it with {@link java.util.ServiceLoader}. */
    interface Provider {
        /**
         * Makes a first connection attempt, and keeps retrying in the background if the store is unavailable.
         *
         * @param predecessor the store that the new one replaces, whose metrics it continues to publish
         * @param statusListener runs when {@link #getStatus()} or {@link #getCacheEpoch()} may have changed, and must not
         *     block
         * @throws ClusterStoreException if {@code settings} can never work
         */
        ClusterStore open(GlobalConfig.Cluster settings, @Nullable ClusterStore predecessor, Runnable statusListener);
    }

    /** A slot of a rule's {@code concurrency}, which the node's heartbeat renews until it is released. */
    interface ConcurrencySlot {
        /** Releases the slot. */
        void release();
    }

    /** Returns a number that changes when limits may have gained capacity unnoticed, which invalidates cached delays. */
    long getCacheEpoch();

    /**
     * Decides one call atomically: it grants all {@code requests} or none, except that a rule in shadow mode blocks no
     * other rule. The future completes on a thread of the store, with one response for each request. It fails only if the
     * store is unavailable.
     *
     * <p>{@code cancel} on the returned future removes the call from the backlog. It returns false if the call has been
     * sent, and the future then completes as usual.
     */
    CompletableFuture<List<PermitResponse>> acquirePermits(List<PermitRequest> requests);

    /** Returns how long ago the oldest request without a response was sent, or 0 if there is none. */
    long getOldestRequestAgeNanos();

    /**
     * Atomically adds the usage in {@code report}, even past the limits, unless the store has already applied it. The
     * future completes when the store has the report, and fails only if the store is unavailable.
     */
    CompletableFuture<?> chargeUsage(UsageReport report);

    /** Refunds {@code cost} of the grant that has {@code grantTimestamp}. */
    void refundCost(LimiterKey limiterKey, long grantTimestamp, long cost);

    /** Records that a call under {@code counts=failures} has ended without a refund, so its cost can start a ban. */
    void confirmCost(LimiterKey limiterKey, long grantTimestamp, long cost);

    /** Raises the usage of {@code limiterKey} to at least {@code usage}. The engine may repeat an import. */
    void importUsage(LimiterKey limiterKey, LocalUsage usage);

    /** Ends {@code lease}, and replaces its reserved amount with the amount that was consumed. */
    void reconcileLease(LimiterKey limiterKey, RateLease lease);

    /** Registers a slot for a call that was admitted without the store. The store learns of it when it is available. */
    ConcurrencySlot registerSlot(LimiterKey limiterKey);

    /** Clears the rate usage and the ban of {@code limiterKey}. */
    void resetKey(LimiterKey limiterKey);

    /** Removes this node from the cluster, and stops the store's threads. */
    void close();
}
