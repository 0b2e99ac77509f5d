package io.sluice.internal.queue;

import io.sluice.internal.concurrent.GuardedByLock;
import org.jspecify.annotations.Nullable;

/** All waiters of an engine, in arrival order. It is intrusive, because a set would cost several cache misses. */
@GuardedByLock("the scheduler lock")
final class WaiterList {
    private @Nullable Waiter first;
    private @Nullable Waiter last;

    /** Inserts {@code waiter} by sequence number, which is at the end unless it first waited for the cluster store. */
    void addWaiter(Waiter waiter) {
        Waiter previous = last;
        Waiter next = null;
        while (previous != null && previous.getSequenceNumber() > waiter.getSequenceNumber()) {
            next = previous;
            previous = previous.previous;
        }
        linkWaiters(previous, waiter);
        linkWaiters(waiter, next);
    }

    boolean containsWaiter(Waiter waiter) {
        return waiter.previous != null || waiter.equals(first);
    }

    void removeWaiter(Waiter waiter) {
        linkWaiters(waiter.previous, waiter.next);
        waiter.previous = null;
        waiter.next = null;
    }

    void addAllTo(Worklist worklist) {
        for (Waiter waiter = first; waiter != null; waiter = waiter.next) {
            worklist.addWaiter(waiter);
        }
    }

    private void linkWaiters(@Nullable Waiter previous, @Nullable Waiter next) {
        if (previous == null) {
            first = next;
        } else {
            previous.next = next;
        }
        if (next == null) {
            last = previous;
        } else {
            next.previous = previous;
        }
    }
}
