package io.sluice.internal.state;

import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LimitLayout;
import io.sluice.internal.limit.RateLimit;
import io.sluice.internal.limit.SlidingWindowLimit;
import io.sluice.internal.table.KeyTable;
import io.sluice.internal.table.Rating;
import org.jspecify.annotations.Nullable;

/** Decides for one version of a rule when a key expires, and how late it is evicted. */
final class RetentionPolicy {
    /** A key in repeated use is kept this long, so that it keeps its statistics even if its limits hold nothing. */
    private static final long IDLE_RETENTION_NANOS = 1_000_000_000L;

    /** A load shedder needs many calls to learn its key's normal latency. */
    private static final long LOAD_SHEDDER_RETENTION_NANOS = 600 * IDLE_RETENTION_NANOS;

    /** A key whose last call was rejected ranks by that only while it is at least this utilized. */
    private static final double MIN_REJECTED_UTILIZATION = 0.5;

    /**
     * Without a rate, a key would expire before its second call. So a table of up to this many keys also keeps those that
     * were admitted only once.
     */
    private static final int MAX_KEYS_WITH_FIRST_CALL_RETENTION = 10_000;

    private static final int NO_SLOT = -1;

    /** The limit whose log has the time of the last admission, which saves a slot. */
    private final @Nullable SlidingWindowLimit window;

    private final int lastAdmissionSlot;
    private final long idleRetentionNanos;
    private final boolean hasRate;
    private final boolean enforcedRemotely;

    /** {@code limits} has the layout of every chain of the rule. */
    RetentionPolicy(
            @Nullable Limit limits, LimitLayout layout, boolean keyed, boolean loadShedding, boolean enforcedRemotely) {
        window = Limit.findFirst(limits, SlidingWindowLimit.class);
        lastAdmissionSlot = keyed && window == null ? layout.allocateSlots(1) : NO_SLOT;
        idleRetentionNanos = loadShedding ? LOAD_SHEDDER_RETENTION_NANOS : IDLE_RETENTION_NANOS;
        hasRate = Limit.findFirst(limits, RateLimit.class) != null;
        this.enforcedRemotely = enforcedRemotely;
    }

    void recordAdmission(LimitData data, long nowNanos) {
        if (lastAdmissionSlot != NO_SLOT) {
            data.setSlot(lastAdmissionSlot, nowNanos);
        }
    }

    long getLastAdmissionNanos(LimitData data) {
        if (window != null) {
            return window.getLastAdmissionNanos(data);
        }
        return lastAdmissionSlot == NO_SLOT ? 0 : data.getSlot(lastAdmissionSlot);
    }

    /** Returns whether a key with {@code admittedCount} calls is kept for a while after its last one. */
    boolean retainsIdleKey(long admittedCount, KeyTable<?> table) {
        return admittedCount > 1
                || (admittedCount == 1 && !hasRate && table.getEntryCount() <= MAX_KEYS_WITH_FIRST_CALL_RETENTION);
    }

    /**
     * Rates a key that is not pinned.
     *
     * @param minExpiryNanos a time before which the key does not expire, whatever its limits hold
     * @param retainedWhileIdle see {@link #retainsIdleKey}
     */
    void rateKey(
            Rating rating,
            @Nullable Limit limits,
            LimitData data,
            long nowNanos,
            long minExpiryNanos,
            boolean retainedWhileIdle,
            boolean lastCallRejected) {
        long lastAdmissionNanos = getLastAdmissionNanos(data);
        long expiryNanos = Math.max(minExpiryNanos, retainedWhileIdle ? lastAdmissionNanos + idleRetentionNanos : 0);
        double utilization = 0;
        boolean banned = false;
        for (Limit limit = limits; limit != null; limit = limit.getNext()) {
            utilization = Math.max(utilization, limit.getUtilization(data, nowNanos));
            banned |= limit.isBanned(data, nowNanos);
            expiryNanos = Math.max(expiryNanos, limit.getExpiryNanos(data, nowNanos));
        }
        int level = Rating.computeLevel(utilization);
        if (banned || (lastCallRejected && utilization >= MIN_REJECTED_UTILIZATION)) {
            level = banned ? Rating.BANNED : Rating.REJECTED;
        }
        // The cluster store keeps the usage of an evicted key.
        rating.set(level, expiryNanos, lastAdmissionNanos, utilization > 0 && !enforcedRemotely);
    }
}
