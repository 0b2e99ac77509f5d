package io.sluice.internal.limit;

import io.sluice.rule.Rate;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;

/**
 * A limit on permits per period. Each subclass is an algorithm or a decorator; {@link RateLimits} selects them, and
 * {@link RateMigration} carries their usage across a reload.
 */
public abstract class RateLimit extends Limit implements Leasable {
    /** Leases hold at most {@code capacity / 200}. With the sliding window's merging, the error stays below 1%. */
    private static final int LEASE_CAPACITY_DIVISOR = 200;

    final long periodNanos;

    /** Changed only by a {@link WarmUpLimit}, on the instance that it owns. */
    long count;

    RateLimit(Rate rate) {
        count = rate.count();
        periodNanos = rate.periodNanos();
    }

    /** Returns the maximum number of permits that are available at one instant. */
    public long getCapacity() {
        return count;
    }

    /** Returns how much of the capacity is in use, after applying any expiry or refill up to {@code nowNanos}. */
    public abstract long getUsedPermits(LimitData data, long nowNanos);

    /** Returns the time until at least one used permit is available again; 0 if none is in use. */
    public long computeResetNanos(LimitData data, long nowNanos) {
        long usedPermits = Math.min(getUsedPermits(data, nowNanos), getCapacity());
        return usedPermits == 0 ? 0 : computeWaitNanos(data, nowNanos, getCapacity() - usedPermits + 1, 0);
    }

    /** Returns the effective count, which is below the configured one during warm-up. */
    public final long getPermitsPerPeriod() {
        return getAlgorithm().count;
    }

    public final Duration getPeriod() {
        return Duration.ofNanos(periodNanos);
    }

    /** Returns whether a call that this limit blocks would fit if the calls in flight were refunded. */
    public boolean isDelayProvisional(LimitData data, long nowNanos, long cost) {
        return false;
    }

    /** Records usage of calls that have ended, and will not be refunded. */
    public void addSettledUsage(LimitData data, long nowNanos, long permits) {
        recordPermits(data, nowNanos, nowNanos, permits);
    }

    /** Implements {@link #computeDelayNanos} for a {@code cost} of at most {@link #getMaxCost}. */
    abstract long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost);

    /** Implements {@link #consumePermits}. A limit that only measures traffic may be taken past its capacity. */
    abstract void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost);

    /** Refunds what is certainly left of the {@code cost} permits that a call consumed at {@code startNanos}. */
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {}

    /** Records a call that was admitted at {@code startNanos}, possibly before calls that are recorded already. */
    void recordPastPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        recordPermits(data, startNanos, startNanos, cost);
    }

    /**
     * Corrects a refund, in an algorithm that cannot tell whose permits it holds.
     *
     * @param failures the same algorithm and rate in {@code data}, with only the calls that ended without a refund
     * @param previousUsedPermits the usage before the refund
     */
    void correctRefund(
            LimitData data, long nowNanos, RateLimit failures, long previousUsedPermits, long inFlightCost) {}

    /** Returns the earliest admission time of the calls that count at {@code nowNanos}. */
    long getWindowStartNanos(LimitData data, long nowNanos) {
        return nowNanos - periodNanos + 1;
    }

    /** Returns the highest cost that the limit can ever admit. */
    long getMaxCost() {
        return getCapacity();
    }

    /** Changes the permits per period, and the capacity of a token bucket, from {@code nowNanos} on. */
    void setRate(LimitData data, long nowNanos, long count, long capacity) {
        this.count = count;
    }

    /** Copies the usage of {@code previous}, which may have a different algorithm or rate. */
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        long usedPermits = Math.min(previous.getUsedPermits(previousData, nowNanos), getCapacity());
        if (usedPermits > 0) {
            recordPermits(data, nowNanos, nowNanos, usedPermits);
        }
    }

    /** Returns the limit inside all decorators. */
    RateLimit getAlgorithm() {
        return this;
    }

    @Override
    public boolean isShareable() {
        return true;
    }

    @Override
    public final Kind getKind() {
        return Kind.RATE;
    }

    @Override
    public final long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return cost > getMaxCost() ? INFINITE_DELAY : computeWaitNanos(data, nowNanos, cost, reservedCost);
    }

    @Override
    public final void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        recordPermits(data, nowNanos, dueNanos, cost);
    }

    @Override
    public final long getRetryAfterNanos() {
        return periodNanos;
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        long usedPermits = getUsedPermits(data, nowNanos);
        return new Usage("rate", (double) usedPermits, (double) getCapacity(), getPeriod());
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return Math.min(1, (double) getUsedPermits(data, nowNanos) / (double) Math.max(1, getCapacity()));
    }

    @Override
    public abstract long getExpiryNanos(LimitData data, long nowNanos);

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return Math.min(getCapacity() / LEASE_CAPACITY_DIVISOR, getCapacity() - getUsedPermits(data, nowNanos));
    }

    /** Records the calls at the latest time they can have had, so that none expires from a window early. */
    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        recordPermits(data, closedAtNanos, closedAtNanos, admittedCount);
    }
}
