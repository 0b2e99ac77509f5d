package io.sluice.internal.queue;

import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionCommitter;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.LimitEvaluator;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.EngineClock;

/** Evaluates a waiter whose rules are all enforced on this node. */
public enum LocalAttempt implements AdmissionAttempt {
    INSTANCE;

    @Override
    public AdmissionResult evaluateCall(PendingCall call, long nowNanos) {
        LimitViolation violation = LimitEvaluator.evaluatePendingCall(call, nowNanos);
        if (violation != null) {
            return new AdmissionResult.MustWait(violation, EngineClock.NEVER);
        }
        AdmissionPath path = call.getPath();
        boolean[] skippedRules =
                AdmissionCommitter.consumePermits(path, null, nowNanos, Math.min(nowNanos, call.getDueNanos()));
        return AdmissionCommitter.createPermit(path, null, nowNanos, skippedRules, null);
    }
}
