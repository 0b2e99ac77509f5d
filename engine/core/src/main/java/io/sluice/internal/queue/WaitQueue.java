package io.sluice.internal.queue;

import io.sluice.Reason;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import java.util.Comparator;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The waiters that one limiter state blocks, in arrival order. All queues share that order, so the oldest waiter is the
 * head of every queue that it is in, and two waiters cannot block each other.
 */
@GuardedByLock("both the scheduler lock and the LimiterState to write; either to read")
final class WaitQueue implements WaitQueueView {
    private static final Comparator<Waiter> BY_ARRIVAL =
            (first, second) -> Long.compare(first.getSequenceNumber(), second.getSequenceNumber());

    private final TreeMap<Waiter, Long> costByWaiter = new TreeMap<>(BY_ARRIVAL);
    private final Reason reason;

    /** The first key of {@link #costByWaiter}, cached because each admission reads it several times. */
    private @Nullable Waiter head;

    private long queuedCost;
    private int queuedSlots;

    WaitQueue(Reason reason) {
        this.reason = reason;
    }

    /** Returns the queue of {@code state}, or null if it has no waiters. */
    static @Nullable WaitQueue findQueue(LimiterState state) {
        return (WaitQueue) state.findWaitQueue();
    }

    /** Adds the head waiter of {@code state}, if it has one, to {@code worklist}. */
    static void addHeadTo(Worklist worklist, LimiterState state) {
        if (findQueue(state) instanceof WaitQueue queue) {
            worklist.addWaiter(queue.getHead());
        }
    }

    /** {@code cost} is what the waiter will consume from the state, and is 0 for a waiter that only yields. */
    void addWaiter(Waiter waiter, long cost) {
        costByWaiter.put(waiter, cost);
        head = head == null || waiter.getSequenceNumber() < head.getSequenceNumber() ? waiter : head;
        queuedCost += cost;
        queuedSlots += Long.signum(cost);
    }

    void removeWaiter(Waiter waiter) {
        long cost = Objects.requireNonNull(costByWaiter.remove(waiter));
        head = costByWaiter.isEmpty() ? null : costByWaiter.firstKey();
        queuedCost -= cost;
        queuedSlots -= Long.signum(cost);
    }

    boolean containsWaiter(Waiter waiter) {
        return costByWaiter.containsKey(waiter);
    }

    Waiter getHead() {
        return Objects.requireNonNull(head);
    }

    @Override
    public int getWaiterCount() {
        return costByWaiter.size();
    }

    @Override
    public long getQueuedCost() {
        return queuedCost;
    }

    @Override
    public int getQueuedSlots() {
        return queuedSlots;
    }

    @Override
    public long getHeadSequenceNumber() {
        return getHead().getSequenceNumber();
    }

    @Override
    public Reason getReason() {
        return reason;
    }
}
