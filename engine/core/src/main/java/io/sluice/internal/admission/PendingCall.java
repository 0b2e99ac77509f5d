package io.sluice.internal.admission;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.rule.Rule;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A call that its first evaluation did not decide, because it waits in a queue or for the cluster store. It survives
 * reloads and evictions by selecting its path again. One thread at a time uses it.
 */
public final class PendingCall {
    private final Supplier<PathSelector> activeSelector;
    private final QueuePosition position = new QueuePosition();
    private final long arrivalNanos;
    private final boolean mayWait;
    private PathSelector selector;
    private Call call;
    private AdmissionPath path;
    private LimitViolation lastViolation;
    private long dueNanos = EngineClock.NEVER;

    private boolean countedAsWaiting;

    /** The counted rejection by an access rule that a reload added while the call was pending. */
    private @Nullable Rejection filterRejection;

    /** The permit of an admitted call, for {@link #abandonAttempt}. */
    private @Nullable Permit permit;

    /**
     * Creates the pending form of {@code call}.
     *
     * @param selector the selector of {@code path}
     * @param activeSelector supplies the guard's selector for the active rule set version
     * @param path a resolved path
     * @param violation the result of the first evaluation
     * @param mayWait whether the caller accepts a wait in a queue
     */
    public PendingCall(
            Call call,
            PathSelector selector,
            Supplier<PathSelector> activeSelector,
            AdmissionPath path,
            LimitViolation violation,
            boolean mayWait) {
        this.call = call;
        this.selector = selector;
        this.activeSelector = activeSelector;
        this.path = path;
        this.mayWait = mayWait;
        lastViolation = violation;
        arrivalNanos = violation.getEvaluatedAtNanos();
    }

    /**
     * Copies the attributes that the rules read. The first invocation must run on the calling thread, with no lock held.
     * Later invocations have no effect.
     */
    public void captureAttributes() {
        call = selector.captureAttributes(call);
    }

    /** Selects the path again, and applies the access rules that a reload has added. No spin lock is held. */
    public void reselectPath() {
        PathSelector next = activeSelector.get();
        if (filterRejection == null) {
            filterRejection = next.getPlan()
                    .getAccessFilter()
                    .excludeRulesOf(selector.getPlan().getAccessFilter())
                    .filterCall(call);
        }
        selector = next;
        path = next.selectResolvedPath(call);
    }

    /** Adds the call to the guard's waiter count or removes it. Setting the same value again has no effect. */
    public void setCountedAsWaiting(boolean counted) {
        if (counted == countedAsWaiting) {
            return;
        }
        countedAsWaiting = counted;
        if (counted) {
            path.getContext().metrics().incrementWaiterCount();
        } else {
            path.getContext().metrics().decrementWaiterCount();
        }
    }

    /** Returns the resolved path. */
    public AdmissionPath getPath() {
        return path;
    }

    public QueuePosition getPosition() {
        return position;
    }

    public long getArrivalNanos() {
        return arrivalNanos;
    }

    /** Returns whether the caller accepts a wait in a queue. */
    public boolean mayWait() {
        return mayWait;
    }

    /** Returns whether the caller and the rules let the call wait for {@code violation} to end. The path is locked. */
    public boolean canWaitFor(LimitViolation violation) {
        return mayWait
                && violation.allowsWaiting(arrivalNanos)
                && (position.wasEverQueued() || !isBlockedByFullQueue(violation));
    }

    /** Returns the violation that last gave an estimate of the admission time. */
    public LimitViolation getLastViolation() {
        return lastViolation;
    }

    /** Returns the expected admission time, or {@link EngineClock#NEVER} if it is unknown. */
    public long getDueNanos() {
        return dueNanos;
    }

    public void updateEstimate(LimitViolation violation) {
        lastViolation = violation;
        dueNanos = violation.getDueNanos();
    }

    /**
     * Runs {@code attempt} once. The path is locked and not stale. The result is {@code MustWait} only if the call can
     * wait, and is never {@code StalePlan}.
     *
     * @param aborted whether to reject the call because it is cancelled or timed out, or the engine is closed
     * @param dequeue removes the call from its wait queues; it runs once if the call is admitted or rejected
     */
    public AdmissionResult runAttempt(AdmissionAttempt attempt, boolean aborted, long nowNanos, Runnable dequeue) {
        try {
            return decideCall(attempt, aborted, nowNanos, dequeue);
        } finally {
            attempt.finishEvaluation();
        }
    }

    /**
     * Releases everything that the call holds, after a step has thrown and before the caller has received a decision.
     * The call is in no queue, and no spin lock is held. It is idempotent.
     */
    public void abandonAttempt(AdmissionAttempt attempt) {
        setCountedAsWaiting(false);
        try {
            try {
                attempt.abortRequest();
                attempt.runDeferredActions();
            } finally {
                if (permit != null) {
                    permit.ignore();
                }
            }
        } catch (Throwable _) {
            // The caller receives the first failure, whose cause this one most likely shares.
        }
    }

    private AdmissionResult decideCall(AdmissionAttempt attempt, boolean aborted, long nowNanos, Runnable dequeue) {
        if (filterRejection != null) {
            dequeue.run();
            attempt.abortRequest();
            return new AdmissionResult.Rejected(filterRejection);
        }
        if (!aborted) {
            AdmissionResult result = attempt.evaluateCall(this, nowNanos);
            if (!(result instanceof AdmissionResult.MustWait wait)) {
                permit = result instanceof Permit admitted ? admitted : null;
                if (!(result instanceof AdmissionResult.Pending)) {
                    dequeue.run();
                }
                return result;
            }
            if (canWaitFor(wait.violation())) {
                return result;
            }
            RejectionRecorder.recordOnStates(path, null, wait.violation(), nowNanos);
            lastViolation = wait.violation();
        }
        dequeue.run();
        attempt.abortRequest();
        return new AdmissionResult.Rejected(
                findRejectionCause(attempt, nowNanos).issueRejection(nowNanos));
    }

    /** Returns what would block a new call now, so that {@code retryAfter} is accurate. The call is in no queue. */
    private LimitViolation findRejectionCause(AdmissionAttempt attempt, long nowNanos) {
        LimitViolation violation = LimitEvaluator.evaluateNewCall(path, null, nowNanos);
        if (violation == null) {
            return lastViolation;
        }
        attempt.extendViolation(path, violation, nowNanos);
        violation.prepareRejection(false);
        return violation;
    }

    /**
     * Evaluation ignores a queue whose waiters all arrived later, as they may have during a round trip to the cluster
     * store. {@code max-waiting} applies to that queue too.
     */
    private boolean isBlockedByFullQueue(LimitViolation violation) {
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (violation.includesState(state)
                    && state.findWaitQueue() instanceof WaitQueueView queue
                    && path.getRule(i).getRule().queueing() instanceof Rule.Queueing queueing
                    && queue.getWaiterCount() >= queueing.maxWaiters()) {
                return true;
            }
        }
        return false;
    }
}
