package io.sluice.internal.queue;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A waiter without a thread. The timer wakes it, and the completion executor completes its future. */
final class AsyncWaiter extends Waiter {
    private final WaitQueueScheduler scheduler;
    private final EngineExecutors executors;
    private final CompletableFuture<Permit> future;

    @GuardedByLock("the scheduler lock")
    private @Nullable Future<?> wakeUpTask;

    private volatile boolean decided;

    AsyncWaiter(
            PendingCall call,
            AdmissionAttempt attempt,
            AttemptSelector attemptSelector,
            WaitQueueScheduler scheduler,
            EngineExecutors executors,
            CompletableFuture<Permit> future) {
        super(call, attempt, attemptSelector);
        this.scheduler = scheduler;
        this.executors = executors;
        this.future = future;
    }

    /** Adds the waiter last, so that it is not in the scheduler if this method throws. */
    void startWaiting() {
        var _ = future.whenComplete((_, _) -> {
            if (!decided) {
                scheduler.cancelWaiter(this);
            }
        });
        scheduler.addWaiter(this);
    }

    @Override
    void scheduleWakeUp(long delayNanos) {
        cancelWakeUp();
        wakeUpTask = executors.schedule(() -> scheduler.wakeWaiter(this), delayNanos);
    }

    @Override
    void deliverDecision(Decision decision) {
        decided = true;
        cancelWakeUp();
        PermitFutures.deliverDecision(future, decision, executors);
    }

    @Override
    void deliverFailure(Throwable failure) {
        decided = true;
        cancelWakeUp();
        PermitFutures.deliverFailure(future, failure, executors);
    }

    private void cancelWakeUp() {
        if (wakeUpTask != null) {
            wakeUpTask.cancel(false);
            wakeUpTask = null;
        }
    }
}
