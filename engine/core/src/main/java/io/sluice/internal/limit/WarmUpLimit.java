package io.sluice.internal.limit;

import static io.sluice.internal.limit.SaturatingMath.multiplyDivideCeil;
import static io.sluice.internal.limit.SaturatingMath.multiplyDivideFloor;
import static io.sluice.rule.RateConstants.WARM_UP_COLD_DIVISOR;
import static io.sluice.rule.RateConstants.WARM_UP_MIN_SAMPLE_CALLS;
import static io.sluice.rule.RateConstants.WARM_UP_MIN_SAMPLE_NANOS;
import static io.sluice.rule.RateConstants.WARM_UP_ROUNDING_MARGIN;
import static io.sluice.rule.RateConstants.WARM_UP_TRAFFIC_FACTOR;

import io.sluice.rule.Rate;
import io.sluice.stats.Usage;

/**
 * {@code warm-up}: decorates another algorithm, and scales its count between a third of the rate and the full rate.
 *
 * <pre>{@code
 * cold   = max(1, full / 3)
 * target = clamp(2 × recent permits per period, cold, full)
 * count moves toward target at (full - cold) / warmUp per unit of time
 * }</pre>
 *
 * <p>The count thus rises while at least half of it is used, and falls otherwise. An increase applies immediately and a
 * decrease only at the next admission, so a delay that was reported to a caller stays valid.
 */
final class WarmUpLimit extends RateLimit {
    private final RateLimit algorithm;
    private final RingWindowLimit recentTraffic;
    private final long fullCapacity;
    private final long fullMaxCost;
    private final double fullCount;
    private final double coldCount;
    private final double slopePerNano;
    private double currentCount;
    private long lastUpdateNanos;

    WarmUpLimit(RateLimit algorithm, long warmUpNanos, long nowNanos, LimitLayout layout) {
        super(new Rate(algorithm.count, algorithm.periodNanos));
        this.algorithm = algorithm;
        fullCapacity = algorithm.getCapacity();
        fullMaxCost = algorithm.getMaxCost();
        fullCount = (double) count;
        coldCount = Math.max(1, fullCount / WARM_UP_COLD_DIVISOR);
        slopePerNano = (fullCount - coldCount) / (double) warmUpNanos;
        currentCount = coldCount;
        lastUpdateNanos = nowNanos;
        recentTraffic = new RingWindowLimit(new Rate(count, computeTrafficWindowNanos()), layout);
        applyCount(LimitData.createEmpty(layout.getSlotCount()), nowNanos);
    }

    /** A bucket spreads calls over its period, so a fraction of the period is enough to measure its traffic. */
    private long computeTrafficWindowNanos() {
        if (algorithm instanceof SlidingWindowLimit || algorithm instanceof FixedWindowLimit) {
            return periodNanos;
        }
        long permits = Math.max(WARM_UP_MIN_SAMPLE_CALLS, fullCapacity);
        long refillNanos = multiplyDivideCeil(permits, periodNanos, 0, (long) coldCount);
        return Math.min(periodNanos, Math.max(WARM_UP_MIN_SAMPLE_NANOS, refillNanos));
    }

    @Override
    public long getCapacity() {
        return algorithm.getCapacity();
    }

    @Override
    long getMaxCost() {
        return fullMaxCost;
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        advanceTo(data, nowNanos);
        return algorithm.getUsedPermits(data, nowNanos);
    }

    /** A cost above the current capacity is admitted alone; otherwise such calls could never warm the limit up. */
    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        advanceTo(data, nowNanos);
        return algorithm.computeWaitNanos(data, nowNanos, Math.min(cost, algorithm.getMaxCost()), reservedCost);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        advanceTo(data, nowNanos);
        applyCount(data, nowNanos);
        algorithm.recordPermits(data, nowNanos, dueNanos, cost);
        recentTraffic.recordPermits(data, nowNanos, nowNanos, cost);
    }

    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        algorithm.refundPermits(data, nowNanos, startNanos, cost);
    }

    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        if (previous instanceof WarmUpLimit warmUp) {
            warmUp.advanceTo(previousData, nowNanos);
            recentTraffic.copyUsage(data, warmUp.recentTraffic, previousData, nowNanos);
            currentCount = Math.clamp(warmUp.currentCount * (fullCount / warmUp.fullCount), coldCount, fullCount);
        } else {
            recentTraffic.copyUsage(data, previous, previousData, nowNanos);
            recentTraffic.removeExpiredEntries(data, nowNanos);
            currentCount = computeTargetCount(data);
        }
        applyCount(data, nowNanos);
        algorithm.copyUsage(data, previous, previousData, nowNanos);
    }

    /** A key equals a new one only when it has cooled down. */
    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        advanceTo(data, nowNanos);
        long coldNanos =
                currentCount > coldCount ? nowNanos + (long) Math.ceil((currentCount - coldCount) / slopePerNano) : 0;
        return Math.max(
                coldNanos,
                Math.max(algorithm.getExpiryNanos(data, nowNanos), recentTraffic.getExpiryNanos(data, nowNanos)));
    }

    @Override
    public boolean isShareable() {
        return false;
    }

    @Override
    RateLimit getAlgorithm() {
        return algorithm;
    }

    @Override
    public boolean isDelayStable() {
        return algorithm.count == count;
    }

    /**
     * Leases stay below 1% of the limit even if it falls to the cold count while they are outstanding. A quota, which has
     * a lease deadline, allows no error.
     */
    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        advanceTo(data, nowNanos);
        boolean quota = algorithm.getLeaseDeadlineNanos(data, nowNanos) != Long.MAX_VALUE;
        return quota ? 0 : algorithm.getLeasableCalls(data, nowNanos) / WARM_UP_COLD_DIVISOR;
    }

    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        advanceTo(data, closedAtNanos);
        applyCount(data, closedAtNanos);
        algorithm.reconcileLease(data, leasedAtNanos, closedAtNanos, epoch, admittedCount, succeededCount);
        recentTraffic.recordPermits(data, closedAtNanos, closedAtNanos, admittedCount);
    }

    /** Includes a decrease that has not been applied yet. */
    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        advanceTo(data, nowNanos);
        Usage applied = algorithm.getUsage(data, nowNanos, inFlight);
        double pendingRatio = Math.floor(currentCount) / (double) algorithm.count;
        return new Usage(
                applied.property(), applied.used(), Math.rint(applied.limit() * pendingRatio), applied.window());
    }

    /** The target changes whenever a traffic entry expires, so the count is integrated from one expiry to the next. */
    private void advanceTo(LimitData data, long nowNanos) {
        while (recentTraffic.getNextExpiryNanos(data) <= nowNanos) {
            moveTowardTarget(data, recentTraffic.getNextExpiryNanos(data));
            recentTraffic.removeOldestEntry(data);
        }
        moveTowardTarget(data, nowNanos);
        if (roundDownCount() > algorithm.count) {
            applyCount(data, nowNanos);
        }
    }

    private void moveTowardTarget(LimitData data, long timeNanos) {
        if (timeNanos > lastUpdateNanos) {
            double maxChange = slopePerNano * (double) (timeNanos - lastUpdateNanos);
            currentCount = Math.clamp(computeTargetCount(data), currentCount - maxChange, currentCount + maxChange);
            lastUpdateNanos = timeNanos;
        }
    }

    private double computeTargetCount(LimitData data) {
        double periodsPerWindow = (double) recentTraffic.periodNanos / (double) periodNanos;
        double target = WARM_UP_TRAFFIC_FACTOR * (double) recentTraffic.getLoggedPermits(data) / periodsPerWindow;
        return Math.clamp(target, coldCount, fullCount);
    }

    private long roundDownCount() {
        return Math.min(count, (long) (currentCount + WARM_UP_ROUNDING_MARGIN));
    }

    private void applyCount(LimitData data, long nowNanos) {
        long newCount = roundDownCount();
        if (newCount != algorithm.count) {
            algorithm.setRate(
                    data, nowNanos, newCount, Math.max(1, multiplyDivideFloor(fullCapacity, newCount, 0, count)));
        }
    }
}
