package io.sluice.internal.queue;

import io.sluice.internal.concurrent.GuardedByLock;
import org.jspecify.annotations.Nullable;

/** The waiters to evaluate, first in, first out. It is intrusive, so that adding a waiter cannot fail. */
@GuardedByLock("the scheduler lock")
final class Worklist {
    private @Nullable Waiter first;
    private @Nullable Waiter last;

    /** Appends {@code waiter}, unless it is already in this list. */
    void addWaiter(Waiter waiter) {
        if (waiter.nextInWorklist != null || waiter.equals(last)) {
            return;
        }
        if (last == null) {
            first = waiter;
        } else {
            last.nextInWorklist = waiter;
        }
        last = waiter;
    }

    /** Removes and returns the first waiter, or returns null if the list is empty. */
    @Nullable
    Waiter pollWaiter() {
        Waiter waiter = first;
        if (waiter != null) {
            first = waiter.nextInWorklist;
            last = first == null ? null : last;
            waiter.nextInWorklist = null;
        }
        return waiter;
    }
}
