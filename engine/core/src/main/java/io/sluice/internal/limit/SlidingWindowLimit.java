package io.sluice.internal.limit;

import io.sluice.rule.Rate;

/**
 * A sliding window log: admits a call if the permits logged in {@code (now - period, now]}, plus {@code reservedCost +
 * cost}, are at most {@code count}. Otherwise the wait lasts until enough of the oldest entries have expired. The
 * subclasses differ in how they store the log.
 */
public abstract class SlidingWindowLimit extends RateLimit {
    SlidingWindowLimit(Rate rate) {
        super(rate);
    }

    /** Returns the timestamp of the newest entry, or a time in the past if there is none. */
    public abstract long getLastAdmissionNanos(LimitData data);

    /** Returns the time until at most {@code maxPermits} are left in the window; 0 if that is the case already. */
    abstract long computeDrainNanos(LimitData data, long nowNanos, long maxPermits);

    /** Records the entries that are in the window at {@code nowNanos} in {@code target}, oldest first. */
    abstract void replayEntries(LimitData data, long nowNanos, RateLimit target, LimitData targetData);

    @Override
    final long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        long demand = reservedCost + cost;
        if (demand <= count) {
            return computeDrainNanos(data, nowNanos, count - demand);
        }
        long fullWindows = (demand - 1) / count;
        return computeDrainNanos(data, nowNanos, (fullWindows + 1) * count - demand)
                + SaturatingMath.multiply(fullWindows, periodNanos);
    }

    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        if (previous.getAlgorithm() instanceof SlidingWindowLimit window) {
            window.replayEntries(previousData, nowNanos, this, data);
        } else {
            super.copyUsage(data, previous, previousData, nowNanos);
        }
    }

    @Override
    public final long getExpiryNanos(LimitData data, long nowNanos) {
        return getLastAdmissionNanos(data) + periodNanos;
    }
}
