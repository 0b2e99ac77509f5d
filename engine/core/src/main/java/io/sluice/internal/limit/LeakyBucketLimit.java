package io.sluice.internal.limit;

import static io.sluice.internal.limit.SaturatingMath.multiplyDivideCeil;
import static io.sluice.internal.limit.SaturatingMath.multiplyDivideFloor;
import static io.sluice.rule.RateConstants.MAX_CATCH_UP_NANOS;

import io.sluice.rule.Rate;
import io.sluice.stats.Usage;

/**
 * Spaces admissions evenly, by virtual scheduling: the state is the earliest time of the next admission.
 *
 * <pre>{@code
 * interval      = period / count
 * wait          = max(0, nextAdmission + reservedCost × interval - now)
 * nextAdmission = max(nextAdmission, due) + cost × interval      on admission
 * }</pre>
 *
 * <p>A call that arrives after the next admission time restarts the schedule, so idle time never accumulates as burst.
 * A waiter that wakes late keeps the schedule, and so do calls that immediately follow it. Without this catch-up, a
 * single caller would lose the timer's latency on every call, and could not reach thousands of calls per second. A
 * catch-up recovers at most {@code MAX_CATCH_UP_NANOS}.
 */
final class LeakyBucketLimit extends RateLimit {
    /** A call continues a catch-up if it follows a late call within this time, or one interval if that is longer. */
    private static final long MIN_CATCH_UP_WINDOW_NANOS = 100_000;

    private final int nextAdmissionSlot;

    /** The fractional part of the next admission time, in units of {@code 1 / count} nanoseconds. */
    private final int remainderSlot;

    /** A call before this time continues a catch-up. */
    private final int catchUpEndSlot;

    /** The count without warm-up. A call that the limit only measures is charged at most this. */
    private final long maxChargedCost;

    LeakyBucketLimit(Rate rate, LimitLayout layout) {
        super(rate);
        maxChargedCost = rate.count();
        nextAdmissionSlot = layout.allocateSlots(1);
        remainderSlot = layout.allocateSlots(1);
        catchUpEndSlot = layout.allocateSlots(1);
    }

    @Override
    public long getCapacity() {
        return 1;
    }

    @Override
    long getMaxCost() {
        return count;
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        long remainingNanos = roundUpNextAdmission(data) - nowNanos;
        return remainingNanos <= 0 ? 0 : Math.max(1, multiplyDivideFloor(remainingNanos, count, 0, periodNanos));
    }

    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        if (reservedCost == 0) {
            return Math.max(0, roundUpNextAdmission(data) - nowNanos);
        }
        long firstAdmissionNanos = Math.max(data.getSlot(nextAdmissionSlot), nowNanos - MAX_CATCH_UP_NANOS);
        long reservedNanos = multiplyDivideCeil(reservedCost, periodNanos, data.getSlot(remainderSlot), count);
        return Math.max(0, firstAdmissionNanos - nowNanos + reservedNanos);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        long nextAdmissionNanos = data.getSlot(nextAdmissionSlot);
        long remainder = data.getSlot(remainderSlot);
        boolean catchingUp = nowNanos < data.getSlot(catchUpEndSlot);
        long earliestNanos = catchingUp ? Math.min(dueNanos, nowNanos - MAX_CATCH_UP_NANOS) : dueNanos;
        // An admission ahead of the schedule means that the limit only measures; such calls must not accumulate.
        if (earliestNanos > roundUpNextAdmission(data) || nowNanos < nextAdmissionNanos) {
            nextAdmissionNanos = earliestNanos;
            remainder = 0;
        }
        long chargedCost = Math.min(cost, maxChargedCost);
        long costNanos = multiplyDivideFloor(chargedCost, periodNanos, remainder, count);
        nextAdmissionNanos += costNanos;
        if (nextAdmissionNanos < data.getSlot(nextAdmissionSlot)) {
            return;
        }
        boolean late = dueNanos < nowNanos || (catchingUp && nextAdmissionNanos <= nowNanos);
        data.setSlot(nextAdmissionSlot, nextAdmissionNanos);
        // The remainder fits in a long, so it is exact even if both products overflow.
        data.setSlot(remainderSlot, remainder + chargedCost * periodNanos - costNanos * count);
        data.setSlot(catchUpEndSlot, late ? nowNanos + Math.max(costNanos, MIN_CATCH_UP_WINDOW_NANOS) + 1 : 0);
    }

    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        long costNanos = multiplyDivideFloor(Math.min(cost, maxChargedCost), periodNanos, 0, count);
        long nextAdmissionNanos = data.getSlot(nextAdmissionSlot);
        // If the schedule has advanced past this call's interval, its last interval belongs to a later call.
        if (nextAdmissionNanos <= startNanos + costNanos + 1) {
            data.setSlot(nextAdmissionSlot, nextAdmissionNanos - costNanos);
        }
    }

    @Override
    void correctRefund(LimitData data, long nowNanos, RateLimit failures, long previousUsedPermits, long inFlightCost) {
        long minNextNanos = failures.getExpiryNanos(data, nowNanos);
        if (previousUsedPermits > 0 && roundUpNextAdmission(data) < minNextNanos) {
            data.setSlot(nextAdmissionSlot, minNextNanos);
            data.setSlot(remainderSlot, 0);
        }
    }

    @Override
    void setRate(LimitData data, long nowNanos, long count, long capacity) {
        data.setSlot(nextAdmissionSlot, roundUpNextAdmission(data));
        data.setSlot(remainderSlot, 0);
        super.setRate(data, nowNanos, count, capacity);
    }

    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        if (!(previous.getAlgorithm() instanceof LeakyBucketLimit bucket)) {
            super.copyUsage(data, previous, previousData, nowNanos);
        } else if (bucket.count == count && bucket.periodNanos == periodNanos) {
            data.setSlot(nextAdmissionSlot, previousData.getSlot(bucket.nextAdmissionSlot));
            data.setSlot(remainderSlot, previousData.getSlot(bucket.remainderSlot));
        } else {
            double remainingIntervals = (double) Math.max(0, bucket.roundUpNextAdmission(previousData) - nowNanos)
                    / bucket.getIntervalNanos();
            double remainingNanos = Math.min(remainingIntervals * getIntervalNanos(), (double) periodNanos);
            data.setSlot(nextAdmissionSlot, nowNanos + (long) Math.ceil(remainingNanos));
        }
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return roundUpNextAdmission(data);
    }

    /** A batch of calls would break the even spacing. */
    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return 0;
    }

    /** Only a {@link RetainedRateLimit} sees leases. Their calls are ahead of the schedule, and do not accumulate. */
    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        recordPermits(data, closedAtNanos, closedAtNanos, Math.min(1, admittedCount));
    }

    /** The schedule counts no permits, so the whole rate is reported as used until the next admission time. */
    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return new Usage("rate", getUtilization(data, nowNanos) * (double) count, (double) count, getPeriod());
    }

    private double getIntervalNanos() {
        return (double) periodNanos / (double) count;
    }

    private long roundUpNextAdmission(LimitData data) {
        return data.getSlot(nextAdmissionSlot) + (data.getSlot(remainderSlot) == 0 ? 0 : 1);
    }
}
