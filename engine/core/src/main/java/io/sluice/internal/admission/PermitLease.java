package io.sluice.internal.admission;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.SpinBackoff;
import io.sluice.internal.concurrent.VarHandles;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.state.Lease;
import io.sluice.internal.state.Reservations;
import io.sluice.rule.Rule.Priority;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/**
 * A batch of calls and concurrency slots, reserved on every limiter state of a path. A thread admits calls from it with
 * one compare-and-set and no write to memory that other threads use.
 *
 * <h2>Protocol</h2>
 *
 * The {@link StripedLeasePool} creates a lease under the path's locks and adds it to each state's {@link Reservations}.
 * Calls then update only the lease's word. Any thread may {@link #close} the lease, which makes its counts final. Each
 * state then reconciles it once, under its own lock, by replacing the reservation with the actual counts.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A state counts the whole lease as consumed until it reconciles it, so a lease never exceeds a limit.
 *   <li>A state revokes all its leases before it blocks a call, migrates to a new rule or is evicted, so a lease never
 *       causes a rejection.
 *   <li>Only a success that is not slow finishes on an open lease. Any other call closes the lease and finishes on the
 *       states, as does every call that is in flight when the lease closes.
 *   <li>A lease is closed before it leaves its pool, so its calls are always either reachable or counted.
 * </ul>
 *
 * <h2>Time</h2>
 *
 * Most leases never expire, and their calls read no clock. A quota and a slow-call breaker give a lease a deadline.
 * Each call then reads the clock first, and is admitted at that instant, if it is not after the deadline. A load shedder
 * needs no exact bound, so only every {@value #CALLS_PER_EXPIRY_CHECK}th call checks its expiry.
 *
 * <h2>Lock order</h2>
 *
 * The lock bit in the word is the innermost lock. Its holder acquires no other lock.
 */
final class PermitLease implements Lease, PermitIssuer {
    static final int MAX_CALLS = 256;

    /** Replaces the word of a lease that cannot be used. */
    static final int UNAVAILABLE = -1;

    /** The time of a call that read no clock. It is before every expiry. */
    private static final long UNTIMED = Long.MIN_VALUE;

    private static final int CALLS_PER_EXPIRY_CHECK = 16;

    /** A breaker learns of the calls in flight when their lease closes, so a lease lasts this fraction of slow-after. */
    private static final int SLOW_CALL_THRESHOLD_DIVISOR = 16;

    private static final VarHandle WORD = VarHandles.findField(MethodHandles.lookup(), "word", int.class);

    // The word, from the lowest bit: the admitted count, the succeeded count, LOCKED and CLOSED.
    private static final int COUNT_BITS = 12;
    private static final int COUNT_MASK = (1 << COUNT_BITS) - 1;
    private static final int ONE_SUCCESS = 1 << COUNT_BITS;
    private static final int LOCKED = 1 << (2 * COUNT_BITS);
    private static final int CLOSED = LOCKED << 1;

    private final AdmissionPath path;
    private final RuleSetVersion version;
    private final int leasedCalls;
    private final int leasedSlots;
    private final long leasedAtNanos;
    private final long epoch;
    private final boolean measuresLatency;
    private final EngineClock clock;

    /** The upper bound of the admission times, or {@link EngineClock#NEVER}. */
    private final long deadlineNanos;

    /** A call that reads the clock is not admitted after this time. It is at most {@link #deadlineNanos}. */
    private final long expiryNanos;

    /** A call reads the clock if the admitted count has none of these bits. */
    private final int clockReadMask;

    /** Starts with the call that created the lease, and is locked until {@link #open}. */
    private volatile int word = LOCKED + 1;

    /** Published by the write that sets {@link #CLOSED}. */
    private long closedAtNanos;

    PermitLease(AdmissionPath path, int leasedCalls, int leasedSlots, long leasedAtNanos, long limitDeadlineNanos) {
        AdmissionContext context = path.getContext();
        this.path = path;
        this.leasedCalls = leasedCalls;
        this.leasedSlots = leasedSlots;
        this.leasedAtNanos = leasedAtNanos;
        version = context.version();
        epoch = context.breakerEvents().getEpoch();
        clock = context.clock();
        long slowCallNanos = context.plan().getSlowCallThresholdNanos();
        measuresLatency = slowCallNanos != Long.MAX_VALUE;
        deadlineNanos = measuresLatency
                ? Math.min(limitDeadlineNanos, leasedAtNanos + slowCallNanos / SLOW_CALL_THRESHOLD_DIVISOR)
                : limitDeadlineNanos;
        expiryNanos = path.isLoadShedding()
                ? Math.min(deadlineNanos, leasedAtNanos + LoadShedder.LEASE_DURATION_NANOS)
                : deadlineNanos;
        if (deadlineNanos != EngineClock.NEVER) {
            clockReadMask = 0;
        } else {
            clockReadMask = path.isLoadShedding() ? CALLS_PER_EXPIRY_CHECK - 1 : COUNT_MASK;
        }
    }

    /** Unlocks a new lease, once it is in its pool. Unless {@code usable}, it closes it, with no clock read to fail. */
    void open(boolean usable) {
        if (usable) {
            unlock(1, false);
        } else {
            closeLocked(1, false);
        }
    }

    /** Closes a new lease that could not be put in its pool, with no calls. */
    void discard() {
        closedAtNanos = leasedAtNanos;
        word = CLOSED;
    }

    /** Returns the word if the lease is open and has a call and a slot left, and otherwise {@link #UNAVAILABLE}. */
    int readWordIfAvailable() {
        int current = word;
        return hasCapacity(current) ? current : UNAVAILABLE;
    }

    /** Returns the current time if the call that read {@code observedWord} must check the expiry, or {@link #UNTIMED}. */
    long readClockIfDue(int observedWord) {
        return (observedWord & clockReadMask) == 0 ? clock.readNanos() : UNTIMED;
    }

    /**
     * Admits one call if the lease has not expired, and still has capacity.
     *
     * @param observedWord the result of {@link #readWordIfAvailable}
     * @param nowNanos the result of {@link #readClockIfDue}
     */
    boolean tryAcquire(int observedWord, long nowNanos) {
        if (nowNanos > expiryNanos) {
            return false;
        }
        int expected = observedWord & ~LOCKED;
        return WORD.compareAndSet(this, expected, expected + 1) || tryAcquireContended(nowNanos);
    }

    private boolean tryAcquireContended(long nowNanos) {
        for (int attempt = 0; ; attempt++) {
            SpinBackoff.backOff(attempt);
            int current = word;
            if (!hasCapacity(current)) {
                return false;
            }
            long checkedNanos = nowNanos == UNTIMED ? readClockIfDue(current) : nowNanos;
            if (checkedNanos > expiryNanos) {
                return false;
            }
            if (current < LOCKED && WORD.compareAndSet(this, current, current + 1)) {
                return true;
            }
        }
    }

    private boolean hasCapacity(int current) {
        int admitted = current & COUNT_MASK;
        return current < CLOSED
                && admitted != leasedCalls
                && admitted - (current >>> COUNT_BITS & COUNT_MASK) != leasedSlots
                && version.isActive();
    }

    /** Sets the lock bit and returns the previous word, or returns {@link #UNAVAILABLE} if the lease is closed. */
    int lockIfOpen() {
        int current = word;
        return current < LOCKED && WORD.compareAndSet(this, current, current + LOCKED) ? current : lockContended();
    }

    private int lockContended() {
        for (int attempt = 0; ; attempt++) {
            int current = word;
            if (current >= CLOSED) {
                return UNAVAILABLE;
            }
            if (current < LOCKED && WORD.compareAndSet(this, current, current + LOCKED)) {
                return current;
            }
            SpinBackoff.backOff(attempt);
        }
    }

    /** Ends the call that created the lease, because its permit could not be created. */
    void cancelFirstCall() {
        int previousWord = lockIfOpen();
        if (previousWord != UNAVAILABLE) {
            unlock(previousWord, true);
        }
    }

    /** Clears the lock bit. {@code previousWord} is the result of {@link #lockIfOpen}. */
    void unlock(int previousWord, boolean countSuccess) {
        WORD.setRelease(this, countSuccess ? previousWord + ONE_SUCCESS : previousWord);
    }

    /** Also adds the final counts to the guard's metrics. */
    @Override
    public void close() {
        int previousWord = lockIfOpen();
        if (previousWord != UNAVAILABLE) {
            closeLocked(previousWord, true);
        }
    }

    private void closeLocked(int previousWord, boolean readsClock) {
        try {
            // This value remains if the ticker throws. A time in the future would end rate windows early.
            closedAtNanos = leasedAtNanos;
            path.getContext().metrics().recordLeasedCalls(getAdmittedCount(), getSucceededCount());
            if (readsClock) {
                closedAtNanos = Math.min(clock.readNanos(), deadlineNanos);
            }
        } finally {
            word = previousWord + CLOSED;
        }
    }

    /** Returns whether a breaker needs the start time of every call. */
    boolean measuresLatency() {
        return measuresLatency;
    }

    @Override
    public AdmissionPath getPath() {
        return path;
    }

    @Override
    public int getLeasedCalls() {
        return leasedCalls;
    }

    @Override
    public int getLeasedSlots() {
        return leasedSlots;
    }

    @Override
    public long getLeasedAtNanos() {
        return leasedAtNanos;
    }

    @Override
    public Priority getPriority() {
        return path.getPriority();
    }

    @Override
    public long getEpoch() {
        return epoch;
    }

    @Override
    public long getClosedAtNanos() {
        return closedAtNanos;
    }

    @Override
    public int getAdmittedCount() {
        return word & COUNT_MASK;
    }

    @Override
    public int getSucceededCount() {
        return word >>> COUNT_BITS & COUNT_MASK;
    }
}
