package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import org.jspecify.annotations.Nullable;

/**
 * One limit of a rule. A {@linkplain #isShareable shareable} limit is one object for all keys, and keeps each key's usage
 * in the {@link LimitData} that it is handed. Any other limit is created for each key, and may use its own fields.
 *
 * <p>Admission is all or nothing: the engine calls {@link #computeDelayNanos} on every limit of a call, and {@link
 * #consumePermits} only if every delay is 0. This is a class, so that both calls dispatch through a vtable.
 *
 * <p>Everything else is an optional capability, which the engine tests for only on paths that need it:
 *
 * <ul>
 *   <li>{@link Leasable}: threads may admit batches of calls without the lock.
 *   <li>{@link CompletionListener}: receives the result and timing of each call.
 *   <li>{@link Refundable}: settles permits under {@code counts=failures}.
 *   <li>{@link LoadShedder}: also receives rejections, and may read a sensor.
 *   <li>{@link Migratable}: keeps its fields across a reload.
 * </ul>
 *
 * <p>The caller holds the lock of the limiter state that owns the limit, except in {@link LoadShedder#pollSensor}.
 * Times are nanoseconds since the engine started. They may decrease slightly from one call to the next, because a
 * completing call reads the clock before it takes the lock.
 *
 * <p>The limits of one rule form a chain, an intrusive linked list. A key can prepend its own limits to a shared chain.
 */
public abstract class Limit {
    /** A delay that ends when another call completes, at a time that is not known. */
    public static final long UNKNOWN_DELAY = -1;

    /** The delay of a call that the limit will never admit. */
    public static final long INFINITE_DELAY = Long.MAX_VALUE;

    /** The default result of {@link #getRetryAfterNanos}. */
    public static final long DEFAULT_RETRY_AFTER_NANOS = 1_000_000_000L;

    private static final int TYPICAL_BYTES = 64;

    private @Nullable Limit next;

    /** The category under which a limit's rejections are reported. */
    public enum Kind {
        RATE,
        CONCURRENCY,
        BREAKER,
        OVERLOAD
    }

    /** A call's outcome as one rule classifies it. */
    public enum CallResult {
        SUCCESS,
        FAILURE,
        IGNORED
    }

    public abstract Kind getKind();

    /**
     * Computes how long a call must wait for this limit, and consumes nothing.
     *
     * @param cost the rate permits that the call needs
     * @param reservedCost the rate permits reserved for earlier waiters and for leases
     * @param inFlight the concurrency slots that other calls hold or have reserved
     * @return 0 to admit, a positive duration, {@link #UNKNOWN_DELAY} or {@link #INFINITE_DELAY}
     */
    public abstract long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority);

    /**
     * Records an admitted call.
     *
     * @param dueNanos the scheduled admission time; earlier than {@code nowNanos} only for a waiter that woke late
     * @param inFlight the calls in flight, including this one
     */
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {}

    /** Whether a delay only counts down while the state is unmodified, so that the engine may cache a rejection. */
    public boolean isDelayStable() {
        return true;
    }

    /** Returns the retry-after time to report when the delay is unknown or infinite. */
    public long getRetryAfterNanos() {
        return DEFAULT_RETRY_AFTER_NANOS;
    }

    /** Returns the current usage for monitoring, or null if the limit is not one of the rule's. */
    public abstract @Nullable Usage getUsage(LimitData data, long nowNanos, long inFlight);

    /** Returns the eviction weight: from 0, if discarding the state changes nothing, to 1, if no call is admitted. */
    public double getUtilization(LimitData data, long nowNanos) {
        return 0;
    }

    /** Returns whether this limit knows of a ban of the key, which is then evicted last. */
    public boolean isBanned(LimitData data, long nowNanos) {
        return false;
    }

    /**
     * Returns when the state will equal a new key's if there are no more calls. The result is at most {@code nowNanos}
     * exactly if that is the case already; a later one may be too early, and is {@link Long#MAX_VALUE} for never.
     */
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return getUtilization(data, nowNanos) == 0 ? 0 : Long.MAX_VALUE;
    }

    /** Returns whether the limit keeps all its state in the {@link LimitData}, so that all keys can share it. */
    public boolean isShareable() {
        return false;
    }

    /** Returns the approximate heap size of this object and of what it owns. */
    public int estimateRetainedBytes() {
        return TYPICAL_BYTES;
    }

    public final @Nullable Limit getNext() {
        return next;
    }

    /** Links this limit in front of {@code chain}, and returns it as the new head. */
    public final Limit prependTo(@Nullable Limit chain) {
        next = chain;
        return this;
    }

    /** Returns the first limit in {@code chain} that is an instance of {@code type}, a class or a capability. */
    public static <T> @Nullable T findFirst(@Nullable Limit chain, Class<T> type) {
        for (Limit limit = chain; limit != null; limit = limit.next) {
            if (type.isInstance(limit)) {
                return type.cast(limit);
            }
        }
        return null;
    }

    /** Returns the highest {@link #getUtilization} in {@code chain}. */
    public static double getChainUtilization(@Nullable Limit chain, LimitData data, long nowNanos) {
        double utilization = 0;
        for (Limit limit = chain; limit != null; limit = limit.next) {
            utilization = Math.max(utilization, limit.getUtilization(data, nowNanos));
        }
        return utilization;
    }

    /** Returns the latest {@link #getExpiryNanos} in {@code chain}. */
    public static long getChainExpiryNanos(@Nullable Limit chain, LimitData data, long nowNanos) {
        long expiryNanos = 0;
        for (Limit limit = chain; limit != null; limit = limit.next) {
            expiryNanos = Math.max(expiryNanos, limit.getExpiryNanos(data, nowNanos));
        }
        return expiryNanos;
    }
}
