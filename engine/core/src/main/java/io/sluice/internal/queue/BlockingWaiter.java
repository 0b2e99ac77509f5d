package io.sluice.internal.queue;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.EngineClock;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A waiter whose thread parks until its wake-up time, so that it needs no timer. */
final class BlockingWaiter extends Waiter {
    private final WaitQueueScheduler scheduler;
    private final Thread thread;
    private volatile @Nullable Decision decision;
    private volatile @Nullable Throwable failure;

    BlockingWaiter(
            PendingCall call,
            AdmissionAttempt attempt,
            AttemptSelector attemptSelector,
            WaitQueueScheduler scheduler,
            Thread thread) {
        super(call, attempt, attemptSelector);
        this.scheduler = scheduler;
        this.thread = thread;
    }

    /** Runs on {@link #thread}, after the waiter has been added to the scheduler. */
    Decision awaitDecision(EngineClock clock) {
        try {
            return parkUntilDecided(clock);
        } catch (Throwable thrown) {
            scheduler.failWaiter(this, thrown);
            if (decision instanceof Permit permit) {
                permit.ignore();
            }
            throw thrown;
        }
    }

    private Decision parkUntilDecided(EngineClock clock) {
        while (true) {
            Decision delivered = decision;
            if (delivered != null) {
                return delivered;
            }
            if (failure instanceof Throwable thrown) {
                throw toUncheckedException(thrown);
            }
            long wakeUpNanos = wakeAtNanos;
            if (thread.isInterrupted()) {
                scheduler.cancelWaiter(this);
            } else if (wakeUpNanos == EngineClock.NEVER) {
                LockSupport.park(this);
            } else if (wakeUpNanos - clock.readNanos() > 0) {
                LockSupport.parkNanos(this, wakeUpNanos - clock.readNanos());
            } else {
                scheduler.wakeWaiter(this);
            }
        }
    }

    @Override
    void scheduleWakeUp(long delayNanos) {
        unparkThread();
    }

    @Override
    void handlePendingResponse() {
        attempt.scheduleResponseTimeout();
    }

    @Override
    void deliverDecision(Decision decision) {
        this.decision = decision;
        unparkThread();
    }

    @Override
    void deliverFailure(Throwable failure) {
        this.failure = failure;
        unparkThread();
    }

    private static RuntimeException toUncheckedException(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException exception
                ? exception
                : new IllegalStateException("Failed to evaluate a waiting call", thrown);
    }

    private void unparkThread() {
        if (!thread.equals(Thread.currentThread())) {
            scheduler.unparkAfterUnlock(thread);
        }
    }
}
