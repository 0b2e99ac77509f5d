package io.sluice.internal.table;

import io.sluice.internal.concurrent.GuardedByLock;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;

/**
 * Maps the leading bits of a hash to a {@link Segment}, by extendible hashing. A table grows by splitting one segment at
 * a time, so no call moves more than 1,024 entries.
 *
 * <p>A thread that locks a segment checks that it is not retired, and otherwise looks it up again. Segments are iterated
 * in the order of their hashes, from 0 until {@link #getNextPrefix} returns 0.
 */
final class SegmentDirectory {
    /** Its length is a power of two. A segment of lower depth fills several adjacent elements. */
    private volatile Segment[] segments;

    SegmentDirectory(TableTotals totals) {
        segments = new Segment[] {new Segment(totals, 0, 0)};
    }

    Segment getSegment(long hash) {
        Segment[] current = segments;
        return current[computePosition(current, hash)];
    }

    /** Returns an upper bound for the number of segments. */
    int getMaxSegmentCount() {
        return segments.length;
    }

    /** Returns the lowest hash of the segment after {@code segment}, or 0 after the last. */
    static long getNextPrefix(Segment segment) {
        return segment.depth == 0 ? 0 : segment.hashPrefix + (1L << (Long.SIZE - segment.depth));
    }

    /** Replaces {@code segment} with two halves, or with a smaller copy. It has no unrated entry. */
    @GuardedByLock("segment")
    void rebuildSegment(Segment segment, boolean split) {
        publishSegments(segment.createSuccessors(split));
        segment.markRetired();
    }

    private synchronized void publishSegments(List<Segment> successors) {
        Segment[] current = segments;
        int depth = successors.getFirst().depth;
        boolean doubled = (1 << depth) > current.length;
        Segment[] updated = doubled ? new Segment[current.length * 2] : current;
        if (doubled) {
            Arrays.setAll(updated, position -> current[position / 2]);
        }
        VarHandle.storeStoreFence();
        for (Segment successor : successors) {
            int first = computePosition(updated, successor.hashPrefix);
            Arrays.fill(updated, first, first + (updated.length >> depth), successor);
        }
        segments = updated;
    }

    private static int computePosition(Segment[] segments, long hash) {
        return (int) (((hash >>> Integer.SIZE) * segments.length) >>> Integer.SIZE);
    }
}
