package io.sluice.internal.cluster;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.AdmissionResult.Admitted;
import io.sluice.internal.admission.AdmissionResult.MustWait;
import io.sluice.internal.admission.AdmissionResult.Pending;
import io.sluice.internal.admission.AdmissionResult.Rejected;
import io.sluice.internal.admission.AdmissionResult.StalePlan;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.queue.AttemptSelector;
import io.sluice.internal.queue.PermitFutures;
import io.sluice.internal.queue.WaitQueueScheduler;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Completes a call that {@link ClusterAdmissionController#tryAdmit} left {@code Pending}: sends its request, waits for
 * the response with no lock held, and commits. It passes the call to the wait queue only if the call has to wait.
 * If a step throws, the call is abandoned, which refunds its grants, and its caller receives the failure.
 */
public final class RemoteCallRunner {
    /** An asynchronous call sends no request while this many calls of the node wait for a response. */
    private static final int MAX_PENDING_CALLS = 131_072;

    private final EngineExecutors executors;
    private final WaitQueueScheduler scheduler;
    private final AttemptSelector attemptSelector;

    /** The signal that resumes each call in a round trip, so that {@link #close} can reject those calls at once. */
    private final Set<CompletableFuture<Boolean>> resumeSignals = ConcurrentHashMap.newKeySet();

    public RemoteCallRunner(EngineExecutors executors, WaitQueueScheduler scheduler, AttemptSelector attemptSelector) {
        this.executors = executors;
        this.scheduler = scheduler;
        this.attemptSelector = attemptSelector;
    }

    /**
     * Runs the call on the calling thread, which waits for responses for at most {@code sluice.cluster.timeout}. An
     * interrupt during that wait ends it. An earlier one only keeps the call from waiting in a queue, as it does for a
     * local rule. The interrupt status stays set.
     */
    public Decision awaitDecision(PendingCall call, AdmissionAttempt attempt) {
        try {
            sendFirstRequest(call, attempt);
            return commitOnCallingThread(call, (ClusterAttempt) attempt);
        } catch (Throwable failure) {
            call.abandonAttempt(attempt);
            throw failure;
        }
    }

    /** Runs the call without blocking. The store's thread commits it, and the completion executor completes it. */
    public CompletableFuture<Permit> decideAsync(PendingCall call, AdmissionAttempt attempt) {
        CompletableFuture<Permit> future = new CompletableFuture<>();
        try {
            if (resumeSignals.size() >= MAX_PENDING_CALLS) {
                ((ClusterAttempt) attempt).getPendingAcquisition().abandonRequests();
            }
            sendFirstRequest(call, attempt);
            resumeOnSignal(call, attempt, future);
        } catch (Throwable failure) {
            call.abandonAttempt(attempt);
            throw failure;
        }
        return future;
    }

    /** Rejects the calls that are in a round trip. The scheduler is already closed. */
    public void close() {
        resumeSignals.forEach(signal -> signal.complete(false));
    }

    private void sendFirstRequest(PendingCall call, AdmissionAttempt attempt) {
        attempt.sendFirstRequest(() -> scheduler.reserveSequenceNumber(call));
        call.captureAttributes();
        call.setCountedAsWaiting(true);
    }

    private Decision commitOnCallingThread(PendingCall call, ClusterAttempt attempt) {
        long startNanos = System.nanoTime();
        while (true) {
            CompletableFuture<Boolean> signal = createResumeSignal(attempt);
            Supplier<Decision> waiter = awaitHandOff(call, attempt, signal, startNanos);
            if (waiter != null) {
                return waiter.get();
            }
            boolean aborted = !signal.join() || !scheduler.isOpen();
            switch (commitCall(call, attempt, aborted)) {
                case Admitted permit -> {
                    return permit;
                }
                case Rejected rejected -> {
                    return rejected.rejection();
                }
                case MustWait _ -> {
                    return scheduler.awaitDecision(call, attempt, attemptSelector);
                }
                case Pending _, StalePlan _ -> {}
            }
        }
    }

    /** Returns a future that completes with true when the response arrives, or with false when the engine closes. */
    @SuppressWarnings("UndefinedEquals") // The set compares the signals by identity.
    private CompletableFuture<Boolean> createResumeSignal(AdmissionAttempt attempt) {
        CompletableFuture<Boolean> signal = new CompletableFuture<>();
        resumeSignals.add(signal);
        var _ = signal.thenRun(() -> resumeSignals.remove(signal));
        var _ = Objects.requireNonNull(attempt.findResponse()).thenRun(() -> signal.complete(true));
        // Checked after the registration, so that either this thread or close() completes the signal.
        if (!scheduler.isOpen()) {
            signal.complete(false);
        }
        return signal;
    }

    /**
     * Blocks until {@code signal} completes. An interrupt or the timeout abandons the request, which completes it. If
     * the response requires a wait, the store's thread enqueues the call, so that it is in its queues before a later
     * response is applied.
     *
     * @param startNanos when the call started to wait for its first response, by {@link System#nanoTime}
     * @return the result of {@link WaitQueueScheduler#enqueueBlocking}, or null if the calling thread must commit
     */
    private @Nullable Supplier<Decision> awaitHandOff(
            PendingCall call, ClusterAttempt attempt, CompletableFuture<Boolean> signal, long startNanos) {
        Thread callingThread = Thread.currentThread();
        RemoteAcquisition acquisition = attempt.getPendingAcquisition();
        CompletableFuture<@Nullable Supplier<Decision>> handOff =
                signal.thenApply(responded -> responded && scheduler.isOpen() && attempt.isWaitExpected()
                        ? scheduler.enqueueBlocking(call, attempt, attemptSelector, callingThread)
                        : null);
        boolean interrupted = Thread.interrupted();
        try {
            long waitNanos = acquisition.getTimeoutNanos() - (System.nanoTime() - startNanos);
            while (true) {
                try {
                    return handOff.get(waitNanos, TimeUnit.NANOSECONDS);
                } catch (TimeoutException _) {
                    attempt.handleTimeout(acquisition, startNanos);
                    waitNanos = RemoteAcquisition.TIMEOUT_RECHECK_NANOS;
                }
            }
        } catch (InterruptedException _) {
            interrupted = true;
            // If the response arrived first, the waiter sees the interrupt status and cancels itself.
            acquisition.abandonRequests();
            return handOff.join();
        } catch (ExecutionException e) {
            throw new IllegalStateException("Failed to enqueue the call after the cluster store's response", e);
        } finally {
            if (interrupted) {
                callingThread.interrupt();
            }
        }
    }

    /** Resumes the call exactly once: on its signal, or when the caller cancels {@code future}. */
    private void resumeOnSignal(PendingCall call, AdmissionAttempt attempt, CompletableFuture<Permit> future) {
        var _ = CompletableFuture.anyOf(createResumeSignal(attempt), future).whenComplete((_, _) -> {
            try {
                resumeAsync(call, attempt, future);
            } catch (Throwable failure) {
                call.abandonAttempt(attempt);
                PermitFutures.deliverFailure(future, failure, executors);
            }
        });
    }

    private void resumeAsync(PendingCall call, AdmissionAttempt attempt, CompletableFuture<Permit> future) {
        boolean aborted = future.isDone() || !scheduler.isOpen();
        if (!aborted && attempt.isWaitExpected()) {
            scheduler.enqueueAsync(call, attempt, attemptSelector, future);
            return;
        }
        switch (commitCall(call, attempt, aborted)) {
            case Admitted permit -> PermitFutures.deliverDecision(future, permit, executors);
            case Rejected rejected -> PermitFutures.deliverDecision(future, rejected.rejection(), executors);
            case MustWait _ -> scheduler.enqueueAsync(call, attempt, attemptSelector, future);
            case Pending _, StalePlan _ -> resumeOnSignal(call, attempt, future);
        }
    }

    /** Applies the response, or abandons it if {@code aborted}. After {@code StalePlan} the call has a new path. */
    private static AdmissionResult commitCall(PendingCall call, AdmissionAttempt attempt, boolean aborted) {
        AdmissionPath path = call.getPath();
        AdmissionResult result;
        path.lock(null);
        try {
            result = path.isStale(null)
                    ? StalePlan.INSTANCE
                    : call.runAttempt(
                            attempt,
                            aborted,
                            path.getContext().clock().readNanos(),
                            () -> call.setCountedAsWaiting(false));
        } finally {
            path.unlock(null, true);
        }
        attempt.runDeferredActions();
        if (result instanceof StalePlan) {
            call.reselectPath();
        }
        return result;
    }
}
