package io.sluice.internal.table;

import java.util.Comparator;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Bounds the estimated heap size of one engine's tables that have no {@code max-keys}, at an eighth of the maximum heap. */
public final class MemoryBudget {
    private static final int HEAP_DIVISOR = 8;

    /** The largest table is determined again after this many requests for it. */
    private static final int REQUESTS_PER_SEARCH = 256;

    /** It is also determined again when it has shrunk by a sixteenth, or another table is that much larger. */
    private static final int TOLERANCE_DIVISOR = 16;

    private final long maxBytes = Runtime.getRuntime().maxMemory() / HEAP_DIVISOR;
    private final AtomicLong usedBytes = new AtomicLong();
    private final Set<KeyTable<?>> tables = ConcurrentHashMap.newKeySet();
    private volatile @Nullable Selection largest;

    /** Intentionally unsynchronized: a lost update delays a search. */
    private int requestCount;

    /** The largest table, and its size when it was selected. */
    private record Selection(KeyTable<?> table, long byteCount) {
        boolean isOutdated(KeyTable<?> requester) {
            long currentBytes = table.getByteCount();
            return currentBytes + currentBytes / TOLERANCE_DIVISOR < Math.max(byteCount, requester.getByteCount());
        }
    }

    long getMaxBytes() {
        return maxBytes;
    }

    /** Returns by how much the tables exceed the bound. It is negative while they do not. */
    long getExcessBytes() {
        return usedBytes.get() - maxBytes;
    }

    void addBytes(long addedBytes) {
        usedBytes.addAndGet(addedBytes);
    }

    void setMember(KeyTable<?> table, boolean member) {
        if (member ? tables.add(table) : tables.remove(table)) {
            largest = null;
        }
    }

    /** Returns the table that gives way when {@code requester} needs memory, or null if there is none. */
    @Nullable
    KeyTable<?> findLargestTable(KeyTable<?> requester) {
        Selection selection = largest;
        if (selection == null || selection.isOutdated(requester) || ++requestCount % REQUESTS_PER_SEARCH == 0) {
            selection = tables.stream()
                    .map(table -> new Selection(table, table.getByteCount()))
                    .max(Comparator.comparingLong(Selection::byteCount))
                    .orElse(null);
            largest = selection;
        }
        return selection == null ? null : selection.table;
    }
}
