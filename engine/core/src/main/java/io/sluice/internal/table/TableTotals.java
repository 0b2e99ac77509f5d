package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.StripedCounter;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/**
 * What the segments of one table report to it. It takes no lock. A call reads a few of these values, so each is written
 * only when it changes, and replacing an entry with one of the same size changes none.
 */
final class TableTotals {
    /** The share of a segment's arrays for one entry. */
    static final int INDEX_BYTES_PER_ENTRY = 13;

    /** The size in bytes is reported to the {@link MemoryBudget} when it has changed by about 2^12. */
    static final int REPORTING_GRANULARITY_BITS = 12;

    final AtomicLong entryCount = new AtomicLong();
    final AtomicLong byteCount = new AtomicLong();
    final StripedCounter droppedCount = new StripedCounter();

    /** The watched entries that have been modified, and so need a new rating. */
    final Queue<TableEntry> modifiedEntries = new ConcurrentLinkedQueue<>();

    /** A lower bound for the time at which an entry is due for a new rating. */
    final AtomicLong nextDueNanos = new AtomicLong(EngineClock.NEVER);

    /** The same bound, as the current sweep has found it so far. */
    final AtomicLong sweepDueNanos = new AtomicLong(EngineClock.NEVER);

    /** A lower bound for the level of all entries. */
    volatile int minLevel;

    /** The level of the last new entry at its first rating, which is assumed for the next until it is rated. */
    volatile int newEntryLevel;

    /** Changes when all ratings become invalid. */
    volatile int generation;

    /** Whether a sweep is running or requested, so that calls must contribute to it. */
    volatile boolean sweepActive;

    /** Whether a sweep must start after the current one. */
    volatile boolean sweepRequested;

    volatile boolean hasDroppedEntries;

    void requestSweep() {
        if (!sweepRequested) {
            sweepRequested = true;
        }
        if (!sweepActive) {
            sweepActive = true;
        }
    }

    void addEntries(int addedCount, long addedBytes) {
        if (addedCount != 0) {
            entryCount.addAndGet(addedCount);
        }
        addBytes(addedBytes + (long) addedCount * INDEX_BYTES_PER_ENTRY);
    }

    void addBytes(long addedBytes) {
        if (addedBytes != 0) {
            long total = byteCount.addAndGet(addedBytes);
            if ((total ^ (total - addedBytes)) >> REPORTING_GRANULARITY_BITS != 0) {
                requestSweep();
            }
        }
    }

    void recordDrop() {
        droppedCount.increment();
        if (!hasDroppedEntries) {
            hasDroppedEntries = true;
        }
    }

    void lowerDueNanos(long dueNanos) {
        lowerTo(sweepDueNanos, dueNanos);
        lowerTo(nextDueNanos, dueNanos);
    }

    /** A race can leave {@link #minLevel} too high until the next eviction that searches the segments. */
    void lowerMinLevel(int level) {
        if (level < minLevel) {
            minLevel = level;
        }
    }

    private static void lowerTo(AtomicLong bound, long value) {
        if (value < bound.get()) {
            bound.accumulateAndGet(value, Math::min);
        }
    }
}
