package io.sluice.internal.admission;

import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineClock;

/** The result of evaluating a call under the locks of its {@link AdmissionPath}. */
public sealed interface AdmissionResult {
    /** The call is admitted. The result is the permit itself, so that an admission allocates one object. */
    non-sealed interface Admitted extends AdmissionResult, Permit {}

    /** The call is rejected, and the rejection has been counted. */
    record Rejected(Rejection rejection) implements AdmissionResult {}

    /**
     * A limit or an earlier waiter blocks the call. Nothing has been consumed or counted.
     *
     * @param pollAtNanos when to evaluate the call again without a local event, or {@link EngineClock#NEVER}
     */
    record MustWait(LimitViolation violation, long pollAtNanos) implements AdmissionResult {}

    /**
     * The decision needs a response from outside this node, which {@code attempt} is about to request.
     *
     * @param violation what to reject the call with if it is aborted before the response arrives
     */
    record Pending(AdmissionAttempt attempt, LimitViolation violation) implements AdmissionResult {}

    /** A reload or an eviction has invalidated the path. The caller selects a new path and tries again. */
    enum StalePlan implements AdmissionResult {
        INSTANCE
    }
}
