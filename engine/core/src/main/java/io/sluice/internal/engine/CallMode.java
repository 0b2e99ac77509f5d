package io.sluice.internal.engine;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.queue.LocalAttempt;
import io.sluice.internal.queue.PermitFutures;
import java.util.concurrent.CompletableFuture;

/** How a guard returns the decision of a call: by blocking, or as a future. */
abstract sealed class CallMode<R> {
    /** Returns the result for a call that is already decided. */
    abstract R wrapDecision(Decision decision);

    /** Returns the result for a call that must enter the wait queue. */
    abstract R enqueueCall(PendingCall call, GuardServices services);

    /** Returns the result for a call that needs the cluster store. */
    abstract R acquireRemotely(PendingCall call, AdmissionAttempt attempt, GuardServices services);

    static final class Blocking extends CallMode<Decision> {
        @Override
        Decision wrapDecision(Decision decision) {
            return decision;
        }

        @Override
        Decision enqueueCall(PendingCall call, GuardServices services) {
            return services.scheduler().awaitDecision(call, LocalAttempt.INSTANCE, services.clusterController());
        }

        @Override
        Decision acquireRemotely(PendingCall call, AdmissionAttempt attempt, GuardServices services) {
            return services.remoteCallRunner().awaitDecision(call, attempt);
        }
    }

    static final class Async extends CallMode<CompletableFuture<Permit>> {
        @Override
        CompletableFuture<Permit> wrapDecision(Decision decision) {
            return PermitFutures.createCompletedFuture(decision);
        }

        @Override
        CompletableFuture<Permit> enqueueCall(PendingCall call, GuardServices services) {
            CompletableFuture<Permit> future = new CompletableFuture<>();
            services.scheduler().enqueueAsync(call, LocalAttempt.INSTANCE, services.clusterController(), future);
            return future;
        }

        @Override
        CompletableFuture<Permit> acquireRemotely(PendingCall call, AdmissionAttempt attempt, GuardServices services) {
            return services.remoteCallRunner().decideAsync(call, attempt);
        }
    }
}
