package io.sluice.internal.state;

import io.sluice.Reason;

/** The totals of a limiter state's non-empty wait queue, which is all that evaluation needs of it. */
public interface WaitQueueView {
    int getWaiterCount();

    /** Returns the rate cost that the waiters will consume. */
    long getQueuedCost();

    /** Returns the number of concurrency slots that the waiters will occupy. */
    int getQueuedSlots();

    /** Returns the sequence number of the oldest waiter. */
    long getHeadSequenceNumber();

    /** Returns why the queue formed, which is also the reason for rejecting a call behind it. */
    Reason getReason();
}
