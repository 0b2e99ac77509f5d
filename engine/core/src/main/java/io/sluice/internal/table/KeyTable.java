package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The keys of one rule. A cache that evicts by recency or frequency would not do: it would evict a banned key that stays
 * idle during a flood of new keys.
 *
 * <h2>Design</h2>
 *
 * <ul>
 *   <li>A look-up packs the key ({@link PackedKey}), selects a {@link Segment} and probes its index. It takes no lock.
 *       A miss is repeated under the segment's monitor.
 *   <li>There is no thread. While an entry is due, calls run the steps of a {@link Sweeper}. At the bound, an insertion
 *       first runs the {@link Evictor}. The work of a call is bounded by the size of a segment, not of the table.
 *   <li>An entry is removed under its own lock, and never while it is pinned. A call that finds its entry removed looks
 *       its key up again, so a key never has two entries in use.
 * </ul>
 *
 * <h2>Lock order</h2>
 *
 * One segment's monitor, then either the directory's monitor or one entry's spin lock. Callers hold no spin lock, except
 * in the methods that say so.
 */
public final class KeyTable<T extends TableEntry> {
    /** The value of {@code maxKeys} under which the {@link MemoryBudget} bounds the table. */
    public static final int NO_MAX_KEYS = 0;

    private static final System.Logger LOG = System.getLogger("io.sluice.Sluice");

    /** How many excess entries one call evicts, after pinned entries or growth have taken a table past its bound. */
    private static final int MAX_EVICTIONS_PER_CALL = 64;

    /** The budget is exceeded by more than its reporting granularity. */
    private static final long SIGNIFICANT_EXCESS_BYTES = 4L << TableTotals.REPORTING_GRANULARITY_BITS;

    private final TableTotals totals = new TableTotals();
    private final SegmentDirectory directory = new SegmentDirectory(totals);
    private final Sweeper sweeper = new Sweeper(directory, totals);
    private final Evictor evictor;
    private final String ruleId;
    private final EngineClock clock;
    private final MemoryBudget budget;
    private final Function<long[], T> entryFactory;

    private volatile int maxKeys;
    private volatile boolean closed;
    private volatile boolean dropLogged;

    /** What {@link #budget} counts for this table. It is written under this monitor. */
    private volatile long reportedBytes;

    /** Where {@link #forEachInSample} continues. A race only repeats a sample. */
    private long sampleCursor;

    /**
     * Creates an empty table.
     *
     * @param entryFactory creates the entry of a packed key
     * @param maxPinnedCount returns an upper bound for the number of pinned entries
     */
    public KeyTable(
            String ruleId,
            EngineClock clock,
            MemoryBudget budget,
            Function<long[], T> entryFactory,
            LongSupplier maxPinnedCount) {
        evictor = new Evictor(directory, totals, maxPinnedCount);
        this.ruleId = ruleId;
        this.clock = clock;
        this.budget = budget;
        this.entryFactory = entryFactory;
    }

    /** Returns the entry of {@code key}, and creates it if necessary. */
    public T getOrCreateEntry(String key) {
        if (totals.sweepActive) {
            contributeToSweep();
        }
        if (key.length() <= PackedKey.MAX_SHORT_LENGTH) {
            byte[] bytes = PackedKey.toBytes(key);
            long firstWord = PackedKey.packWord(bytes, 0);
            long secondWord = PackedKey.packWord(bytes, 1);
            if (firstWord != PackedKey.NOT_ASCII && secondWord != PackedKey.NOT_ASCII) {
                return getOrCreateShortEntry(firstWord | PackedKey.MIN_WORDS, secondWord);
            }
        }
        return getOrCreateLongEntry(PackedKey.pack(key));
    }

    /** Returns the entry of {@code key}, or null if the table has none. */
    public @Nullable T findEntry(String key) {
        long[] packedKey = PackedKey.pack(key);
        long hash = PackedKey.computeHash(packedKey);
        while (true) {
            Segment segment = directory.getSegment(hash);
            synchronized (segment) {
                if (!segment.isRetired()) {
                    return findInSegment(segment, hash, packedKey);
                }
            }
        }
    }

    /** Reports the time of a call, which starts a sweep if an entry is due. The caller may hold spin locks. */
    public void observeTime(long nowNanos) {
        if (nowNanos >= totals.nextDueNanos.get() && !totals.sweepActive) {
            totals.requestSweep();
        }
    }

    /** Queues an entry for a new rating, because it may expire earlier than it was rated to. The caller may hold spin locks. */
    public void requestRating(T entry) {
        totals.modifiedEntries.add(entry);
        totals.requestSweep();
    }

    /** Reports that an entry has grown by {@code addedBytes}, which may be negative. The caller may hold spin locks. */
    public void addBytes(long addedBytes) {
        totals.addBytes(addedBytes);
    }

    /** Sets the bound, and has all entries rated again, because their rule has changed. It evicts nothing. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Reloads are serialized.
    public void reconfigure(int maxKeys) {
        this.maxKeys = maxKeys;
        budget.setMember(this, maxKeys == NO_MAX_KEYS);
        totals.generation++;
        totals.lowerDueNanos(0);
        totals.requestSweep();
    }

    /** Takes the table of a removed rule out of the budget. */
    public void close() {
        closed = true;
        budget.setMember(this, false);
        reportBytes();
    }

    /** Evicts the entries that exceed a lowered {@code maxKeys}. */
    public void evictExcessEntries() {
        reportBytes();
        if (maxKeys != NO_MAX_KEYS && getEntryCount() > maxKeys) {
            long nowNanos = clock.readNanos();
            // One eviction can give up while many cached levels are too low; each attempt corrects a segment.
            for (int attempt = 0; attempt <= directory.getMaxSegmentCount() && getEntryCount() > maxKeys; attempt++) {
                evictDownTo(maxKeys, Long.MAX_VALUE, nowNanos);
            }
        }
    }

    public long getEntryCount() {
        return totals.entryCount.get();
    }

    /** Returns the number of entries that were evicted while they held usage. */
    public long getDroppedCount() {
        return totals.droppedCount.sum();
    }

    /** Passes every entry to {@code action}, with no lock held. Entries that are added or removed meanwhile may be missed. */
    public void forEachEntry(Consumer<T> action) {
        long position = 0;
        do {
            Segment segment = directory.getSegment(position);
            forEachInSegment(segment, action);
            position = SegmentDirectory.getNextPrefix(segment);
        } while (position != 0);
    }

    /** As {@link #forEachEntry} for one segment, a different one each time. That is all entries of a small table. */
    public void forEachInSample(Consumer<T> action) {
        Segment segment = directory.getSegment(sampleCursor);
        sampleCursor = SegmentDirectory.getNextPrefix(segment);
        forEachInSegment(segment, action);
    }

    long getByteCount() {
        return totals.byteCount.get();
    }

    private T getOrCreateShortEntry(long firstWord, long secondWord) {
        long hash = PackedKey.computeHash(firstWord, secondWord);
        TableEntry entry = directory.getSegment(hash).findEntry(hash, firstWord, secondWord, null);
        return entry != null ? cast(entry) : insertEntry(hash, new long[] {firstWord, secondWord});
    }

    private T getOrCreateLongEntry(long[] packedKey) {
        long hash = PackedKey.computeHash(packedKey);
        T entry = findInSegment(directory.getSegment(hash), hash, packedKey);
        return entry != null ? entry : insertEntry(hash, packedKey);
    }

    private T insertEntry(long hash, long[] packedKey) {
        long nowNanos = clock.readNanos();
        boolean roomMade = false;
        while (true) {
            Segment segment = directory.getSegment(hash);
            T entry;
            synchronized (segment) {
                if (segment.isRetired()) {
                    continue;
                }
                try {
                    entry = tryInsertEntry(segment, hash, packedKey, nowNanos, roomMade);
                } finally {
                    segment.publishTotals();
                }
                if (segment.isRetired()) {
                    continue;
                }
            }
            if (entry != null) {
                logFirstDrop();
                return entry;
            }
            makeRoom(1, nowNanos);
            roomMade = true;
        }
    }

    /** Returns null if another segment must make room first, or if it has split {@code segment}. */
    @GuardedByLock("segment")
    private @Nullable T tryInsertEntry(Segment segment, long hash, long[] packedKey, long nowNanos, boolean roomMade) {
        T existing = findInSegment(segment, hash, packedKey);
        if (existing != null) {
            return existing;
        }
        segment.rateNewestEntry(nowNanos);
        if (!roomMade && !hasRoom(segment, nowNanos)) {
            return null;
        }
        if (segment.getEntryCount() == SlotArray.MAX_CAPACITY) {
            directory.rebuildSegment(segment, true);
            return null;
        }
        T entry = entryFactory.apply(packedKey);
        segment.addEntry(hash, entry);
        return entry;
    }

    /** Returns whether one more entry fits, if necessary after an eviction from {@code segment}. */
    @GuardedByLock("segment")
    @SuppressWarnings("ReferenceEquality")
    private boolean hasRoom(Segment segment, long nowNanos) {
        long entryCount = getEntryCount() + segment.getAddedEntryCount();
        int bound = maxKeys;
        if (bound == NO_MAX_KEYS ? budget.getExcessBytes() < 0 : entryCount < bound) {
            return true;
        }
        boolean oneEvictionSuffices = bound == NO_MAX_KEYS
                ? budget.getExcessBytes() < SIGNIFICANT_EXCESS_BYTES && budget.findLargestTable(this) == this
                : entryCount == bound;
        return oneEvictionSuffices
                && totals.modifiedEntries.isEmpty()
                && evictor.tryEvictFrom(segment, nowNanos, entryCount - 1);
    }

    /** Evicts until {@code neededCount} more entries fit, from this table or from the largest one of the budget. */
    private void makeRoom(int neededCount, long nowNanos) {
        int bound = maxKeys;
        if (bound != NO_MAX_KEYS) {
            evictDownTo(bound - neededCount, MAX_EVICTIONS_PER_CALL, nowNanos);
        } else if (budget.findLargestTable(this) instanceof KeyTable<?> largest) {
            long meanBytes = Math.max(1, largest.getByteCount() / Math.max(1, largest.getEntryCount()));
            long excessCount = Math.max(0, budget.getExcessBytes() - SIGNIFICANT_EXCESS_BYTES / 2) / meanBytes;
            long evictedCount = Math.min(MAX_EVICTIONS_PER_CALL, neededCount + excessCount);
            largest.evictDownTo(largest.getEntryCount() - evictedCount, evictedCount, nowNanos);
            largest.reportBytes();
        }
    }

    private void evictDownTo(long maxEntryCount, long maxEvictions, long nowNanos) {
        sweeper.rateModifiedEntries(nowNanos);
        long remainingEvictions = maxEvictions;
        while (remainingEvictions > 0 && getEntryCount() > maxEntryCount) {
            remainingEvictions = evictor.evictEntry(nowNanos, maxEntryCount) ? remainingEvictions - 1 : 0;
        }
        logFirstDrop();
    }

    private void contributeToSweep() {
        if (sweeper.countCall()) {
            long nowNanos = clock.readNanos();
            sweeper.runStep(nowNanos);
            if (Math.abs(computeBudgetedBytes() - reportedBytes) >> (TableTotals.REPORTING_GRANULARITY_BITS - 1) != 0) {
                reportBytes();
            }
            if (maxKeys == NO_MAX_KEYS && budget.getExcessBytes() >= SIGNIFICANT_EXCESS_BYTES) {
                makeRoom(0, nowNanos);
            }
        }
    }

    private long computeBudgetedBytes() {
        return closed || maxKeys != NO_MAX_KEYS ? 0 : getByteCount();
    }

    private synchronized void reportBytes() {
        long byteCount = computeBudgetedBytes();
        budget.addBytes(byteCount - reportedBytes);
        reportedBytes = byteCount;
    }

    private void logFirstDrop() {
        if (!dropLogged && totals.hasDroppedEntries && claimDropLog()) {
            String remedy = maxKeys == NO_MAX_KEYS
                    ? "the keys of all rules take an eighth of the maximum heap (" + (budget.getMaxBytes() >> 20)
                            + " MB); increase -Xmx, or set sluice.rule." + ruleId + ".max-keys above " + getEntryCount()
                    : "it has reached max-keys=" + maxKeys + "; increase or remove sluice.rule." + ruleId + ".max-keys";
            LOG.log(
                    System.Logger.Level.WARNING,
                    "Rule '" + ruleId + "' dropped a key that had usage, so that key can exceed its limit: " + remedy
                            + ". sluice_rule_dropped_keys_total counts further losses");
        }
    }

    private synchronized boolean claimDropLog() {
        boolean first = !dropLogged;
        dropLogged = true;
        return first;
    }

    private void forEachInSegment(Segment segment, Consumer<T> action) {
        @Nullable TableEntry[] entries;
        synchronized (segment) {
            entries = segment.getEntries().clone();
        }
        for (TableEntry entry : entries) {
            if (entry != null) {
                action.accept(cast(entry));
            }
        }
    }

    private @Nullable T findInSegment(Segment segment, long hash, long[] packedKey) {
        TableEntry entry = segment.findEntry(hash, packedKey[0], packedKey[1], packedKey);
        return entry == null ? null : cast(entry);
    }

    @SuppressWarnings("unchecked") // Every entry comes from entryFactory.
    private T cast(TableEntry entry) {
        return (T) entry;
    }
}
