package io.sluice.internal.limit;

import io.sluice.rule.Rate;

/**
 * The sliding window of a small count. Each permit has one slot with the time at which it expires, newest first, so a
 * decision reads one slot and the log needs no other state. It overwrites the oldest permits, so it supports no refunds.
 */
final class InlineWindowLimit extends SlidingWindowLimit {
    /** Above this count, the slots would take more memory than the ring of a key with few calls. */
    static final int MAX_COUNT = 10;

    private final int firstSlot;
    private final int slotCount;

    InlineWindowLimit(Rate rate, LimitLayout layout) {
        super(rate);
        slotCount = (int) rate.count();
        firstSlot = layout.allocateSlots(slotCount);
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        return countPermitsExpiringAfter(data, nowNanos);
    }

    @Override
    public long getLastAdmissionNanos(LimitData data) {
        return data.getSlot(firstSlot) - periodNanos;
    }

    @Override
    long computeDrainNanos(LimitData data, long nowNanos, long maxPermits) {
        return maxPermits >= slotCount ? 0 : Math.max(0, data.getSlot(firstSlot + (int) maxPermits) - nowNanos);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        long[] words = data.getWords();
        int first = data.getPrefixLength() + firstSlot;
        int addedCount = (int) Math.min(cost, slotCount);
        long expiryNanos = Math.max(nowNanos + periodNanos, words[first]);
        for (int index = slotCount - 1; index >= 0; index--) {
            words[first + index] = index < addedCount ? expiryNanos : words[first + index - addedCount];
        }
    }

    @Override
    void recordPastPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        long expiryNanos = startNanos + periodNanos;
        int newerCount = countPermitsExpiringAfter(data, expiryNanos);
        for (int index = slotCount - 1; index >= newerCount; index--) {
            boolean added = index - newerCount < cost;
            data.setSlot(firstSlot + index, added ? expiryNanos : data.getSlot(firstSlot + index - (int) cost));
        }
    }

    @Override
    void replayEntries(LimitData data, long nowNanos, RateLimit target, LimitData targetData) {
        for (int index = countPermitsExpiringAfter(data, nowNanos) - 1; index >= 0; index--) {
            long timeNanos = data.getSlot(firstSlot + index) - periodNanos;
            target.recordPermits(targetData, timeNanos, timeNanos, 1);
        }
    }

    private int countPermitsExpiringAfter(LimitData data, long timeNanos) {
        int permitCount = 0;
        while (permitCount < slotCount && data.getSlot(firstSlot + permitCount) > timeNanos) {
            permitCount++;
        }
        return permitCount;
    }
}
