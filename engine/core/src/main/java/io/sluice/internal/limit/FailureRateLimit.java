package io.sluice.internal.limit;

import io.sluice.rule.Rate;
import io.sluice.stats.Usage;

/**
 * {@code counts=failures}: decorates another rate limit, which every call consumes from and a success is refunded to.
 *
 * <p>A second instance of the algorithm counts only the calls that ended without a refund. While it has capacity, a
 * delay is due to calls in flight. Such a delay is provisional: it starts no ban, and is reported as at most a second.
 *
 * <p>A bucket cannot tell whose permits it holds, so a plain refund could return a permit twice, or that of a failure.
 * {@link #correctRefund} keeps its usage between that of the second instance, and that plus the cost in flight.
 */
final class FailureRateLimit extends RateLimit implements Refundable {
    private final RateLimit allCalls;

    /** An undecorated algorithm. During warm-up, {@link #synchronizeRate} gives it the rate of {@link #allCalls}. */
    private final RateLimit failedCalls;

    private final int inFlightCostSlot;

    /** A reload did not carry over the calls that started before this time, so they have nothing to settle. */
    private final int minRefundableStartSlot;

    FailureRateLimit(Rate rate, RateLimit allCalls, RateLimit failedCalls, int inFlightCostSlot, LimitLayout layout) {
        super(rate);
        this.allCalls = allCalls;
        this.failedCalls = failedCalls;
        this.inFlightCostSlot = inFlightCostSlot;
        minRefundableStartSlot = layout.allocateSlots(1);
    }

    @Override
    public void settlePermits(LimitData data, CallCompletion completion, long cost, boolean refund) {
        // A call that was admitted before a reload may not be in the sum, and a leased or shadow call is added late.
        long inFlightCost = completion.inFlight() <= 1 ? 0 : Math.max(0, data.getSlot(inFlightCostSlot) - cost);
        data.setSlot(inFlightCostSlot, inFlightCost);
        long startNanos = completion.startNanos();
        long endNanos = completion.endNanos();
        synchronizeRate(data, endNanos);
        if (refund) {
            long usedPermits = getUsedPermits(data, endNanos);
            refundPermits(data, endNanos, startNanos, cost);
            getAlgorithm().correctRefund(data, endNanos, failedCalls, usedPermits, inFlightCost);
        } else if (startNanos >= data.getSlot(minRefundableStartSlot)) {
            failedCalls.recordPastPermits(data, endNanos, startNanos, cost);
        }
    }

    @Override
    public boolean isDelayProvisional(LimitData data, long nowNanos, long cost) {
        if (data.getSlot(inFlightCostSlot) == 0 || cost > getMaxCost()) {
            return false;
        }
        synchronizeRate(data, nowNanos);
        return failedCalls.computeWaitNanos(data, nowNanos, Math.min(cost, failedCalls.getMaxCost()), 0) == 0;
    }

    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        long waitNanos = allCalls.computeWaitNanos(data, nowNanos, cost, reservedCost);
        return waitNanos > DEFAULT_RETRY_AFTER_NANOS && isDelayProvisional(data, nowNanos, cost)
                ? DEFAULT_RETRY_AFTER_NANOS
                : waitNanos;
    }

    /** A quota is read while its call is in flight, and that call may fail, so the reset is not provisional. */
    @Override
    public long computeResetNanos(LimitData data, long nowNanos) {
        return allCalls.computeResetNanos(data, nowNanos);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        data.setSlot(inFlightCostSlot, Math.min(Rate.MAX_COUNT, data.getSlot(inFlightCostSlot) + cost));
        allCalls.recordPermits(data, nowNanos, dueNanos, cost);
    }

    @Override
    public void addSettledUsage(LimitData data, long nowNanos, long permits) {
        allCalls.addSettledUsage(data, nowNanos, permits);
        synchronizeRate(data, nowNanos);
        failedCalls.addSettledUsage(data, nowNanos, permits);
    }

    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        if (startNanos >= data.getSlot(minRefundableStartSlot)) {
            allCalls.refundPermits(data, nowNanos, startNanos, cost);
        }
    }

    /** Usage from a rule that counted every call is not provisional. */
    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        long minStartNanos = previous.getAlgorithm().getWindowStartNanos(previousData, nowNanos);
        RateLimit previousCalls = previous;
        RateLimit previousFailures = previous;
        if (previous instanceof FailureRateLimit decorator) {
            minStartNanos = Math.max(minStartNanos, previousData.getSlot(decorator.minRefundableStartSlot));
            data.setSlot(inFlightCostSlot, previousData.getSlot(decorator.inFlightCostSlot));
            previousCalls = decorator.allCalls;
            previousFailures = decorator.failedCalls;
        }
        allCalls.copyUsage(data, previousCalls, previousData, nowNanos);
        synchronizeRate(data, nowNanos);
        failedCalls.copyUsage(data, previousFailures, previousData, nowNanos);
        ignoreCallsBefore(data, minStartNanos);
    }

    /** Makes the completion of a call that started before {@code minStartNanos} leave the usage unchanged. */
    void ignoreCallsBefore(LimitData data, long minStartNanos) {
        data.setSlot(minRefundableStartSlot, minStartNanos);
    }

    /** Returns the decorated limit, which refunds nothing. */
    RateLimit getAllCalls() {
        return allCalls;
    }

    private void synchronizeRate(LimitData data, long nowNanos) {
        RateLimit algorithm = getAlgorithm();
        if (failedCalls.count != algorithm.count) {
            failedCalls.setRate(data, nowNanos, algorithm.count, algorithm.getCapacity());
        }
    }

    @Override
    public long getCapacity() {
        return allCalls.getCapacity();
    }

    @Override
    long getMaxCost() {
        return allCalls.getMaxCost();
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        return allCalls.getUsedPermits(data, nowNanos);
    }

    @Override
    RateLimit getAlgorithm() {
        return allCalls.getAlgorithm();
    }

    @Override
    public boolean isDelayStable() {
        return false;
    }

    @Override
    public boolean isShareable() {
        return allCalls.isShareable();
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return allCalls.getUsage(data, nowNanos, inFlight);
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return allCalls.getExpiryNanos(data, nowNanos);
    }
}
