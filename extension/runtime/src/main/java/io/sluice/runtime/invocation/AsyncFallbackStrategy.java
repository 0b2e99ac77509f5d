package io.sluice.runtime.invocation;

import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.runtime.context.ContextHolder;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Creates the future that the caller of an asynchronous method receives, and completes it from the method's stage or
 * from a handler.
 */
record AsyncFallbackStrategy(AsyncStrategy next, FallbackInvoker fallbackInvoker, ContextHolder contextHolder)
        implements Strategy, AsyncAttempt.Listener {
    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The caller of the guarded method receives the future.
    public Object invoke(Invocation invocation) throws Exception {
        var attempt = new AsyncAttempt(
                invocation,
                new CompletableFuture<@Nullable Object>(),
                contextHolder.getContext().exchange(),
                this);
        try {
            next.invoke(attempt);
        } catch (Exception | Error failure) {
            if (!(invocation.getDecision() instanceof Permit)) {
                throw failure;
            }
            // An exception that no handler accepts reaches the caller synchronously, as it would without a guard.
            Object handlerResult = fallbackInvoker.handleFailureOnCallerThread(invocation, failure);
            completeFromHandler(attempt.getCallerFuture(), () -> handlerResult);
        }
        return attempt.getCallerFuture();
    }

    @Override
    public void onSuccess(AsyncAttempt attempt, @Nullable Object result) {
        attempt.getCallerFuture().complete(result);
    }

    @Override
    public void onFailure(AsyncAttempt attempt, Throwable failure) {
        completeFromHandler(
                attempt.getCallerFuture(), () -> fallbackInvoker.handleFailure(attempt.getInvocation(), failure));
    }

    @Override
    public void onRejection(AsyncAttempt attempt, Rejection rejection) {
        completeFromHandler(
                attempt.getCallerFuture(),
                () -> fallbackInvoker.handleRejection(attempt.getInvocation(), rejection, attempt.getExchange()));
    }

    private static void completeFromHandler(
            CompletableFuture<@Nullable Object> callerFuture, Callable<@Nullable Object> handler) {
        try {
            if (handler.call() instanceof CompletionStage<?> stage) {
                var _ = stage.whenComplete((result, failure) -> {
                    if (failure == null) {
                        callerFuture.complete(result);
                    } else {
                        callerFuture.completeExceptionally(failure);
                    }
                });
            } else {
                callerFuture.complete(null);
            }
        } catch (Exception | Error failure) {
            callerFuture.completeExceptionally(failure);
        }
    }
}
