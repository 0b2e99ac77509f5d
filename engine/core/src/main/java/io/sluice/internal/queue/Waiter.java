package io.sluice.internal.queue;

import io.sluice.Decision;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.admission.QueuePosition;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import org.jspecify.annotations.Nullable;

/** A call in the scheduler. It holds positions in wait queues, and no capacity. Subclasses supply the wake-up. */
@GuardedByLock("the scheduler lock")
abstract class Waiter {
    final PendingCall call;
    private final QueuePosition position;
    private final AttemptSelector attemptSelector;

    AdmissionAttempt attempt;

    // The links of WaiterList.
    @Nullable
    Waiter previous;

    @Nullable
    Waiter next;

    /** The link of {@link Worklist}. */
    @Nullable
    Waiter nextInWorklist;

    /** When {@code max-wait} expires. */
    long deadlineNanos = EngineClock.NEVER;

    /** How often the waiter has left a queue that had capacity for it, because another state blocked it. */
    int requeueCount;

    /** Whether its thread was interrupted or its future was completed by the caller. */
    boolean cancelled;

    /** When to evaluate the waiter if no event comes first. A blocking waiter reads it without the lock. */
    volatile long wakeAtNanos = EngineClock.NEVER;

    /** Captures the call's attributes, so it runs on the calling thread unless they are already captured. */
    Waiter(PendingCall call, AdmissionAttempt attempt, AttemptSelector attemptSelector) {
        call.captureAttributes();
        this.call = call;
        this.attemptSelector = attemptSelector;
        this.attempt = attemptSelector.selectAttempt(call.getPath(), attempt);
        position = call.getPosition();
    }

    /** Arranges a wake-up after {@code delayNanos}, which is earlier than any that is already arranged. */
    abstract void scheduleWakeUp(long delayNanos);

    /** Runs when the waiter starts to wait for a response from the cluster store. */
    void handlePendingResponse() {}

    /** Delivers the decision to the caller, without running application code. It does not throw. */
    abstract void deliverDecision(Decision decision);

    /** As {@link #deliverDecision}, for the {@code failure} that the waiter's evaluation has thrown. */
    abstract void deliverFailure(Throwable failure);

    final long getSequenceNumber() {
        return position.getSequenceNumber();
    }

    final void reselectPath() {
        call.reselectPath();
        attempt = attemptSelector.selectAttempt(call.getPath(), attempt);
    }
}
