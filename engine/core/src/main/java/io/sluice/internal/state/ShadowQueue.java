package io.sluice.internal.state;

import io.sluice.internal.concurrent.GuardedByLock;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The calls that a shadow rule would have queued. They proceed at once, and consume their cost when they are due. */
@GuardedByLock("the LimiterState")
public final class ShadowQueue {
    /** Bounds the memory of a queue under {@code max-wait=forever}. */
    private static final int MAX_SIZE = 10_000;

    private final ArrayDeque<Entry> entries = new ArrayDeque<>();
    private long queuedCost;

    /** A queued call. */
    public record Entry(long dueNanos, long cost) {}

    public int getSize() {
        return entries.size();
    }

    public long getQueuedCost() {
        return queuedCost;
    }

    /** Returns when the oldest call is due. The queue is not empty. */
    long getNextDueNanos() {
        return entries.getFirst().dueNanos;
    }

    /** Appends a call, unless the queue has reached its maximum size. */
    public void addCall(long dueNanos, long cost) {
        if (entries.size() < MAX_SIZE) {
            entries.add(new Entry(dueNanos, cost));
            queuedCost += cost;
        }
    }

    /** Removes and returns the oldest call if it is due at {@code nowNanos}, and otherwise returns null. */
    @Nullable
    Entry pollDueCall(long nowNanos) {
        if (entries.isEmpty() || entries.getFirst().dueNanos > nowNanos) {
            return null;
        }
        Entry entry = entries.removeFirst();
        queuedCost -= entry.cost;
        return entry;
    }
}
