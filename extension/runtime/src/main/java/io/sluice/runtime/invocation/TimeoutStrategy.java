package io.sluice.runtime.invocation;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.sluice.Permit;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.concurrent.WorkerPool;
import io.sluice.runtime.spi.ExceptionFactory;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Runs a synchronous attempt on its rule's {@code pool}, and waits for it until the rule's {@code timeout}. An attempt
 * without a pool has no timeout, and continues on the caller's thread.
 */
record TimeoutStrategy(
        Strategy next,
        String resourceName,
        SluiceRuntime runtime,
        MethodOutcomeClassifier classifier,
        ExceptionFactory exceptionFactory)
        implements Strategy {
    @Override
    public @Nullable Object invoke(Invocation invocation) throws Exception {
        WorkerPool pool = invocation.getIsolation().pool();
        return pool == null ? next.invoke(invocation) : invokeOnPool(invocation, pool);
    }

    private @Nullable Object invokeOnPool(Invocation invocation, WorkerPool pool) throws Exception {
        Permit permit = (Permit) Objects.requireNonNull(invocation.getDecision());
        Duration timeout = invocation.getIsolation().timeout();
        WorkerPool.Task task =
                pool.submit(runtime.captureCallerContext(), invocation.detach(() -> next.invoke(invocation)));
        var pendingPermit = new PendingPermit(permit, classifier);
        Future<@Nullable Object> completion = task.getCompletion().whenComplete(pendingPermit::finish);
        invocation.markPermitTransferred();
        try {
            if (timeout != null && !awaitCompletion(completion, timeout) && pendingPermit.tryTimeOut()) {
                task.cancel();
                throw exceptionFactory.createTimeoutException(resourceName, timeout);
            }
            return completion.get();
        } catch (ExecutionException e) {
            throw Throwables.rethrow(Objects.requireNonNullElse(e.getCause(), e));
        } catch (InterruptedException _) {
            task.cancel();
            Thread.currentThread().interrupt();
            throw new CancellationException("Interrupted while waiting for '" + resourceName + "'");
        }
    }

    /** Returns whether {@code completion} completed within {@code timeout}. */
    private static boolean awaitCompletion(Future<?> completion, Duration timeout)
            throws ExecutionException, InterruptedException {
        try {
            completion.get(timeout.toNanos(), NANOSECONDS);
            return true;
        } catch (TimeoutException _) {
            return false;
        }
    }
}
