package io.sluice.internal.limit;

import io.sluice.rule.Rate;

/**
 * The sliding window of a larger count, whose log grows with the usage.
 *
 * <p>The newest entry is held in slots and the older ones in an {@link EntryRing}. An entry may merge several calls, and
 * has the timestamp of the last. No call therefore expires early, and no window exceeds the limit. Only the oldest entry
 * can hold calls that should have expired, and it merges at most {@code count / 400} permits, which bounds how early a
 * rejection can be. Limits below 800 log each call separately; the ring needs at most about 1,000 entries.
 *
 * <p>With thousands of keys, reading the ring is a cache miss, so entries expire lazily, when capacity is needed.
 */
final class RingWindowLimit extends SlidingWindowLimit {
    /** An entry merges at most {@code count / MERGE_DIVISOR} permits. */
    private static final int MERGE_DIVISOR = 400;

    /** An entry spans at most {@code period / 2^5}, so that the log stays accurate if the limit is lowered. */
    private static final int TIME_SLICE_BITS = 5;

    private static final int NO_SLOT = -1;

    private final int loggedPermitsSlot;
    private final int newestNanosSlot;

    /** The slot is 0 if there is no newest entry. */
    private final int newestPermitsSlot;

    private final int timeSliceShift;
    private final EntryRing ring;

    /** The slot with the cost that may still be refunded, or {@link #NO_SLOT}. */
    private final int refundableCostSlot;

    RingWindowLimit(Rate rate, LimitLayout layout) {
        this(rate, layout, NO_SLOT);
    }

    RingWindowLimit(Rate rate, LimitLayout layout, int refundableCostSlot) {
        super(rate);
        this.refundableCostSlot = refundableCostSlot;
        loggedPermitsSlot = layout.allocateSlots(1);
        newestNanosSlot = layout.allocateSlots(1);
        newestPermitsSlot = layout.allocateSlots(1);
        ring = layout.allocateRing();
        timeSliceShift = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(periodNanos) - TIME_SLICE_BITS);
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        removeExpiredEntries(data, nowNanos);
        return getLoggedPermits(data);
    }

    @Override
    public long getLastAdmissionNanos(LimitData data) {
        if (data.getSlot(newestPermitsSlot) > 0) {
            return data.getSlot(newestNanosSlot);
        }
        return ring.getSize(data) == 0 ? -periodNanos : ring.getNanos(data, ring.getSize(data) - 1);
    }

    @Override
    long computeDrainNanos(LimitData data, long nowNanos, long maxPermits) {
        return getLoggedPermits(data) <= maxPermits ? 0 : findDrainNanos(data, nowNanos, maxPermits);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        long newestPermits = data.getSlot(newestPermitsSlot);
        long newestNanos = data.getSlot(newestNanosSlot);
        boolean mergeable = newestPermits + cost <= count / MERGE_DIVISOR
                && newestNanos >> timeSliceShift == nowNanos >> timeSliceShift;
        if (!mergeable && newestPermits > 0) {
            newestPermits = flushNewestEntry(data, nowNanos);
        }
        long loggedPermits = getLoggedPermits(data) + cost;
        data.setSlot(newestNanosSlot, Math.max(nowNanos, newestNanos));
        data.setSlot(newestPermitsSlot, newestPermits + cost);
        data.setSlot(loggedPermitsSlot, loggedPermits);
        if (loggedPermits > count) {
            removeExcessEntries(data);
        }
    }

    /** A log that merges calls records the call with its newest entry, so that it needs no additional entries. */
    @Override
    void recordPastPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        if (startNanos + periodNanos <= nowNanos) {
            return;
        }
        removeExpiredEntries(data, nowNanos);
        boolean inOrder = data.getSlot(newestPermitsSlot) == 0 || startNanos >= data.getSlot(newestNanosSlot);
        if (inOrder || count / MERGE_DIVISOR > 1 || ring.getSize(data) == EntryRing.MAX_CAPACITY) {
            recordPermits(data, startNanos, startNanos, cost);
        } else {
            ring.insertEntry(data, startNanos, cost, count - 1);
            data.setSlot(loggedPermitsSlot, getLoggedPermits(data) + cost);
            removeExcessEntries(data);
        }
    }

    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        if (startNanos + periodNanos <= nowNanos) {
            return;
        }
        int index = ring.getSize(data) + 1;
        while (index > 0 && getEntryNanos(data, index - 1) >= startNanos) {
            index--;
        }
        long remaining = cost;
        while (remaining > 0 && index < ring.getSize(data)) {
            long permits = ring.getPermits(data, index);
            if (permits <= remaining) {
                ring.removeEntry(data, index);
            } else {
                ring.setEntry(data, index, ring.getNanos(data, index), permits - remaining);
            }
            remaining -= Math.min(remaining, permits);
        }
        if (index == ring.getSize(data)) {
            long refunded = Math.min(remaining, data.getSlot(newestPermitsSlot));
            data.setSlot(newestPermitsSlot, data.getSlot(newestPermitsSlot) - refunded);
            remaining -= refunded;
        }
        data.setSlot(loggedPermitsSlot, getLoggedPermits(data) - (cost - remaining));
    }

    /** Copies another ring whole, so that lowering the count loses no entry. */
    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        if (previous.getAlgorithm() instanceof RingWindowLimit window) {
            data.setSlot(loggedPermitsSlot, window.getUsedPermits(previousData, nowNanos));
            data.setSlot(newestNanosSlot, previousData.getSlot(window.newestNanosSlot));
            data.setSlot(newestPermitsSlot, previousData.getSlot(window.newestPermitsSlot));
            ring.copyEntries(data, window.ring, previousData);
        } else {
            super.copyUsage(data, previous, previousData, nowNanos);
        }
    }

    @Override
    void replayEntries(LimitData data, long nowNanos, RateLimit target, LimitData targetData) {
        removeExpiredEntries(data, nowNanos);
        for (int index = 0; index <= ring.getSize(data); index++) {
            long timeNanos = getEntryNanos(data, index);
            if (getEntryPermits(data, index) > 0) {
                target.recordPermits(targetData, timeNanos, timeNanos, getEntryPermits(data, index));
            }
        }
    }

    /** Returns when the oldest entry expires; {@link Long#MAX_VALUE} if the log is empty. */
    long getNextExpiryNanos(LimitData data) {
        return getLoggedPermits(data) == 0 ? Long.MAX_VALUE : getEntryNanos(data, 0) + periodNanos;
    }

    /** Returns the permits in the log, including expired entries that have not been removed. */
    long getLoggedPermits(LimitData data) {
        return data.getSlot(loggedPermitsSlot);
    }

    void removeExpiredEntries(LimitData data, long nowNanos) {
        while (getNextExpiryNanos(data) <= nowNanos) {
            removeOldestEntry(data);
        }
    }

    void removeOldestEntry(LimitData data) {
        data.setSlot(loggedPermitsSlot, getLoggedPermits(data) - getEntryPermits(data, 0));
        if (ring.getSize(data) == 0) {
            data.setSlot(newestPermitsSlot, 0);
        } else {
            ring.removeOldestEntry(data);
        }
    }

    private long findDrainNanos(LimitData data, long nowNanos, long maxPermits) {
        long excess = getUsedPermits(data, nowNanos) - maxPermits;
        long drainNanos = 0;
        for (int index = 0; excess > 0; index++) {
            excess -= getEntryPermits(data, index);
            drainNanos = getEntryNanos(data, index) + periodNanos - nowNanos;
        }
        return drainNanos;
    }

    /** Above the limit, only the newest {@code count} permits that are not refunded determine the wait. */
    private void removeExcessEntries(LimitData data) {
        long minPermits = count + (refundableCostSlot == NO_SLOT ? 0 : data.getSlot(refundableCostSlot));
        while (ring.getSize(data) > 0 && getLoggedPermits(data) - ring.getPermits(data, 0) >= minPermits) {
            removeOldestEntry(data);
        }
    }

    /** Moves the newest entry into the ring if it has not expired and fits. Returns the permits that it keeps. */
    private long flushNewestEntry(LimitData data, long nowNanos) {
        if (ring.isFull(data)) {
            removeExpiredEntries(data, nowNanos);
        }
        long newestPermits = data.getSlot(newestPermitsSlot);
        if (newestPermits == 0 || ring.getSize(data) == EntryRing.MAX_CAPACITY) {
            return newestPermits;
        }
        ring.addEntry(data, data.getSlot(newestNanosSlot), newestPermits, count - 1);
        return 0;
    }

    /** Index 0 is the oldest entry, and the index after the ring's last is the newest. */
    private long getEntryNanos(LimitData data, int index) {
        return index == ring.getSize(data) ? data.getSlot(newestNanosSlot) : ring.getNanos(data, index);
    }

    private long getEntryPermits(LimitData data, int index) {
        return index == ring.getSize(data) ? data.getSlot(newestPermitsSlot) : ring.getPermits(data, index);
    }
}
