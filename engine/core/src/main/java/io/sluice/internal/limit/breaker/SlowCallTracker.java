package io.sluice.internal.limit.breaker;

/**
 * Classifies each call of one epoch as slow or fast exactly once: when it completes, or when it is found <em>overdue</em>,
 * which means in flight for longer than {@code slow-after}.
 *
 * <p>A call is identified by an upper bound of its admission time: the exact time, or the end of its lease. A fast call
 * is therefore never overdue. An overdue call leaves {@link #pendingCalls}, whose buckets then cover at most {@code
 * slow-after}, so the memory does not depend on the number of calls that never complete.
 */
final class SlowCallTracker {
    private static final int SHALLOW_BYTES = 56;

    private final OutcomeWindow window;
    private final InFlightCalls pendingCalls = new InFlightCalls();
    private long slowAfterNanos;

    /** The calls in flight that the window has already counted. */
    private long overdueCount;

    /** The earliest admission that was tracked. Earlier calls predate the reload that added {@code slow-after}. */
    private long firstAdmissionNanos = Long.MAX_VALUE;

    /** A lower bound for the admission times on outstanding leases, whose calls are not tracked yet. */
    private long oldestLeaseNanos = Long.MAX_VALUE;

    SlowCallTracker(long slowAfterNanos, long windowNanos) {
        this.slowAfterNanos = slowAfterNanos;
        window = new OutcomeWindow(windowNanos);
    }

    OutcomeWindow getWindow() {
        return window;
    }

    /** Applies a reload. Pending calls are measured against the new threshold, and overdue ones stay counted. */
    void reconfigure(long newSlowAfterNanos, long windowNanos, long nowNanos) {
        window.changeLength(windowNanos, nowNanos);
        slowAfterNanos = newSlowAfterNanos;
    }

    boolean isSlow(long durationNanos) {
        return durationNanos > slowAfterNanos;
    }

    /** Returns the earliest time at which a call can be overdue, or {@link Long#MAX_VALUE}. */
    long getDeadlineNanos() {
        long oldestNanos = Math.min(pendingCalls.getOldestNanos(), oldestLeaseNanos);
        return oldestNanos == Long.MAX_VALUE ? Long.MAX_VALUE : oldestNanos + slowAfterNanos + 1;
    }

    void addCalls(long admittedByNanos, int callCount) {
        pendingCalls.addCalls(admittedByNanos, callCount, slowAfterNanos);
        firstAdmissionNanos = Math.min(firstAdmissionNanos, admittedByNanos);
    }

    /** Sets a deadline for the calls of a lease that is issued at {@code nowNanos}. */
    void anticipateLease(long nowNanos) {
        oldestLeaseNanos = Math.min(oldestLeaseNanos, nowNanos);
    }

    /** Removes a completed call. Returns false if it was counted when it became overdue. */
    boolean removeCall(long admittedByNanos) {
        if (pendingCalls.removeCall(admittedByNanos) || overdueCount == 0 || admittedByNanos < firstAdmissionNanos) {
            return true;
        }
        overdueCount--;
        return false;
    }

    /**
     * Counts the overdue calls as slow, and returns whether there were any. If the deadline has passed, the caller has
     * revoked all leases.
     */
    boolean recordOverdueCalls(long nowNanos) {
        if (nowNanos < getDeadlineNanos()) {
            return false;
        }
        oldestLeaseNanos = Long.MAX_VALUE;
        window.advanceTo(nowNanos);
        boolean found = false;
        while (!pendingCalls.isEmpty() && isSlow(nowNanos - pendingCalls.getOldestNanos())) {
            long callCount = pendingCalls.getOldestCallCount();
            window.addCalls(nowNanos, callCount, callCount);
            pendingCalls.removeOldestCalls();
            overdueCount += callCount;
            found = true;
        }
        return found;
    }

    /** Discards the calls in flight, because a new epoch starts. */
    void clearCalls() {
        pendingCalls.clear();
        overdueCount = 0;
        oldestLeaseNanos = Long.MAX_VALUE;
    }

    /** Returns when the window becomes empty, or {@link Long#MAX_VALUE} while a tracked call is in flight. */
    long getExpiryNanos() {
        return pendingCalls.isEmpty() && overdueCount == 0 ? window.getExpiryNanos() : Long.MAX_VALUE;
    }

    int estimateRetainedBytes() {
        return SHALLOW_BYTES + window.estimateRetainedBytes() + pendingCalls.estimateRetainedBytes();
    }
}
