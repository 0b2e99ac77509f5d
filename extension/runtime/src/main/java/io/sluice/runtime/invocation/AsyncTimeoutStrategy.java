package io.sluice.runtime.invocation;

import io.sluice.runtime.concurrent.RuntimeExecutors;
import io.sluice.runtime.concurrent.WorkerPool;
import io.sluice.runtime.spi.ExceptionFactory;
import java.time.Duration;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** Starts the {@code timeout} of an admitted asynchronous attempt, and invokes the method, on its {@code pool} if any. */
record AsyncTimeoutStrategy(
        Strategy next, String resourceName, RuntimeExecutors executors, ExceptionFactory exceptionFactory)
        implements AsyncStrategy {
    @Override
    public void invoke(AsyncAttempt attempt) throws Exception {
        Isolation isolation = attempt.getIsolation();
        try {
            if (isolation.timeout() != null) {
                startTimer(attempt, isolation.timeout());
            }
            if (isolation.pool() != null) {
                invokeOnPool(attempt, isolation.pool());
                return;
            }
        } catch (Throwable e) {
            attempt.getPermit().ignore();
            attempt.abort(e);
            return;
        }
        invokeOnCurrentThread(attempt);
    }

    private void startTimer(AsyncAttempt attempt, Duration timeout) {
        attempt.setTimer(executors.schedule(timeout, () -> {
            try {
                if (attempt.getPermit().tryTimeOut()) {
                    RuntimeException failure = exceptionFactory.createTimeoutException(resourceName, timeout);
                    attempt.getDispatcher()
                            .dispatch(() -> attempt.getListener().onFailure(attempt, failure), attempt::abort);
                }
            } catch (Throwable e) {
                attempt.getDispatcher().dispatch(() -> attempt.abort(e), attempt::abort);
            }
        }));
    }

    private void invokeOnPool(AsyncAttempt attempt, WorkerPool pool) {
        WorkerPool.Task task = pool.submit(attempt.getDispatcher().contextExecutor(), detachCall(attempt));
        attempt.onCallerCompletion(task::cancel);
        var _ = task.getCompletion().whenComplete((stage, failure) -> {
            if (failure != null) {
                attempt.complete(null, failure);
                return;
            }
            try {
                attempt.completeWithStage(stage);
            } catch (Throwable e) {
                attempt.complete(null, e);
            }
        });
    }

    private void invokeOnCurrentThread(AsyncAttempt attempt) throws Exception {
        try {
            attempt.completeWithStage(
                    attempt.isDetached() ? detachCall(attempt).call() : next.invoke(attempt.getInvocation()));
        } catch (Throwable failure) {
            if (attempt.finishPermit(null, failure)) {
                throw failure;
            }
        }
    }

    private Callable<@Nullable Object> detachCall(AsyncAttempt attempt) {
        Invocation invocation = attempt.getInvocation();
        return invocation.detach(() -> next.invoke(invocation));
    }
}
