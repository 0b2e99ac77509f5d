package io.sluice.spi;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster store's response to one {@link PermitRequest}. Durations start at the time of the store's decision.
 *
 * @param grant null unless the call's cost was consumed
 * @param constraint what blocks the call or, after a grant, the next identical call
 * @param delayNanos how long a rate or a ban blocks that call; {@link Long#MAX_VALUE} if it never fits
 * @param delayFinal whether no refund can shorten the delay
 * @param remainingBanNanos 0 if the key is not banned
 * @param remoteQueuedCost the cost of other nodes' waiters that the delay does not include
 * @param heldSlotCount the calls in flight on all nodes, if the store had to count them
 * @param rateUsages one for each of the rule's rates
 */
public record PermitResponse(
        @Nullable Grant grant,
        Constraint constraint,
        long delayNanos,
        boolean delayFinal,
        long remainingBanNanos,
        long remoteQueuedCost,
        long heldSlotCount,
        List<RateUsage> rateUsages) {
    /** The kind of limit that blocks a call. */
    public enum Constraint {
        NONE,
        RATE,
        BAN,
        CONCURRENCY
    }

    /**
     * What the store granted to a call.
     *
     * @param timestamp identifies the grant in {@link ClusterStore#refundCost}
     * @param slot null for a rule without {@code concurrency}
     * @param lease {@link RateLease#NONE} unless a lease was requested and granted
     */
    public record Grant(long timestamp, ClusterStore.@Nullable ConcurrencySlot slot, RateLease lease) {}

    /**
     * The usage of one rate.
     *
     * @param count the calls that are currently allowed in each period
     * @param resetNanos the time until some consumed capacity is available again; 0 unless the rule has quota headers
     */
    public record RateUsage(long count, long capacity, long consumed, long resetNanos) {}
}
