package io.sluice.internal.admission;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The evaluation of a {@link PendingCall}, which may be repeated. The wait queue runs it without knowing whether the
 * call is local or needs the cluster store. One thread at a time uses an attempt.
 *
 * <p>The caller locks the path, calls {@link #evaluateCall} or {@link #abortRequest}, then {@link #finishEvaluation},
 * unlocks the path, and calls {@link #runDeferredActions} before it publishes a decision.
 */
public interface AdmissionAttempt {
    /**
     * Evaluates {@code call} and admits it if it fits. The path is locked and not stale, and {@link #findResponse} is
     * null or complete. If the result is {@code MustWait}, the caller decides between waiting and rejection.
     */
    AdmissionResult evaluateCall(PendingCall call, long nowNanos);

    /** Ends the evaluation, after any rejection has been computed from the call's own response. The path is locked. */
    default void finishEvaluation() {}

    /**
     * Sends the request that the call's first evaluation prepared. No spin lock is held.
     *
     * @param sendListener runs just before the submission, in store order among requests for the same key; must not block
     */
    default void sendFirstRequest(Runnable sendListener) {}

    /** Returns the future of a response that the next evaluation needs, or null if there is none. It never fails. */
    default @Nullable CompletableFuture<?> findResponse() {
        return null;
    }

    /**
     * Returns whether the completed response requires the call to wait, within its {@code max-wait}. The scheduler then
     * applies it, so that the call enters its queues in the same critical section.
     */
    default boolean isWaitExpected() {
        return false;
    }

    /** Bounds the wait for the current response by {@code sluice.cluster.timeout}. No spin lock is held. */
    default void scheduleResponseTimeout() {}

    /** Abandons the current request, so that whatever its response grants is refunded. */
    default void abortRequest() {}

    /** Runs the actions that must not run under a spin lock, such as sending a request or a refund. */
    default void runDeferredActions() {}

    /** Adds delays that evaluation does not report to {@code violation}, before it is rejected. The path is locked. */
    default void extendViolation(AdmissionPath path, LimitViolation violation, long nowNanos) {}
}
