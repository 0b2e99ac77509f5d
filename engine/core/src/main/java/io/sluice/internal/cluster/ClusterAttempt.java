package io.sluice.internal.cluster;

import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionCommitter;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.LimitEvaluator;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.EngineClock;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Evaluates a pending call with cluster rules: applies the last response, then admits, blocks or sends a request. */
final class ClusterAttempt implements AdmissionAttempt {
    private final ClusterContext context;
    private final DryRunThrottle dryRunThrottle;

    /** The round trip whose response has not been applied yet. */
    private @Nullable RemoteAcquisition pendingAcquisition;

    /** The round trip whose response is applied, from {@link #evaluateCall} until {@link #finishEvaluation}. */
    private @Nullable RemoteAcquisition appliedAcquisition;

    private boolean previousRoundTripFailed;

    /** Whether the last evaluation applied a response, which makes a dry run redundant. */
    private boolean responseApplied;

    // The deferred actions.
    private @Nullable RemoteAcquisition acquisitionToSend;
    private @Nullable RemoteAcquisition acquisitionToRelease;
    private @Nullable RemoteGrant grantsToRegister;
    private @Nullable Runnable banRecorder;

    ClusterAttempt(ClusterContext context, DryRunThrottle dryRunThrottle) {
        this.context = context;
        this.dryRunThrottle = dryRunThrottle;
    }

    /** Prepares a round trip, which is sent after the unlock. The path is locked. */
    void prepareRequest(AdmissionPath path, boolean dryRun, WaitStatus waitStatus, long nowNanos) {
        pendingAcquisition = new RemoteAcquisition(path, dryRun, waitStatus, nowNanos);
        acquisitionToSend = pendingAcquisition;
    }

    @Override
    public AdmissionResult evaluateCall(PendingCall call, long nowNanos) {
        RemoteAcquisition completed = pendingAcquisition;
        pendingAcquisition = null;
        appliedAcquisition = completed;
        acquisitionToRelease = completed;
        if (completed != null) {
            completed.applyResponses(call.getPath(), nowNanos);
        }
        LimitViolation violation = LimitEvaluator.evaluatePendingCall(call, nowNanos);
        AdmissionResult result = violation == null
                ? admitOrRequest(call, completed, nowNanos)
                : blockCall(call, violation, completed, nowNanos);
        responseApplied = completed != null;
        previousRoundTripFailed = completed != null && completed.hasFailed();
        return result;
    }

    @Override
    public void finishEvaluation() {
        if (appliedAcquisition instanceof RemoteAcquisition acquisition) {
            appliedAcquisition = null;
            acquisition.finishEvaluation();
        }
    }

    @Override
    public void sendFirstRequest(Runnable sendListener) {
        sendPreparedRequest(sendListener);
    }

    @Override
    public @Nullable CompletableFuture<?> findResponse() {
        return pendingAcquisition == null ? null : pendingAcquisition.getResponseFuture();
    }

    @Override
    public boolean isWaitExpected() {
        return pendingAcquisition != null && pendingAcquisition.requiresWait();
    }

    @Override
    public void scheduleResponseTimeout() {
        if (pendingAcquisition instanceof RemoteAcquisition acquisition) {
            acquisition.scheduleTimeout(context, System.nanoTime(), acquisition.getTimeoutNanos());
        }
    }

    /** See {@link RemoteAcquisition#handleTimeout}. */
    void handleTimeout(RemoteAcquisition acquisition, long startNanos) {
        acquisition.handleTimeout(context, startNanos);
    }

    /** Returns the round trip of a call that is {@code Pending}. */
    RemoteAcquisition getPendingAcquisition() {
        return Objects.requireNonNull(pendingAcquisition);
    }

    @Override
    public void abortRequest() {
        if (pendingAcquisition != null) {
            acquisitionToRelease = pendingAcquisition;
            pendingAcquisition = null;
        }
    }

    @Override
    public void runDeferredActions() {
        if (acquisitionToRelease instanceof RemoteAcquisition acquisition) {
            acquisition.releaseUnusedGrants(context.executors());
            acquisitionToRelease = null;
        }
        if (grantsToRegister instanceof RemoteGrant grants) {
            grantsToRegister = null;
            grants.registerUngrantedUsage();
        }
        if (banRecorder instanceof Runnable recorder) {
            banRecorder = null;
            recorder.run();
        }
        sendPreparedRequest(() -> {});
    }

    @Override
    public void extendViolation(AdmissionPath path, LimitViolation violation, long nowNanos) {
        ClusterEvaluator.addLastKnownDelays(path, violation, nowNanos);
        banRecorder = ClusterEvaluator.findOutageBans(path, nowNanos);
    }

    private void sendPreparedRequest(Runnable sendListener) {
        if (acquisitionToSend instanceof RemoteAcquisition acquisition) {
            acquisitionToSend = null;
            acquisition.sendRequests(context, sendListener);
        }
    }

    /** Handles a call that no local limit and no cached delay blocks. */
    private AdmissionResult admitOrRequest(PendingCall call, @Nullable RemoteAcquisition completed, long nowNanos) {
        AdmissionPath path = call.getPath();
        LimitViolation undecided = ClusterEvaluator.findUndecidedLimit(path, completed, nowNanos);
        boolean retryExhausted = completed != null && isRetryExhausted(completed);
        if (undecided == null || (retryExhausted && !undecided.getDominantRule().isEnforced())) {
            boolean[] skippedRules =
                    AdmissionCommitter.consumePermits(path, null, nowNanos, Math.min(nowNanos, call.getDueNanos()));
            try {
                grantsToRegister = ClusterEvaluator.consumeGrants(path, completed, skippedRules, nowNanos);
                return AdmissionCommitter.createPermit(path, null, nowNanos, skippedRules, grantsToRegister);
            } catch (Throwable failure) {
                grantsToRegister = null;
                if (completed != null) {
                    completed.restoreGrants();
                }
                throw failure;
            }
        }
        // A call that was blocked on arrival and is not waiting keeps that violation.
        if (completed != null && completed.isDryRun() && !call.getPosition().isQueued()) {
            return new AdmissionResult.Rejected(call.getLastViolation().issueRejection(nowNanos));
        }
        if (retryExhausted) {
            return new AdmissionResult.Rejected(undecided.issueRejection(nowNanos));
        }
        prepareRequest(path, false, WaitStatus.ofPendingCall(call, nowNanos), nowNanos);
        return new AdmissionResult.Pending(this, call.getLastViolation());
    }

    /** A call sends no further request after it has abandoned one, or after two consecutive failures. */
    private boolean isRetryExhausted(RemoteAcquisition completed) {
        return completed.isAbandoned() || (previousRoundTripFailed && completed.hasFailed());
    }

    private AdmissionResult blockCall(
            PendingCall call, LimitViolation violation, @Nullable RemoteAcquisition completed, long nowNanos) {
        AdmissionPath path = call.getPath();
        if (completed != null && completed.isDryRun()) {
            ClusterEvaluator.addLastKnownDelays(path, violation, nowNanos);
        } else if (completed == null
                && !responseApplied
                && !call.getPosition().isQueued()
                && dryRunThrottle.tryAcquire(path, nowNanos)) {
            prepareRequest(path, true, WaitStatus.ofPendingCall(call, nowNanos), nowNanos);
            // A call that can wait enters its queues now, so that it is not overtaken during the dry run.
            if (!call.canWaitFor(violation)) {
                return new AdmissionResult.Pending(this, violation);
            }
        }
        long pollAtNanos = violation.isBlockedInOwnQueue()
                ? EngineClock.NEVER
                : ClusterEvaluator.computePollTimeNanos(path, nowNanos);
        return new AdmissionResult.MustWait(violation, pollAtNanos);
    }
}
