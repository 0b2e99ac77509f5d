package io.sluice.spi;

/**
 * The request of one call for one limiter key.
 *
 * @param dryRun whether the call only queries its delay, and neither consumes its cost nor enters the queue
 * @param requestedLeaseAmount the size of the lease that the node requests in addition to {@code cost}
 * @param returnedLease the node's previous lease, which this request reconciles
 */
public record PermitRequest(
        LimiterKey limiterKey,
        long cost,
        boolean dryRun,
        long requestedLeaseAmount,
        RateLease returnedLease,
        QueueState queueState) {
    /**
     * The call's status in the node's wait queue.
     *
     * @param waitedNanos how long the call has waited; 0 for a new call
     * @param latenessNanos how long ago the call could have been admitted
     * @param maxWaitNanos how much longer the call may wait
     * @param queuedCost the cost of all waiters on this node, including this call
     */
    public record QueueState(long waitedNanos, long latenessNanos, long maxWaitNanos, long queuedCost) {}
}
