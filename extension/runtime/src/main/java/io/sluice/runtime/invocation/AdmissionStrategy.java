package io.sluice.runtime.invocation;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.runtime.GuardedResource;
import io.sluice.runtime.concurrent.RuntimeExecutors;
import org.jspecify.annotations.Nullable;

/**
 * Acquires the permit of a synchronous attempt, and finishes it unless {@link TimeoutStrategy} has transferred it to work
 * on a pool. A rejected attempt returns null, with the rejection in {@link Invocation#getDecision}: an exception would
 * make rejection slower, and look like one from a nested guard.
 */
record AdmissionStrategy(
        Strategy next, GuardedResource resource, RuntimeExecutors executors, MethodOutcomeClassifier classifier)
        implements Strategy {
    @Override
    public @Nullable Object invoke(Invocation invocation) throws Exception {
        invocation.setDecision(null);
        Isolation isolation = Isolation.resolve(invocation.getPolicy(), resource.getGuard(), invocation, executors);
        Decision decision = resource.getGuard().awaitTurn(invocation);
        invocation.setIsolation(isolation);
        invocation.setDecision(decision);
        if (!(decision instanceof Permit permit)) {
            resource.reportQuotas(invocation.getPolicy(), invocation);
            return null;
        }
        // The try block is in this method, because a call of another one could overflow the stack before its own.
        Object result;
        try {
            resource.reportQuotas(invocation.getPolicy(), invocation);
            result = next.invoke(invocation);
        } catch (Throwable failure) {
            if (isolation.pool() == null) {
                classifier.finishPermit(permit, null, failure);
            } else if (!invocation.isPermitTransferred()) {
                permit.ignore();
            }
            throw failure;
        }
        if (isolation.pool() == null) {
            classifier.finishPermit(permit, result, null);
        }
        return result;
    }
}
