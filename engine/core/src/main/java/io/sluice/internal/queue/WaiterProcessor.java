package io.sluice.internal.queue;

import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.AdmissionResult.Admitted;
import io.sluice.internal.admission.AdmissionResult.MustWait;
import io.sluice.internal.admission.AdmissionResult.Rejected;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.LimiterState;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Holds all waiters, and evaluates those on its worklist: each is admitted, is rejected or keeps waiting. */
@GuardedByLock("the scheduler lock")
final class WaiterProcessor {
    /** The maximum sleep of a head waiter with a known delay. A warm-up or a custom ticker can shorten the delay. */
    private static final long HEAD_POLL_INTERVAL_NANOS = 100_000_000;

    private final WaiterList waiters = new WaiterList();
    private final Worklist worklist = new Worklist();
    private final QueueDiscipline discipline = new QueueDiscipline(worklist);
    private final EngineClock clock;
    private final Consumer<Waiter> responseListener;
    private volatile boolean closed;

    /** {@code responseListener} is called, on any thread, when the response that a waiter needs has arrived. */
    WaiterProcessor(EngineClock clock, Consumer<Waiter> responseListener) {
        this.clock = clock;
        this.responseListener = responseListener;
    }

    /** It needs no lock. */
    boolean isClosed() {
        return closed;
    }

    /** Makes every later evaluation a rejection. */
    void markClosed() {
        closed = true;
    }

    void addWaiter(Waiter waiter) {
        waiters.addWaiter(waiter);
        worklist.addWaiter(waiter);
        drainWorklist();
        // Counted only after it has entered its queues, so that a local call that is reported as waiting is not
        // overtaken. A call that comes from a round trip to the cluster store is already counted.
        if (waiters.containsWaiter(waiter)) {
            waiter.call.setCountedAsWaiting(true);
        }
    }

    void submitWaiter(Waiter waiter) {
        worklist.addWaiter(waiter);
    }

    void submitHead(LimiterState state) {
        WaitQueue.addHeadTo(worklist, state);
    }

    void submitAllWaiters() {
        waiters.addAllTo(worklist);
    }

    /** A waiter whose evaluation throws receives that failure, which affects neither other waiters nor this thread. */
    void drainWorklist() {
        for (Waiter waiter = worklist.pollWaiter(); waiter != null; waiter = worklist.pollWaiter()) {
            if (waiters.containsWaiter(waiter)) {
                try {
                    processWaiter(waiter);
                } catch (Throwable failure) {
                    abandonWaiter(waiter, failure);
                }
            }
        }
    }

    /** Removes {@code waiter} and delivers {@code failure} to it, unless it is already decided. */
    void failWaiter(Waiter waiter, Throwable failure) {
        if (waiters.containsWaiter(waiter)) {
            abandonWaiter(waiter, failure);
        }
    }

    private void processWaiter(Waiter waiter) {
        while (!isAwaitingResponse(waiter) && !tryProcessWaiter(waiter)) {
            waiter.reselectPath();
            discipline.leaveObsoleteQueues(waiter);
        }
    }

    /** Undoes whatever part of its evaluation {@code waiter} has completed. It has received no decision. */
    private void abandonWaiter(Waiter waiter, Throwable failure) {
        try {
            if (waiters.containsWaiter(waiter)) {
                waiters.removeWaiter(waiter);
            }
            discipline.abandonQueues(waiter);
        } finally {
            waiter.call.abandonAttempt(waiter.attempt);
            waiter.deliverFailure(failure);
        }
    }

    private boolean isAwaitingResponse(Waiter waiter) {
        CompletableFuture<?> response = waiter.attempt.findResponse();
        return response != null && !response.isDone() && !closed && !waiter.cancelled;
    }

    /** Returns false if the waiter's path is stale. */
    private boolean tryProcessWaiter(Waiter waiter) {
        AdmissionPath path = waiter.call.getPath();
        AdmissionResult result;
        long nowNanos;
        path.lock(null);
        try {
            if (path.isStale(null)) {
                return false;
            }
            nowNanos = clock.readNanos();
            result = evaluateWaiter(waiter, nowNanos);
        } finally {
            path.unlock(null, true);
        }
        waiter.attempt.runDeferredActions();
        if (result instanceof Admitted permit) {
            waiter.deliverDecision(permit);
        } else if (result instanceof Rejected rejected) {
            waiter.deliverDecision(rejected.rejection());
        } else if (waiter.attempt.findResponse() instanceof CompletableFuture<?> response) {
            var _ = response.thenRun(() -> responseListener.accept(waiter));
            waiter.handlePendingResponse();
        } else if (result instanceof MustWait wait) {
            scheduleWakeUp(waiter, wait.pollAtNanos(), nowNanos);
        }
        return true;
    }

    @GuardedByLock("the waiter's path")
    private AdmissionResult evaluateWaiter(Waiter waiter, long nowNanos) {
        boolean aborted = closed || waiter.cancelled || isTimedOut(waiter, nowNanos);
        AdmissionResult result = waiter.call.runAttempt(waiter.attempt, aborted, nowNanos, () -> removeWaiter(waiter));
        if (result instanceof MustWait wait) {
            keepWaiting(waiter, wait.violation());
        }
        return result;
    }

    /** A waiter that was due before its deadline, or that has a response, is evaluated however late it wakes. */
    private static boolean isTimedOut(Waiter waiter, long nowNanos) {
        return nowNanos > waiter.deadlineNanos
                && waiter.call.getDueNanos() > waiter.deadlineNanos
                && waiter.attempt.findResponse() == null;
    }

    private void keepWaiting(Waiter waiter, LimitViolation violation) {
        discipline.enterQueues(waiter, violation);
        discipline.leaveUnblockedQueues(waiter, violation);
        waiter.deadlineNanos = violation.computeDeadlineNanos(waiter.call.getArrivalNanos());
        if (!violation.isBlockedInOwnQueue()) {
            waiter.call.updateEstimate(violation);
        }
    }

    private void removeWaiter(Waiter waiter) {
        discipline.leaveAllQueues(waiter);
        waiters.removeWaiter(waiter);
        waiter.call.setCountedAsWaiting(false);
    }

    private static void scheduleWakeUp(Waiter waiter, long pollAtNanos, long nowNanos) {
        long delayEndNanos = waiter.call.getLastViolation().getDelayEndNanos();
        long wakeAtNanos = Math.min(waiter.deadlineNanos, delayEndNanos > nowNanos ? delayEndNanos : EngineClock.NEVER);
        wakeAtNanos = Math.min(wakeAtNanos, pollAtNanos);
        if (wakeAtNanos != EngineClock.NEVER && waiter.call.getPosition().isHeadOfAnyQueue()) {
            wakeAtNanos = Math.min(wakeAtNanos, nowNanos + HEAD_POLL_INTERVAL_NANOS);
        }
        if (wakeAtNanos < waiter.wakeAtNanos) {
            waiter.wakeAtNanos = wakeAtNanos;
            waiter.scheduleWakeUp(wakeAtNanos - nowNanos);
        }
    }
}
