package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;

/** {@code ban}: rejects every call for a fixed time after a rate is exceeded. Rejected calls do not extend the ban. */
public final class BanLimit extends Limit implements Leasable {
    private static final double NANOS_PER_SECOND = 1e9;

    private final long durationNanos;
    private final int endSlot;

    public BanLimit(Duration duration, LimitLayout layout) {
        durationNanos = duration.toNanos();
        endSlot = layout.allocateSlots(1);
    }

    /** Starts the ban and returns true, unless it is already active. */
    public boolean tryStart(LimitData data, long nowNanos) {
        boolean inactive = getRemainingNanos(data, nowNanos) == 0;
        if (inactive) {
            data.setSlot(endSlot, nowNanos + durationNanos);
        }
        return inactive;
    }

    public long getRemainingNanos(LimitData data, long nowNanos) {
        return Math.max(0, data.getSlot(endSlot) - nowNanos);
    }

    @Override
    public Kind getKind() {
        return Kind.RATE;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return getRemainingNanos(data, nowNanos);
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        double remainingSeconds = (double) getRemainingNanos(data, nowNanos) / NANOS_PER_SECOND;
        return new Usage("ban", remainingSeconds, (double) durationNanos / NANOS_PER_SECOND, Duration.ZERO);
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return getRemainingNanos(data, nowNanos) == 0 ? 0 : 1;
    }

    @Override
    public boolean isBanned(LimitData data, long nowNanos) {
        return getRemainingNanos(data, nowNanos) > 0;
    }

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return getRemainingNanos(data, nowNanos) == 0 ? Long.MAX_VALUE : 0;
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return data.getSlot(endSlot);
    }

    @Override
    public boolean isShareable() {
        return true;
    }

    /** Continues the ban of {@code previous}, for at most this limit's duration. */
    void copyBan(LimitData data, BanLimit previous, LimitData previousData, long nowNanos) {
        data.setSlot(endSlot, Math.min(previousData.getSlot(previous.endSlot), nowNanos + durationNanos));
    }
}
