package io.sluice.internal.queue;

import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionController;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.admission.WaiterNotifier;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.LimiterState;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Serializes all waiting of one engine. Limits know nothing of threads or queues: they only report a delay.
 *
 * <h2>Protocol</h2>
 *
 * A call whose first evaluation returned {@code MustWait} becomes a {@link Waiter}. Every event takes the scheduler lock,
 * puts the affected waiters on the worklist of the {@link WaiterProcessor}, and drains it. The events are: a waiter
 * arrives, a call ends, a wake-up time comes, a response arrives, a waiter is cancelled, the rules are reloaded, and the
 * engine closes. The processor runs each waiter's {@link AdmissionAttempt} under the locks of its path.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A waiter holds no capacity, so a cancellation or a timeout has nothing to refund.
 *   <li>All queues are ordered by one engine-wide sequence number, so waiters cannot block each other in a cycle.
 *   <li>No wake-up is lost. A waiter is evaluated and enters its queues in one critical section of its states, and a
 *       finishing call checks for a queue under the same locks.
 *   <li>A queue changes only under both the scheduler lock and the lock of its state.
 *   <li>A local call gets its sequence number under the scheduler lock, so it enters behind all waiters. A cluster call
 *       that reserved an earlier number can enter ahead of them, but not beyond {@code max-waiting}.
 *   <li>Attributes are captured before the scheduler lock, and futures complete on the completion executor, so neither
 *       runs application code under it. The exception is an executor that has shut down or cannot start a thread: the
 *       future then completes inline.
 *   <li>If the evaluation of a waiter throws, as a ticker or an allocation can, that waiter leaves its queues and its
 *       caller receives the failure. An event allocates nothing before its waiters are on the worklist, so none is lost.
 *   <li>A call that does not wait, and whose states have no wait queue, does not take the scheduler lock, except after
 *       a reload.
 * </ul>
 *
 * <h2>Lock order</h2>
 *
 * The scheduler lock is taken after the reload locks, and before every monitor and spin lock of admission. See
 * {@link AdmissionController} for the complete order.
 */
public final class WaitQueueScheduler implements WaiterNotifier {
    private final ReentrantLock lock = new ReentrantLock();
    private final AtomicLong nextSequenceNumber = new AtomicLong();
    private final EngineClock clock;
    private final EngineExecutors executors;

    @GuardedByLock("lock")
    private final WaiterProcessor processor;

    /** Threads to unpark after the unlock. A thread that woke earlier would block on the lock and park again. */
    @GuardedByLock("lock")
    private List<Thread> threadsToUnpark = List.of();

    public WaitQueueScheduler(EngineClock clock, EngineExecutors executors) {
        this.clock = clock;
        this.executors = executors;
        processor = new WaiterProcessor(clock, this::resumeWaiter);
    }

    /** Returns whether calls may wait, which ends when the engine closes. */
    public boolean isOpen() {
        return !processor.isClosed();
    }

    /** Gives {@code call} its arrival rank now, instead of when it enters the scheduler. It takes no lock. */
    public void reserveSequenceNumber(PendingCall call) {
        call.getPosition().assignSequenceNumber(nextSequenceNumber);
    }

    /** Blocks until {@code call} is decided. An interrupt rejects the call, and the interrupt status stays set. */
    public Decision awaitDecision(PendingCall call, AdmissionAttempt attempt, AttemptSelector attemptSelector) {
        BlockingWaiter waiter = new BlockingWaiter(call, attempt, attemptSelector, this, Thread.currentThread());
        addWaiter(waiter);
        return waiter.awaitDecision(clock);
    }

    /**
     * Enqueues {@code call} on behalf of {@code callingThread}, which has already captured its attributes.
     *
     * @return a supplier that {@code callingThread} must invoke, and that blocks like {@link #awaitDecision}
     */
    public Supplier<Decision> enqueueBlocking(
            PendingCall call, AdmissionAttempt attempt, AttemptSelector attemptSelector, Thread callingThread) {
        BlockingWaiter waiter = new BlockingWaiter(call, attempt, attemptSelector, this, callingThread);
        Supplier<Decision> decisionSupplier = () -> waiter.awaitDecision(clock);
        addWaiter(waiter);
        return decisionSupplier;
    }

    /** Completes {@code future} when {@code call} is decided. If the caller completes it first, the call is rejected. */
    public void enqueueAsync(
            PendingCall call,
            AdmissionAttempt attempt,
            AttemptSelector attemptSelector,
            CompletableFuture<Permit> future) {
        new AsyncWaiter(call, attempt, attemptSelector, this, executors, future).startWaiting();
    }

    @Override
    public void notifyWaiters(@Nullable LimiterState[] states, @Nullable LimiterState keyedState) {
        lock.lock();
        try {
            for (LimiterState state : states) {
                processor.submitHead(state != null ? state : Objects.requireNonNull(keyedState));
            }
        } finally {
            drainAndUnlock();
        }
    }

    /** Runs {@code swap} while no waiter is being evaluated, then evaluates every waiter under the new rules. */
    public void swapRules(Runnable swap) {
        lock.lock();
        try {
            swap.run();
            processor.submitAllWaiters();
        } finally {
            drainAndUnlock();
        }
    }

    /** Returns the result of {@code action}, which runs under the scheduler lock and so not during a rule swap. */
    public <T> T callExclusively(Supplier<T> action) {
        lock.lock();
        try {
            return action.get();
        } finally {
            lock.unlock();
        }
    }

    /** Rejects all current and future waiters. */
    public void close() {
        lock.lock();
        try {
            processor.markClosed();
            processor.submitAllWaiters();
        } finally {
            drainAndUnlock();
        }
    }

    void addWaiter(Waiter waiter) {
        lock.lock();
        try {
            reserveSequenceNumber(waiter.call);
            processor.addWaiter(waiter);
        } finally {
            drainAndUnlock();
        }
    }

    /** Evaluates a waiter whose wake-up time has come, after the heads of its queues, which may be late. */
    void wakeWaiter(Waiter waiter) {
        lock.lock();
        try {
            waiter.wakeAtNanos = EngineClock.NEVER;
            List<LimiterState> queuedStates = waiter.call.getPosition().getQueuedStates();
            for (int i = 0; i < queuedStates.size(); i++) {
                processor.submitHead(queuedStates.get(i));
            }
            processor.drainWorklist();
            processor.submitWaiter(waiter);
        } finally {
            drainAndUnlock();
        }
    }

    /** Rejects {@code waiter}, unless it is already decided. */
    void cancelWaiter(Waiter waiter) {
        lock.lock();
        try {
            waiter.cancelled = true;
            processor.submitWaiter(waiter);
        } finally {
            drainAndUnlock();
        }
    }

    /** Removes {@code waiter}, whose thread has thrown {@code failure}, unless it is already decided. */
    void failWaiter(Waiter waiter, Throwable failure) {
        lock.lock();
        try {
            processor.failWaiter(waiter, failure);
        } finally {
            drainAndUnlock();
        }
    }

    @GuardedByLock("lock")
    void unparkAfterUnlock(Thread thread) {
        try {
            threadsToUnpark = threadsToUnpark.isEmpty() ? new ArrayList<>(2) : threadsToUnpark;
            threadsToUnpark.add(thread);
        } catch (OutOfMemoryError _) {
            LockSupport.unpark(thread);
        }
    }

    /** A response can be complete as soon as its request is sent, while this thread still drains the worklist. */
    private void resumeWaiter(Waiter waiter) {
        if (lock.isHeldByCurrentThread()) {
            processor.submitWaiter(waiter);
            return;
        }
        lock.lock();
        try {
            processor.submitWaiter(waiter);
        } finally {
            drainAndUnlock();
        }
    }

    private void drainAndUnlock() {
        try {
            processor.drainWorklist();
        } finally {
            List<Thread> parkedThreads = threadsToUnpark;
            threadsToUnpark = List.of();
            lock.unlock();
            for (int i = 0; i < parkedThreads.size(); i++) {
                LockSupport.unpark(parkedThreads.get(i));
            }
        }
    }
}
