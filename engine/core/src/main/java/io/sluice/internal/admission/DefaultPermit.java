package io.sluice.internal.admission;

import io.sluice.Outcome;
import io.sluice.internal.concurrent.StackHeadroom;
import io.sluice.internal.concurrent.VarHandles;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.state.LimiterState;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The state of one admitted call. It ends the call exactly once, on the lease or on the limiter states.
 *
 * <p>A permit is all that most calls allocate, so it comes in three sizes: 24 bytes for a leased call, 32 bytes with a
 * start time and a key, and 48 bytes with the details that load shedding, shadow rules and cluster rules need.
 */
sealed class DefaultPermit implements AdmissionResult.Admitted {
    /** A timestamp that was not read. */
    static final long UNTIMED = Long.MIN_VALUE;

    private static final VarHandle FLAGS = VarHandles.findField(MethodHandles.lookup(), "flags", int.class);
    private static final int RELEASED = 1;
    private static final int REPORTED = 2;
    private static final int SAMPLED = 4;
    private static final int FLAG_BITS = 3;

    private final PermitIssuer issuer;

    /**
     * The three flags, below the low bits of the breaker epoch at admission. While the permit's lease is open, it is
     * written only under the lease's lock bit. If {@link #findOnlyState} finds a state, it is written only under that
     * state's lock. Otherwise it is updated atomically.
     */
    private int flags;

    private static sealed class Timed extends DefaultPermit {
        private final @Nullable LimiterState keyedState;
        private final long startNanos;

        Timed(PermitIssuer issuer, int flags, @Nullable LimiterState keyedState, long startNanos) {
            super(issuer, flags);
            this.keyedState = keyedState;
            this.startNanos = startNanos;
        }

        @Override
        final long getStartNanos() {
            return startNanos;
        }

        @Override
        final @Nullable LimiterState findKeyedState() {
            return keyedState;
        }
    }

    private static final class Detailed extends Timed {
        private final int @Nullable [] inFlightAtStart;
        private final boolean @Nullable [] skippedRules;
        private final @Nullable CompletionCallback callback;

        Detailed(
                AdmissionPath path,
                int flags,
                @Nullable LimiterState keyedState,
                long startNanos,
                int @Nullable [] inFlightAtStart,
                boolean @Nullable [] skippedRules,
                @Nullable CompletionCallback callback) {
            super(path, flags, keyedState, startNanos);
            this.inFlightAtStart = inFlightAtStart;
            this.skippedRules = skippedRules;
            this.callback = callback;
        }
    }

    private DefaultPermit(PermitIssuer issuer, int flags) {
        this.issuer = issuer;
        this.flags = flags;
    }

    /**
     * Admits a call from {@code lease}, or returns null. The clock read and the allocation precede the admission, so
     * that neither can fail and leave a call without its permit.
     */
    static @Nullable DefaultPermit tryCreateLeased(PermitLease lease) {
        int leaseWord = lease.readWordIfAvailable();
        if (leaseWord == PermitLease.UNAVAILABLE) {
            return null;
        }
        long nowNanos = lease.readClockIfDue(leaseWord);
        DefaultPermit permit =
                lease.measuresLatency() ? new Timed(lease, 0, null, nowNanos) : new DefaultPermit(lease, 0);
        return lease.tryAcquire(leaseWord, nowNanos) ? permit : null;
    }

    /** Creates the permit of the call that created {@code lease}. */
    static DefaultPermit createFirstLeased(PermitLease lease, long nowNanos) {
        return new Timed(lease, sampleLatency(lease.getPath().getContext(), nowNanos), null, nowNanos);
    }

    /**
     * Creates the permit of a call that was admitted under the locks of {@code path}, which are still held.
     *
     * @param nowNanos {@link #UNTIMED} for a call in a batch
     */
    static DefaultPermit createLocked(
            AdmissionPath path,
            @Nullable LimiterState keyedState,
            long nowNanos,
            int @Nullable [] inFlightAtStart,
            boolean @Nullable [] skippedRules,
            @Nullable CompletionCallback callback) {
        AdmissionContext context = path.getContext();
        int flags = (int) context.breakerEvents().getEpoch() << FLAG_BITS | sampleLatency(context, nowNanos);
        return inFlightAtStart == null && skippedRules == null && callback == null
                ? new Timed(path, flags, keyedState, nowNanos)
                : new Detailed(path, flags, keyedState, nowNanos, inFlightAtStart, skippedRules, callback);
    }

    @Override
    public final void success() {
        StackHeadroom.checkForCompletion();
        if (!trySucceedWithoutClock()) {
            endCall(Outcome.SUCCESS, REPORTED | RELEASED);
        }
    }

    @Override
    public final void finish(Outcome outcome) {
        StackHeadroom.checkForCompletion();
        if (!(issuer.getPath().getContext().plan().isSuccess(outcome) && trySucceedWithoutClock())) {
            endCall(outcome, REPORTED | RELEASED);
        }
    }

    @Override
    public final void timedOut() {
        StackHeadroom.checkForCompletion();
        endCall(Outcome.FAILURE, REPORTED);
    }

    /** Returns the admission time, or {@link #UNTIMED}. */
    long getStartNanos() {
        return UNTIMED;
    }

    /** Returns the state that the path omits, or null if the path is resolved. */
    @Nullable
    LimiterState findKeyedState() {
        return null;
    }

    final @Nullable PermitLease findLease() {
        return issuer instanceof PermitLease lease ? lease : null;
    }

    final @Nullable CompletionCallback findCallback() {
        return this instanceof Detailed detailed ? detailed.callback : null;
    }

    /** Returns whether the shadow rule at {@code ruleIndex} rejected the call, and so did not count it. */
    final boolean isRuleSkipped(int ruleIndex) {
        return this instanceof Detailed detailed && detailed.skippedRules != null && detailed.skippedRules[ruleIndex];
    }

    /** Returns the rule's calls in flight at admission, or 0 if the rule had leases or no rule sheds load. */
    final int getInFlightAtStart(int ruleIndex) {
        return this instanceof Detailed detailed && detailed.inFlightAtStart != null
                ? detailed.inFlightAtStart[ruleIndex]
                : 0;
    }

    /** Returns the breaker epoch at admission. It is exact unless 2^29 transitions happened during the call. */
    final long getEpoch(BreakerEvents breakerEvents) {
        if (issuer instanceof PermitLease lease) {
            return lease.getEpoch();
        }
        long currentEpoch = breakerEvents.getEpoch();
        return currentEpoch - ((currentEpoch - (flags >>> FLAG_BITS)) & (-1 >>> FLAG_BITS));
    }

    /** Ends a successful call with one atomic operation, if nothing needs its latency. */
    private boolean trySucceedWithoutClock() {
        if (issuer instanceof PermitLease lease) {
            return !(this instanceof Timed) && trySucceedOnLease(lease);
        }
        LimiterState state = findOnlyState();
        return state != null && (flags & SAMPLED) == 0 && trySucceedOnState(state);
    }

    /** Returns the state in which the call holds a slot, if it is the only one and its limits need no outcome. */
    private @Nullable LimiterState findOnlyState() {
        return issuer instanceof AdmissionPath path && path.hasOnlyPlainRule() && !(this instanceof Detailed)
                ? path.getState(0, findKeyedState())
                : null;
    }

    /** Marks the permit and releases its slot under one lock. Returns false after a reload, or if calls are waiting. */
    private boolean trySucceedOnState(LimiterState state) {
        AdmissionPath path = issuer.getPath();
        state.lockWithoutMigration();
        try {
            if (!path.getContext().version().isActive() || state.findWaitQueue() != null) {
                return false;
            }
            if ((addFlags(REPORTED | RELEASED) & RELEASED) == 0) {
                state.releaseSlot();
                path.getContext().metrics().recordCompletion(null, true);
            }
            return true;
        } finally {
            state.unlock();
        }
    }

    /** Sets {@code requestedFlags} as one atomic step, and returns the previous flags. */
    private int claimFlags(int requestedFlags) {
        LimiterState state = findOnlyState();
        if (state == null) {
            return (int) FLAGS.getAndBitwiseOr(this, requestedFlags);
        }
        state.lockWithoutMigration();
        int previousFlags = addFlags(requestedFlags);
        state.unlockUnmodified();
        return previousFlags;
    }

    /** Returns the previous flags. The caller holds the lock that guards them. */
    private int addFlags(int addedFlags) {
        int previousFlags = flags;
        flags = previousFlags | addedFlags;
        return previousFlags;
    }

    /** Marks the permit and counts the success with one atomic operation. Returns false if the lease is closed. */
    private boolean trySucceedOnLease(PermitLease lease) {
        int leaseWord = lease.lockIfOpen();
        if (leaseWord == PermitLease.UNAVAILABLE) {
            return false;
        }
        lease.unlock(leaseWord, (addFlags(REPORTED | RELEASED) & RELEASED) == 0);
        return true;
    }

    /**
     * Performs each of {@code requestedFlags} that has not been performed yet: the report, the release, or both. If the
     * ticker throws, the call still ends, as of its admission, and its latency is not recorded.
     */
    private void endCall(Outcome outcome, int requestedFlags) {
        if (issuer instanceof PermitLease lease) {
            endLeasedCall(lease, outcome, requestedFlags);
        } else {
            endCallOnStates(outcome, requestedFlags, UNTIMED);
        }
    }

    private void endLeasedCall(PermitLease lease, Outcome outcome, int requestedFlags) {
        long nowNanos = Math.max(getStartNanos(), lease.getLeasedAtNanos());
        boolean endedOnLease = false;
        try {
            nowNanos = lease.getPath().getContext().clock().readNanos();
            endedOnLease = trySucceedTimed(lease, outcome, nowNanos);
        } finally {
            if (!endedOnLease) {
                try {
                    lease.close();
                } finally {
                    endCallOnStates(outcome, requestedFlags, nowNanos);
                }
            }
        }
    }

    /** Returns false unless {@code outcome} is a success, the call is known not to be slow, and the lease is open. */
    private boolean trySucceedTimed(PermitLease lease, Outcome outcome, long nowNanos) {
        AdmissionContext context = lease.getPath().getContext();
        if (!(this instanceof Timed timed)
                || !context.plan().isSuccess(outcome)
                || nowNanos - timed.startNanos > context.plan().getSlowCallThresholdNanos()) {
            return false;
        }
        boolean recordsLatency = (flags & (SAMPLED | RELEASED)) == SAMPLED;
        boolean succeeded = trySucceedOnLease(lease);
        if (succeeded && recordsLatency) {
            context.metrics().getLatencyRecorder().recordLatency(nowNanos - timed.startNanos);
        }
        return succeeded;
    }

    /** {@code timestampNanos} is the current time, or {@link #UNTIMED} if the clock has not been read. */
    private void endCallOnStates(Outcome outcome, int requestedFlags, long timestampNanos) {
        AdmissionPath path = issuer.getPath();
        int previousFlags = claimFlags(requestedFlags);
        boolean report = (previousFlags & REPORTED) == 0;
        boolean release = (requestedFlags & ~previousFlags & RELEASED) != 0;
        long nowNanos = timestampNanos;
        try {
            if (report && (previousFlags & SAMPLED) != 0) {
                nowNanos = getStartNanos(); // This value remains if the ticker throws.
                nowNanos = path.getContext().clock().readNanos();
                path.getContext().metrics().getLatencyRecorder().recordLatency(nowNanos - getStartNanos());
            }
        } finally {
            if (report || release) {
                CompletionHandler.completeCall(this, path, nowNanos, report ? outcome : null, release);
            }
        }
    }

    /** Returns {@link #SAMPLED} if the latency of a call that starts at {@code nowNanos} is to be recorded, or 0. */
    private static int sampleLatency(AdmissionContext context, long nowNanos) {
        return nowNanos != UNTIMED && context.metrics().getLatencyRecorder().trySample(nowNanos) ? SAMPLED : 0;
    }
}
