package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.function.LongSupplier;

/**
 * Selects the segment to evict from. Normally that is the segment of the new key, so an eviction takes no other lock and
 * the new key reuses the victim's slot. Another segment is used if it has expired entries or a lower level.
 */
final class Evictor {
    /**
     * Bounds the entries that one eviction rates, because many cached levels can be too low. After that it accepts the
     * lowest level that it has confirmed, unless those keys are being rejected.
     */
    private static final int MAX_VISITS = SlotArray.MAX_CAPACITY;

    /** What a search over the segments and their cached levels counts as. */
    private static final int VISITS_PER_SEARCH = 32;

    private final SegmentDirectory directory;
    private final TableTotals totals;
    private final LongSupplier maxPinnedCount;

    /** Where the next search starts, so that ties go to all segments in turn. A race only repeats a segment. */
    private long cursor;

    Evictor(SegmentDirectory directory, TableTotals totals, LongSupplier maxPinnedCount) {
        this.maxPinnedCount = maxPinnedCount;
        this.directory = directory;
        this.totals = totals;
    }

    /** Evicts an entry of {@code segment} if no other segment is known to have a better victim. */
    @GuardedByLock("segment")
    boolean tryEvictFrom(Segment segment, long nowNanos, long maxEntryCount) {
        return nowNanos < totals.nextDueNanos.get()
                && segment.getMinLevel() <= totals.minLevel
                && isEvictable(segment.getMinLevel(), maxEntryCount)
                && segment.tryEvictEntry(nowNanos);
    }

    /**
     * Removes at least one entry and returns true, or returns false if it finds none that may go. The caller holds no
     * lock.
     *
     * @param maxEntryCount the size that the table is being reduced to
     */
    boolean evictEntry(long nowNanos, long maxEntryCount) {
        int visitCount = 0;
        while (visitCount < 2 * MAX_VISITS) {
            Segment segment = selectSegment(nowNanos, visitCount < MAX_VISITS / 2);
            synchronized (segment) {
                int initialVisitCount = segment.getVisitCount();
                try {
                    if (segment.isRetired()) {
                        continue;
                    } else if (visitCount < MAX_VISITS / 2 && nowNanos >= segment.getMinDueNanos()) {
                        segment.sweepDueGroups(nowNanos, SlotArray.GROUP_SIZE);
                    } else if (!isEvictable(segment.getMinLevel(), maxEntryCount)) {
                        return false;
                    } else if (!segment.tryEvictEntry(nowNanos)
                            && visitCount + segment.getVisitCount() - initialVisitCount >= MAX_VISITS / 2
                            && segment.getMinLevel() < Rating.REJECTED
                            && isEvictable(segment.getMinLevel(), maxEntryCount)) {
                        segment.tryEvictEntry(nowNanos);
                    }
                    if (segment.getAddedEntryCount() < 0) {
                        return true;
                    }
                } finally {
                    segment.publishTotals();
                }
                visitCount += VISITS_PER_SEARCH + segment.getVisitCount() - initialVisitCount;
            }
        }
        return false;
    }

    /** Pinned entries may take the table past its bound, but they never cause an exhausted entry's eviction. */
    private boolean isEvictable(int level, long maxEntryCount) {
        return level < Rating.EXHAUSTED
                || (level < Rating.PINNED && totals.entryCount.get() - maxPinnedCount.getAsLong() > maxEntryCount);
    }

    /** Returns a segment that is due, if {@code preferDue} is true, and otherwise one with the lowest level. */
    private Segment selectSegment(long nowNanos, boolean preferDue) {
        boolean anyDue = preferDue && nowNanos >= totals.nextDueNanos.get();
        int knownMinLevel = totals.minLevel;
        Segment lowest = directory.getSegment(cursor);
        long start = lowest.hashPrefix;
        long position = start;
        long minDueNanos = EngineClock.NEVER;
        do {
            Segment segment = directory.getSegment(position);
            position = SegmentDirectory.getNextPrefix(segment);
            if (anyDue ? nowNanos >= segment.getMinDueNanos() : segment.getMinLevel() <= knownMinLevel) {
                cursor = position;
                return segment;
            }
            minDueNanos = Math.min(minDueNanos, segment.getMinDueNanos());
            lowest = segment.getMinLevel() < lowest.getMinLevel() ? segment : lowest;
        } while (position != start);
        if (anyDue) {
            // This can overwrite a concurrent update, which the sweep then restores.
            totals.nextDueNanos.set(minDueNanos);
            totals.requestSweep();
        }
        totals.minLevel = lowest.getMinLevel();
        cursor = SegmentDirectory.getNextPrefix(lowest);
        return lowest;
    }
}
