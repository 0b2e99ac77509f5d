package io.sluice.internal.limit;

import io.sluice.internal.limit.Limit.CallResult;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Limit} that lets threads lease batches of calls and admit them without the lock. A rule issues leases only
 * if all its limits are leasable.
 */
public interface Leasable {
    /** Returns the lowest {@link #getLeasableCalls} in {@code chain}; 0 if a limit is not leasable. */
    static long getChainLeasableCalls(@Nullable Limit chain, LimitData data, long nowNanos) {
        long maxCalls = Long.MAX_VALUE;
        for (Limit limit = chain; limit != null; limit = limit.getNext()) {
            maxCalls = Math.min(
                    maxCalls, limit instanceof Leasable leasable ? leasable.getLeasableCalls(data, nowNanos) : 0);
        }
        return maxCalls;
    }

    /** Returns the lowest {@link #getMaxInFlight} in {@code chain}. */
    static long getChainMaxInFlight(@Nullable Limit chain) {
        long maxInFlight = Integer.MAX_VALUE;
        for (Limit limit = chain; limit != null; limit = limit.getNext()) {
            if (limit instanceof Leasable leasable) {
                maxInFlight = Math.min(maxInFlight, leasable.getMaxInFlight());
            }
        }
        return maxInFlight;
    }

    /** Returns the earliest {@link #getLeaseDeadlineNanos} in {@code chain}. */
    static long getChainLeaseDeadlineNanos(@Nullable Limit chain, LimitData data, long nowNanos) {
        long deadlineNanos = Long.MAX_VALUE;
        for (Limit limit = chain; limit != null; limit = limit.getNext()) {
            if (limit instanceof Leasable leasable) {
                deadlineNanos = Math.min(deadlineNanos, leasable.getLeaseDeadlineNanos(data, nowNanos));
            }
        }
        return deadlineNanos;
    }

    /** Returns how many calls of cost 1 all leases together may hold without violating the limit. */
    long getLeasableCalls(LimitData data, long nowNanos);

    /** Returns the maximum number of calls in flight, including leased concurrency slots. */
    default long getMaxInFlight() {
        return Integer.MAX_VALUE;
    }

    /**
     * Returns the last instant at which a lease that is issued now may admit a call, or {@link Long#MAX_VALUE}. Every
     * call on a lease with a deadline reads the clock, and the lease's {@code closedAtNanos} is at most its deadline.
     */
    default long getLeaseDeadlineNanos(LimitData data, long nowNanos) {
        return Long.MAX_VALUE;
    }

    /**
     * Records the calls of a closed lease, whose individual times are not known.
     *
     * @param epoch the engine's circuit breaker epoch when the lease was issued
     * @param succeededCount how many of the admitted calls completed successfully on the lease
     */
    default void reconcileLease(
            LimitData data,
            long leasedAtNanos,
            long closedAtNanos,
            long epoch,
            int admittedCount,
            int succeededCount) {}

    /** Whether this completion could stop admissions, so that leases must be revoked before it is recorded. */
    default boolean requiresLeaseRevocation(long nowNanos, long startNanos, CallResult result) {
        return false;
    }
}
