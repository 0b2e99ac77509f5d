package io.sluice.internal.admission;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/** The rank of a pending call in arrival order, and the limiter states in whose wait queues it is. */
@GuardedByLock("the scheduler lock, once the call is a waiter")
public final class QueuePosition {
    private static final long UNASSIGNED = Long.MAX_VALUE;

    private final List<LimiterState> queuedStates = new ArrayList<>(0);
    private long sequenceNumber = UNASSIGNED;
    private boolean everQueued;

    QueuePosition() {}

    public long getSequenceNumber() {
        return sequenceNumber;
    }

    /** Takes the next number from {@code sequence}, unless the call already has one. */
    public void assignSequenceNumber(AtomicLong sequence) {
        if (sequenceNumber == UNASSIGNED) {
            sequenceNumber = sequence.getAndIncrement();
        }
    }

    /** Returns the live list of the states in whose queues the call waits. The caller may remove from it. */
    public List<LimiterState> getQueuedStates() {
        return queuedStates;
    }

    public void addQueuedState(LimiterState state) {
        queuedStates.add(state);
        everQueued = true;
    }

    boolean wasEverQueued() {
        return everQueued;
    }

    public boolean isQueued() {
        return !queuedStates.isEmpty();
    }

    public boolean isQueuedOn(LimiterState state) {
        return queuedStates.contains(state);
    }

    /** Returns whether no waiter in {@code queue} arrived before this call, which need not be in the queue itself. */
    public boolean isFirstIn(WaitQueueView queue) {
        return sequenceNumber <= queue.getHeadSequenceNumber();
    }

    public boolean isHeadOfAnyQueue() {
        for (LimiterState state : queuedStates) {
            if (state.findWaitQueue() instanceof WaitQueueView queue && isFirstIn(queue)) {
                return true;
            }
        }
        return false;
    }
}
