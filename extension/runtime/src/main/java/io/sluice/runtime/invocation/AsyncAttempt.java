package io.sluice.runtime.invocation;

import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.HttpExchange;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** The state of one attempt of a method that returns a stage. The steps from admission on fill it in order. */
final class AsyncAttempt {
    /** Receives the result of an attempt: at most one call, on a thread that may run application code. */
    interface Listener {
        void onSuccess(AsyncAttempt attempt, @Nullable Object result);

        /** Receives the method's exception, or the timeout exception. */
        void onFailure(AsyncAttempt attempt, Throwable failure);

        void onRejection(AsyncAttempt attempt, Rejection rejection);
    }

    private final Invocation invocation;
    private final CompletableFuture<@Nullable Object> callerFuture;
    private final @Nullable HttpExchange exchange;
    private final Listener listener;

    // Each is written before the attempt is handed to another thread that reads it.
    private Isolation isolation = Isolation.NONE;
    private @Nullable ContextDispatcher dispatcher;
    private @Nullable PendingPermit permit;
    private boolean detached;

    private volatile @Nullable Future<?> timer;

    /**
     * Creates an attempt.
     *
     * @param callerFuture the future that the caller holds, and may complete or cancel at any time
     * @param exchange the caller's HTTP exchange, if any
     */
    AsyncAttempt(
            Invocation invocation,
            CompletableFuture<@Nullable Object> callerFuture,
            @Nullable HttpExchange exchange,
            Listener listener) {
        this.invocation = invocation;
        this.callerFuture = callerFuture;
        this.exchange = exchange;
        this.listener = listener;
    }

    /** Returns a new attempt of the same call, which inherits the dispatcher and {@link #isDetached}. */
    AsyncAttempt createAttempt(Listener attemptListener) {
        var attempt = new AsyncAttempt(invocation, callerFuture, exchange, attemptListener);
        attempt.dispatcher = dispatcher;
        attempt.detached = detached;
        return attempt;
    }

    Invocation getInvocation() {
        return invocation;
    }

    CompletableFuture<@Nullable Object> getCallerFuture() {
        return callerFuture;
    }

    @Nullable
    HttpExchange getExchange() {
        return exchange;
    }

    Listener getListener() {
        return listener;
    }

    Isolation getIsolation() {
        return isolation;
    }

    void setIsolation(Isolation isolation) {
        this.isolation = isolation;
    }

    /** Returns the dispatcher of {@link #ensureDispatcher}. */
    ContextDispatcher getDispatcher() {
        return Objects.requireNonNull(dispatcher, "dispatcher");
    }

    /** Captures the caller's context, unless this call has done so. The first call must be on the caller's thread. */
    void ensureDispatcher(SluiceRuntime runtime) {
        if (dispatcher == null) {
            dispatcher = ContextDispatcher.capture(runtime);
        }
    }

    PendingPermit getPermit() {
        return Objects.requireNonNull(permit, "permit");
    }

    void admit(Permit acquiredPermit, MethodOutcomeClassifier classifier) {
        invocation.setDecision(acquiredPermit);
        permit = new PendingPermit(acquiredPermit, classifier);
    }

    /** Records that the call has left the caller's thread, so that its interceptor may have returned. */
    void markDetached() {
        detached = true;
    }

    boolean isDetached() {
        return detached;
    }

    void setTimer(Future<?> timer) {
        this.timer = timer;
    }

    /** Runs {@code action} when the caller's future completes, which is at once if it has completed. */
    void onCallerCompletion(Runnable action) {
        var _ = callerFuture.whenComplete((_, _) -> action.run());
    }

    /** Fails the caller's future, and bypasses the listener: {@code error} does not come from the method. */
    void abort(Throwable error) {
        callerFuture.completeExceptionally(error);
    }

    /** Completes this attempt when {@code returned}, the method's return value, completes. */
    void completeWithStage(@Nullable Object returned) {
        if (!(returned instanceof CompletionStage<?> stage)) {
            complete(null, null);
            return;
        }
        var _ = stage.whenComplete(this::complete);
        if (stage instanceof Future<?> && !getPermit().isDecided()) {
            // Only cancellation propagates. After any timeout, the concurrency slot stays in use until the work ends.
            onCallerCompletion(() -> {
                if (callerFuture.isCancelled() && !getPermit().isDecided()) {
                    stage.toCompletableFuture().cancel(true);
                }
            });
        }
    }

    /** Finishes the permit, and notifies the listener unless the attempt timed out or the caller stopped waiting. */
    void complete(@Nullable Object result, @Nullable Throwable failure) {
        try {
            if (!finishPermit(result, failure) || callerFuture.isDone()) {
                return;
            }
            if (failure == null) {
                listener.onSuccess(this, result);
            } else {
                listener.onFailure(this, Throwables.unwrapCompletionException(failure));
            }
        } catch (Throwable e) {
            // A stage discards what its callback throws, so the caller's future would never complete.
            abort(e);
        }
    }

    /** Stops the timer, finishes the permit, and returns whether the work ended before its timeout. */
    boolean finishPermit(@Nullable Object result, @Nullable Throwable failure) {
        Future<?> scheduledTimer = timer;
        if (scheduledTimer != null) {
            scheduledTimer.cancel(false);
        }
        return getPermit().finish(result, failure);
    }
}
