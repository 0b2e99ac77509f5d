package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Removes expired entries in steps of bounded length. A sweep passes over all segments, including those that get no
 * calls, and visits only the entries that are due.
 */
final class Sweeper {
    /** A step follows this many calls, and visits twice as many entries. */
    private static final int CALLS_PER_STEP = 32;

    private static final int VISITS_PER_STEP = 2 * CALLS_PER_STEP;

    private static final int MAX_SEGMENTS_PER_STEP = 64;

    private final SegmentDirectory directory;
    private final TableTotals totals;
    private final AtomicBoolean stepRunning = new AtomicBoolean();

    @GuardedByLock("stepRunning")
    private boolean sweepStarted;

    /** The hash at which the sweep continues. */
    @GuardedByLock("stepRunning")
    private long cursor;

    /** Intentionally unsynchronized: a lost update delays a step. */
    private int callsUntilStep;

    Sweeper(SegmentDirectory directory, TableTotals totals) {
        this.directory = directory;
        this.totals = totals;
    }

    /** Counts a call, and returns whether it must run a step. A small table has a step after as many calls as keys. */
    boolean countCall() {
        if (--callsUntilStep > 0) {
            return false;
        }
        callsUntilStep = (int) Math.min(CALLS_PER_STEP, totals.entryCount.get());
        return true;
    }

    /** Runs one step, unless another thread is running one. The caller holds no lock. */
    void runStep(long nowNanos) {
        if (stepRunning.compareAndSet(false, true)) {
            try {
                advanceCursor(nowNanos, Math.max(1, VISITS_PER_STEP - rateModifiedEntries(nowNanos)));
            } finally {
                stepRunning.set(false);
            }
        }
    }

    /** Rates some of the entries that are no longer pinned, and returns how many. The caller holds no lock. */
    int rateModifiedEntries(long nowNanos) {
        int visitCount = 0;
        while (visitCount < VISITS_PER_STEP && totals.modifiedEntries.poll() instanceof TableEntry entry) {
            visitCount++;
            boolean rated = false;
            while (!rated) {
                Segment segment = directory.getSegment(entry.computeKeyHash());
                synchronized (segment) {
                    rated = !segment.isRetired();
                    if (rated) {
                        try {
                            segment.rateEntry(entry, nowNanos);
                        } finally {
                            segment.publishTotals();
                        }
                    }
                }
            }
        }
        return visitCount;
    }

    private void advanceCursor(long nowNanos, int maxVisits) {
        if (!sweepStarted) {
            sweepStarted = true;
            totals.sweepRequested = false;
            totals.sweepDueNanos.set(EngineClock.NEVER);
        }
        int remainingVisits = maxVisits;
        for (int segmentCount = computeSegmentsPerStep(); segmentCount > 0 && remainingVisits > 0; segmentCount--) {
            Segment segment = directory.getSegment(cursor);
            synchronized (segment) {
                int initialVisitCount = segment.getVisitCount();
                if (segment.isRetired() || !sweepSegment(segment, nowNanos, remainingVisits)) {
                    return;
                }
                if (segment.isSparse()) {
                    directory.rebuildSegment(segment, false);
                    remainingVisits -= segment.getEntryCount();
                }
                remainingVisits -= segment.getVisitCount() - initialVisitCount;
                totals.lowerDueNanos(segment.getMinDueNanos());
            }
            cursor = SegmentDirectory.getNextPrefix(segment);
            if (cursor == 0) {
                finishSweep();
                return;
            }
        }
    }

    /** Enough to pass all segments within a quarter as many calls as keys. More would slow down a flood of new keys. */
    private int computeSegmentsPerStep() {
        long stepsPerSweep = Math.max(1, totals.entryCount.get() / (4 * CALLS_PER_STEP));
        return Math.clamp(Math.ceilDiv(directory.getMaxSegmentCount(), stepsPerSweep), 2, MAX_SEGMENTS_PER_STEP);
    }

    /** Returns whether the segment is finished. */
    private boolean sweepSegment(Segment segment, long nowNanos, int maxVisits) {
        boolean finished = true;
        if (segment.needsSweep(nowNanos)) {
            try {
                segment.rateNewestEntry(nowNanos);
                finished = nowNanos < segment.getMinDueNanos() || segment.sweepDueGroups(nowNanos, maxVisits);
            } finally {
                segment.publishTotals();
            }
        }
        return finished;
    }

    /** Each flag or bound is read again after it is reset, so that a concurrent update is not lost. */
    private void finishSweep() {
        sweepStarted = false;
        totals.nextDueNanos.set(totals.sweepDueNanos.get());
        totals.lowerDueNanos(totals.sweepDueNanos.get());
        totals.sweepActive = false;
        if (totals.sweepRequested || !totals.modifiedEntries.isEmpty()) {
            totals.sweepActive = true;
        }
    }
}
