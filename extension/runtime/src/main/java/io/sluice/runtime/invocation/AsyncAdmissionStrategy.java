package io.sluice.runtime.invocation;

import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.runtime.GuardedResource;
import io.sluice.runtime.SluiceRuntime;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;

/**
 * Acquires the permit of an asynchronous attempt. An attempt that is admitted immediately continues on the caller's
 * thread. One that waits continues on the container's executor, and leaves the wait queue if its caller stops waiting.
 */
record AsyncAdmissionStrategy(
        AsyncStrategy next, GuardedResource resource, SluiceRuntime runtime, MethodOutcomeClassifier classifier)
        implements AsyncStrategy {
    @Override
    public void invoke(AsyncAttempt attempt) throws Exception {
        Invocation invocation = attempt.getInvocation();
        invocation.setDecision(null);
        CompletableFuture<Permit> admission;
        try {
            attempt.setIsolation(
                    Isolation.resolve(invocation.getPolicy(), resource.getGuard(), invocation, runtime.executors()));
            admission = resource.getGuard().enterAsync(invocation);
        } catch (RuntimeException attributeFailure) {
            attempt.abort(attributeFailure);
            return;
        }
        boolean admitted = admission.state() == Future.State.SUCCESS;
        try {
            resource.reportQuotas(invocation.getPolicy(), invocation);
            if (admission.state() == Future.State.FAILED) {
                reportRejection(attempt, admission.exceptionNow());
                return;
            }
            if (!admitted || attempt.getIsolation().isEnabled()) {
                attempt.ensureDispatcher(runtime);
            }
            if (!admitted) {
                continueAfterWait(attempt, admission);
                return;
            }
        } catch (Throwable e) {
            if (!admission.cancel(false) && admission.state() == Future.State.SUCCESS) {
                admission.resultNow().ignore();
            }
            attempt.abort(e);
            return;
        }
        Permit permit = admission.resultNow();
        try {
            attempt.admit(permit, classifier);
            next.invoke(attempt);
        } catch (Throwable e) {
            // It has no effect if the method has thrown, because the next step has then finished the permit.
            permit.ignore();
            throw e;
        }
    }

    private void continueAfterWait(AsyncAttempt attempt, CompletableFuture<Permit> admission) {
        attempt.onCallerCompletion(() -> admission.cancel(false));
        var _ = admission.whenComplete((permit, failure) -> {
            if (failure == null) {
                attempt.getDispatcher().dispatch(() -> invokeDetached(attempt, permit), error -> {
                    permit.ignore();
                    attempt.abort(error);
                });
            } else if (!attempt.getCallerFuture().isDone()) {
                attempt.getDispatcher().dispatch(() -> reportRejection(attempt, failure), attempt::abort);
            }
        });
    }

    private void invokeDetached(AsyncAttempt attempt, Permit permit) {
        if (attempt.getCallerFuture().isDone()) {
            permit.ignore();
            return;
        }
        attempt.markDetached();
        attempt.admit(permit, classifier);
        try {
            next.invoke(attempt);
        } catch (Throwable failure) {
            if (!attempt.getCallerFuture().isDone()) {
                attempt.getListener().onFailure(attempt, Throwables.unwrapCompletionException(failure));
            }
        }
    }

    private static void reportRejection(AsyncAttempt attempt, Throwable admissionFailure) {
        if (Throwables.unwrapCompletionException(admissionFailure) instanceof RejectedException rejected) {
            attempt.getListener().onRejection(attempt, rejected.rejection());
        } else {
            attempt.abort(admissionFailure);
        }
    }
}
