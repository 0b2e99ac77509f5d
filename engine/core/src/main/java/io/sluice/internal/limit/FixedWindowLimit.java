package io.sluice.internal.limit;

import io.sluice.rule.Rate;

/**
 * A counter that resets at each window boundary.
 *
 * <pre>{@code
 * demand = min(used, count) + reservedCost + cost
 * wait   = 0                                                     if demand <= count
 *        = windowEnd - now + (⌈demand / count⌉ - 2) × period     otherwise
 * }</pre>
 */
final class FixedWindowLimit extends RateLimit {
    /** A window of at least this length is a quota: it is aligned to UTC, and its leases end with it. */
    private static final long MIN_QUOTA_PERIOD_NANOS = 60_000_000_000L;

    /** The end of the window that the used permits belong to. */
    private final int windowEndSlot;

    private final int usedPermitsSlot;

    /** How far the first window had advanced when the engine started. */
    private final long phaseNanos;

    FixedWindowLimit(Rate rate, long startEpochNanos, LimitLayout layout) {
        super(rate);
        windowEndSlot = layout.allocateSlots(1);
        usedPermitsSlot = layout.allocateSlots(1);
        phaseNanos = isQuota() ? Math.floorMod(startEpochNanos, periodNanos) : 0;
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        if (nowNanos >= data.getSlot(windowEndSlot)) {
            data.setSlot(windowEndSlot, nowNanos + periodNanos - (nowNanos + phaseNanos) % periodNanos);
            data.setSlot(usedPermitsSlot, 0);
        }
        return data.getSlot(usedPermitsSlot);
    }

    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        long demand = Math.min(getUsedPermits(data, nowNanos), count) + reservedCost + cost;
        if (demand <= count) {
            return 0;
        }
        return data.getSlot(windowEndSlot) - nowNanos + SaturatingMath.multiply((demand - 1) / count - 1, periodNanos);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        data.setSlot(usedPermitsSlot, Math.min(Rate.MAX_COUNT, getUsedPermits(data, nowNanos) + cost));
    }

    @Override
    void recordPastPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        if (startNanos >= getWindowStartNanos(data, nowNanos)) {
            recordPermits(data, nowNanos, nowNanos, cost);
        }
    }

    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        if (startNanos >= getWindowStartNanos(data, nowNanos)) {
            data.setSlot(usedPermitsSlot, Math.max(0, data.getSlot(usedPermitsSlot) - cost));
        }
    }

    @Override
    long getWindowStartNanos(LimitData data, long nowNanos) {
        getUsedPermits(data, nowNanos);
        return data.getSlot(windowEndSlot) - periodNanos;
    }

    /** Also copies usage above the capacity, so that lowering a quota and raising it again loses none. */
    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        recordPermits(data, nowNanos, nowNanos, previous.getUsedPermits(previousData, nowNanos));
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return data.getSlot(usedPermitsSlot) == 0 ? 0 : data.getSlot(windowEndSlot);
    }

    @Override
    public long getLeaseDeadlineNanos(LimitData data, long nowNanos) {
        getUsedPermits(data, nowNanos);
        return isQuota() ? data.getSlot(windowEndSlot) - 1 : Long.MAX_VALUE;
    }

    /** A quota's lease is closed in the window in which it was issued. If that window has ended, it counts no more. */
    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        if (!isQuota() || closedAtNanos >= data.getSlot(windowEndSlot) - periodNanos) {
            recordPermits(data, closedAtNanos, closedAtNanos, admittedCount);
        }
    }

    private boolean isQuota() {
        return periodNanos >= MIN_QUOTA_PERIOD_NANOS;
    }
}
