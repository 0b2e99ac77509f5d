package io.sluice.internal.queue;

import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineExecutors;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/** Converts a {@link Decision} to the result of {@link Guard#enterAsync}. */
public final class PermitFutures {
    private PermitFutures() {}

    /** Returns a future with {@code decision}. If it throws, it has finished the permit. */
    public static CompletableFuture<Permit> createCompletedFuture(Decision decision) {
        if (!(decision instanceof Permit permit)) {
            return CompletableFuture.failedFuture(new RejectedException((Rejection) decision));
        }
        try {
            return CompletableFuture.completedFuture(permit);
        } catch (Throwable allocationFailure) {
            permit.ignore();
            throw allocationFailure;
        }
    }

    /** Completes {@code future} on the completion executor, or on this thread if the submission throws. */
    public static void deliverDecision(CompletableFuture<Permit> future, Decision decision, EngineExecutors executors) {
        try {
            executors.executeCompletion(() -> completeFuture(future, decision));
        } catch (Throwable _) {
            completeFuture(future, decision);
        }
    }

    /** As {@link #deliverDecision}, for a call whose evaluation has thrown {@code failure}. */
    public static void deliverFailure(CompletableFuture<Permit> future, Throwable failure, EngineExecutors executors) {
        try {
            executors.executeCompletion(() -> future.completeExceptionally(failure));
        } catch (Throwable _) {
            future.completeExceptionally(failure);
        }
    }

    /** Runs the application's continuations. It is idempotent, because a submission can throw and still run its task. */
    private static void completeFuture(CompletableFuture<Permit> future, Decision decision) {
        if (decision instanceof Permit permit) {
            future.complete(permit);
            // A caller that has cancelled the future will never finish the permit.
            if (future.state() != Future.State.SUCCESS || !permit.equals(future.resultNow())) {
                permit.ignore();
            }
            return;
        }
        try {
            future.completeExceptionally(new RejectedException((Rejection) decision));
        } catch (Throwable allocationFailure) {
            future.completeExceptionally(allocationFailure);
        }
    }
}
