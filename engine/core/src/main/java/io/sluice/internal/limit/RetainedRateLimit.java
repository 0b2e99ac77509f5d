package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import org.jspecify.annotations.Nullable;

/**
 * One key's usage of a rate that a reload has replaced. It blocks no call. It keeps counting calls until the usage that
 * it had at the reload has expired, so that a later version of the rule can continue from it.
 */
public final class RetainedRateLimit extends Limit implements Leasable, Refundable {
    private final RateLimit limit;
    private final LimitData retainedData;
    private final long expiryNanos;

    RetainedRateLimit(RateLimit limit, LimitData retainedData, long expiryNanos) {
        this.limit = limit;
        this.retainedData = retainedData;
        this.expiryNanos = expiryNanos;
    }

    /** Returns {@code chain} without the expired instances at its head. */
    public static @Nullable Limit skipExpired(@Nullable Limit chain, long nowNanos) {
        Limit head = chain;
        while (head instanceof RetainedRateLimit retained && retained.expiryNanos <= nowNanos) {
            head = head.getNext();
        }
        return head;
    }

    /** Returns the part of {@code chain} that has the limits of the rule. */
    public static @Nullable Limit skipAll(@Nullable Limit chain) {
        return skipExpired(chain, Long.MAX_VALUE);
    }

    RateLimit getLimit() {
        return limit;
    }

    LimitData getRetainedData() {
        return retainedData;
    }

    @Override
    public Kind getKind() {
        return Kind.RATE;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return 0;
    }

    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        if (nowNanos < expiryNanos) {
            limit.recordPermits(retainedData, nowNanos, dueNanos, cost);
        }
    }

    @Override
    public void settlePermits(LimitData data, CallCompletion completion, long cost, boolean refund) {
        if (limit instanceof Refundable refundable && completion.endNanos() < expiryNanos) {
            refundable.settlePermits(retainedData, completion, cost, refund);
        }
    }

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return Long.MAX_VALUE;
    }

    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        limit.reconcileLease(retainedData, leasedAtNanos, closedAtNanos, epoch, admittedCount, succeededCount);
    }

    @Override
    public @Nullable Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return null;
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return nowNanos < expiryNanos ? limit.getUtilization(retainedData, nowNanos) : 0;
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return expiryNanos;
    }

    @Override
    public int estimateRetainedBytes() {
        return super.estimateRetainedBytes() + Long.BYTES * retainedData.getWords().length;
    }
}
