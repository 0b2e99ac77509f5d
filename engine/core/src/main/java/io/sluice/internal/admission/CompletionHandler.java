package io.sluice.internal.admission;

import io.sluice.Outcome;
import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.CompletionListener;
import io.sluice.internal.limit.Leasable;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.internal.limit.Refundable;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.Reservations;
import org.jspecify.annotations.Nullable;

/** Applies the end of a call to its limiter states, locking one at a time, and then notifies their waiters. */
final class CompletionHandler {
    private CompletionHandler() {}

    /**
     * Ends the call of {@code permit}. The caller holds no lock.
     *
     * @param timestampNanos the current time, or {@link DefaultPermit#UNTIMED} if the clock has not been read
     * @param outcome null if a timeout has already reported the outcome
     * @param release whether the call releases its concurrency slots
     */
    static void completeCall(
            DefaultPermit permit, AdmissionPath path, long timestampNanos, @Nullable Outcome outcome, boolean release) {
        int index = 0;
        boolean hasWaiters = false;
        try {
            path.getContext().metrics().recordCompletion(outcome, release);
            if (permit.findCallback() instanceof CompletionCallback callback) {
                callback.handleCompletion(outcome, release);
            }
            long nowNanos = timestampNanos == DefaultPermit.UNTIMED && path.observesOutcomes()
                    ? path.getContext().clock().readNanos()
                    : timestampNanos;
            while (index < path.getRuleCount()) {
                if (!holdsSlot(permit, path, index)) {
                    index++;
                    continue;
                }
                LimiterState state = path.getState(index, permit.findKeyedState());
                state.lock();
                try {
                    recordOutcome(permit, path, index, state, nowNanos, outcome);
                    index++;
                    if (release) {
                        state.releaseSlot();
                    }
                    hasWaiters |= state.findWaitQueue() != null;
                } finally {
                    state.unlock();
                }
            }
        } catch (Throwable failure) {
            hasWaiters = true;
            abortCompletion(permit, path, index, outcome, release);
            throw failure;
        } finally {
            path.getContext().breakerEvents().dispatchEvents();
            if (hasWaiters) {
                path.notifyWaiters(permit.findKeyedState());
            }
        }
    }

    /**
     * Ends the call on the states from {@code firstIndex} on, after an error. It reads no clock, so the limits see a call
     * without latency, and it releases each slot whatever else fails.
     */
    private static void abortCompletion(
            DefaultPermit permit, AdmissionPath path, int firstIndex, @Nullable Outcome outcome, boolean release) {
        for (int index = firstIndex; index < path.getRuleCount(); index++) {
            if (holdsSlot(permit, path, index)) {
                LimiterState state = path.getState(index, permit.findKeyedState());
                state.lockWithoutMigration();
                try {
                    recordOutcome(permit, path, index, state, Math.max(0, permit.getStartNanos()), outcome);
                } catch (Throwable _) {
                    // The caller reports the first error.
                } finally {
                    if (release) {
                        state.releaseSlot();
                    }
                    state.unlock();
                }
            }
        }
    }

    private static boolean holdsSlot(DefaultPermit permit, AdmissionPath path, int ruleIndex) {
        return path.getRule(ruleIndex).getRole() != CompiledRule.Role.YIELDING && !permit.isRuleSkipped(ruleIndex);
    }

    /** {@code state} is locked, and still counts the call as in flight. */
    private static void recordOutcome(
            DefaultPermit permit,
            AdmissionPath path,
            int ruleIndex,
            LimiterState state,
            long timestampNanos,
            @Nullable Outcome outcome) {
        if (permit.findLease() instanceof PermitLease lease
                && state.findReservations() instanceof Reservations reservations) {
            reservations.revokeLease(lease);
        }
        if (outcome == null) {
            return;
        }
        // After a reload this is a newer version than the path has.
        BoundRule current = state.getBoundRule();
        CallResult result = current.classifyOutcome(outcome);
        if (current.observesOutcomes()) {
            long nowNanos = timestampNanos == DefaultPermit.UNTIMED
                    ? path.getContext().clock().readNanos()
                    : timestampNanos;
            CallCompletion completion = createCompletion(permit, path, ruleIndex, nowNanos, result);
            reportToLimits(state, completion);
            // An untimed call predates counts=failures, and a refund could return the permit of another call.
            if (permit.getStartNanos() != DefaultPermit.UNTIMED) {
                settlePermits(state, completion, path.getCost(ruleIndex), current.isRefundable(outcome));
            }
        }
        if (result == CallResult.FAILURE) {
            current.getRuleState().recordFailure();
        }
    }

    private static CallCompletion createCompletion(
            DefaultPermit permit, AdmissionPath path, int ruleIndex, long nowNanos, CallResult result) {
        long startNanos = permit.getStartNanos();
        return new CallCompletion(
                nowNanos,
                startNanos == DefaultPermit.UNTIMED
                        ? path.getRule(ruleIndex).getBoundRule().getLatestAdmissionNanos(nowNanos)
                        : startNanos,
                permit.getEpoch(path.getContext().breakerEvents()),
                result,
                path.getState(ruleIndex, permit.findKeyedState()).getInFlight(),
                permit.getInFlightAtStart(ruleIndex),
                path.getPriority(),
                permit.findLease() instanceof PermitLease lease ? lease.getClosedAtNanos() : startNanos);
    }

    private static void reportToLimits(LimiterState state, CallCompletion completion) {
        long endNanos = completion.endNanos();
        long startNanos = completion.startNanos();
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (state.findReservations() != null
                    && limit instanceof Leasable leasable
                    && leasable.requiresLeaseRevocation(endNanos, startNanos, completion.result())) {
                state.revokeLeases();
            }
            if (limit instanceof CompletionListener listener) {
                listener.recordCompletion(completion);
            }
        }
    }

    private static void settlePermits(LimiterState state, CallCompletion completion, long cost, boolean refund) {
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit instanceof Refundable refundable) {
                refundable.settlePermits(state, completion, cost, refund);
            }
        }
    }
}
