package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Up to 1,024 entries whose hashes start with the same bits. It rates them, and removes those that have expired or that
 * an eviction selects. Its monitor guards it; a holder of the monitor locks one entry at a time.
 *
 * <p>A new entry has not been used yet, so it is rated at the next insertion or sweep. An entry that is pinned or never
 * expires is not due at any time, and is instead watched: its next modification queues it for a new rating.
 */
@GuardedByLock("this")
final class Segment extends SlotArray {
    /** What {@link #rateSlot} returns for an entry that it has removed. */
    private static final int REMOVED = -1;

    private static final int NO_SLOT = -1;

    /** How many entries of the lowest level are compared by idle time. It is also the interval between comparisons. */
    private static final int SAMPLE_SIZE = 16;

    /** The number of upcoming victims that an eviction prefetches. */
    private static final int PREFETCH_COUNT = 8;

    /** At most one entry in this many has the level {@link Rating#RETURNED}. */
    private static final int RETURNED_SHARE_DIVISOR = 16;

    /** A level decays with time, so a full table rates an entry again after half of a longer remaining life. */
    private static final long MIN_DECAY_NANOS = 2_000_000_000L;

    /** The number of leading hash bits that all keys share. */
    final int depth;

    /** Those bits, followed by zeros. */
    final long hashPrefix;

    private final TableTotals totals;
    private final Rating rating = new Rating();

    /** Whether other segments have taken over the entries. */
    private boolean retired;

    // These four are lower bounds or hints, which the table also reads without the monitor.
    private int minLevel = FREE;
    private long minDueNanos = EngineClock.NEVER;
    private int unratedSlot = NO_SLOT;
    private int generation;

    private int returnedCount;

    /** The first slot of the group at which {@link #sweepDueGroups} continues. */
    private int sweepSlot;

    /** The slot at which the search for a victim starts. New entries follow it, so it is at the oldest entry. */
    private int hand;

    /** The idle time of the last sampled victim. An entry that is about as idle is evicted without a sample. */
    private long victimIdleNanos;

    private int evictionsUntilSample;
    private @Nullable EvictionHistory history;

    // The changes that publishTotals has not yet added to the table's totals.
    private int addedEntryCount;
    private long addedBytes;

    /** Counts the entries that were locked, which is the measure of work. */
    private int visitCount;

    Segment(TableTotals totals, int depth, long hashPrefix) {
        this.totals = totals;
        this.depth = depth;
        this.hashPrefix = hashPrefix;
        generation = totals.generation;
    }

    boolean isRetired() {
        return retired;
    }

    int getMinLevel() {
        return minLevel;
    }

    long getMinDueNanos() {
        return generation == totals.generation ? minDueNanos : 0;
    }

    boolean needsSweep(long nowNanos) {
        return unratedSlot != NO_SLOT || nowNanos >= getMinDueNanos();
    }

    /** Returns whether a smaller segment would free much memory. */
    boolean isSparse() {
        return getCapacity() > GROUP_SIZE && getEntryCount() * 3 < getCapacity();
    }

    int getVisitCount() {
        return visitCount;
    }

    /** Adds {@code entry}, which no other thread has seen. The segment is not full, and has no unrated entry. */
    void addEntry(long hash, TableEntry entry) {
        if (history != null && history.containsKey(hash)) {
            entry.setHeader(entry.getHeader() | TableEntry.RETURNED);
        }
        int level = totals.newEntryLevel;
        // Once it is stored, another thread can grow the entry, and then reports the difference itself.
        int byteCount = entry.estimateBytes();
        unratedSlot = storeEntry(hash, entry, level);
        addedEntryCount++;
        addedBytes += byteCount;
        lowerMinLevel(level);
        totals.requestSweep();
    }

    /** Adds the changes in size to the table's totals. It ends every critical section that adds or removes entries. */
    void publishTotals() {
        totals.addEntries(addedEntryCount, addedBytes);
        addedEntryCount = 0;
        addedBytes = 0;
    }

    /** Returns the change in the entry count that has not been published. */
    int getAddedEntryCount() {
        return addedEntryCount;
    }

    /** Gives the newest entry its first rating, unless it has had one. */
    void rateNewestEntry(long nowNanos) {
        if (unratedSlot != NO_SLOT) {
            int level = rateSlot(unratedSlot, nowNanos);
            if (level != REMOVED && level <= Rating.EXHAUSTED && level != totals.newEntryLevel) {
                totals.newEntryLevel = level;
            }
        }
    }

    /** Rates {@code entry} again, unless it has been removed. */
    void rateEntry(TableEntry entry, long nowNanos) {
        int slot = findSlot(entry);
        if (slot != NO_SLOT) {
            rateSlot(slot, nowNanos);
        }
    }

    /**
     * Continues a pass over the groups that are due, until it has visited {@code maxVisits} entries. Returns whether the
     * pass is complete. A group that becomes due again waits for the next pass, so it cannot starve later groups.
     */
    boolean sweepDueGroups(long nowNanos, int maxVisits) {
        if (generation != totals.generation) {
            generation = totals.generation;
            minDueNanos = 0;
            for (int first = 0; first < getCapacity(); first += GROUP_SIZE) {
                setDueNanos(first, 0);
            }
        }
        for (int initialVisitCount = visitCount; sweepSlot < getCapacity(); sweepSlot += GROUP_SIZE) {
            if (getDueNanos(sweepSlot) <= nowNanos) {
                if (visitCount - initialVisitCount >= maxVisits) {
                    return false;
                }
                rateGroup(sweepSlot, nowNanos);
            }
        }
        sweepSlot = 0;
        long dueNanos = EngineClock.NEVER;
        for (int first = 0; first < getCapacity(); first += GROUP_SIZE) {
            dueNanos = Math.min(dueNanos, getDueNanos(first));
        }
        minDueNanos = dueNanos;
        return true;
    }

    /**
     * Evicts an entry of level {@link #getMinLevel} that has been idle long, and returns true. If it finds none, it
     * corrects that level instead, and returns false.
     */
    boolean tryEvictEntry(long nowNanos) {
        int level = minLevel;
        int nextLevel = FREE;
        int oldestSlot = NO_SLOT;
        long oldestUsedNanos = Long.MAX_VALUE;
        long maxUsedNanos = evictionsUntilSample-- > 0 ? nowNanos - victimIdleNanos : Long.MIN_VALUE;
        int slot = hand;
        if (slot % PREFETCH_COUNT == 0) {
            prefetchEntries(slot, PREFETCH_COUNT);
        }
        for (int step = 0, sampleCount = 0; step < getCapacity() && sampleCount < SAMPLE_SIZE; step++) {
            int slotLevel = getLevel(slot) > level ? getLevel(slot) : visitSlot(slot, nowNanos, level, maxUsedNanos);
            if (slotLevel == REMOVED) {
                hand = getNextSlot(slot);
                return true;
            }
            if (slotLevel <= level) {
                sampleCount++;
                if (rating.lastUsedNanos < oldestUsedNanos) {
                    oldestUsedNanos = rating.lastUsedNanos;
                    oldestSlot = slot;
                }
            }
            nextLevel = Math.min(nextLevel, slotLevel);
            slot = getNextSlot(slot);
        }
        if (oldestSlot == NO_SLOT) {
            minLevel = nextLevel;
            return false;
        }
        long idleNanos = nowNanos - oldestUsedNanos;
        victimIdleNanos = idleNanos - idleNanos / 4;
        evictionsUntilSample = SAMPLE_SIZE;
        hand = getNextSlot(oldestSlot);
        return visitSlot(oldestSlot, nowNanos, level, Long.MAX_VALUE) == REMOVED;
    }

    /**
     * Returns segments that replace this one: two if {@code split} is true, and otherwise one that fits the entries. They
     * have the entries in the order of the hand. There is no unrated entry.
     */
    List<Segment> createSuccessors(boolean split) {
        long splitBit = split ? Long.MIN_VALUE >>> depth : 0;
        Segment lower = new Segment(totals, split ? depth + 1 : depth, hashPrefix);
        Segment upper = split ? new Segment(totals, depth + 1, hashPrefix | splitBit) : lower;
        List<Segment> successors = split ? List.of(lower, upper) : List.of(lower);
        for (Segment successor : successors) {
            successor.reserveCapacity(getEntryCount() / successors.size());
            successor.generation = generation;
        }
        for (int step = 0, slot = hand; step < getCapacity(); step++, slot = getNextSlot(slot)) {
            if (getLevel(slot) != FREE) {
                long hash = getEntry(slot).computeKeyHash();
                Segment successor = (hash & splitBit) == 0 ? lower : upper;
                int newSlot = successor.storeEntry(hash, getEntry(slot), getLevel(slot));
                successor.returnedCount += getLevel(slot) == Rating.RETURNED ? 1 : 0;
                successor.lowerMinLevel(getLevel(slot));
                successor.lowerDueNanos(newSlot, getDueNanos(slot));
            }
        }
        return successors;
    }

    void markRetired() {
        retired = true;
    }

    private void rateGroup(int firstSlot, long nowNanos) {
        long previousDueNanos = getDueNanos(firstSlot);
        setDueNanos(firstSlot, EngineClock.NEVER);
        try {
            for (int slot = firstSlot; slot < firstSlot + GROUP_SIZE; slot++) {
                if (getLevel(slot) != FREE) {
                    rateSlot(slot, nowNanos);
                }
            }
        } catch (Throwable failure) {
            setDueNanos(firstSlot, previousDueNanos);
            throw failure;
        }
    }

    /** Rates an entry, and removes it if it has expired. Returns its level, or {@link #REMOVED}. */
    private int rateSlot(int slot, long nowNanos) {
        int level = visitSlot(slot, nowNanos, REMOVED, 0);
        if (returnedCount > 1 + getEntryCount() / RETURNED_SHARE_DIVISOR) {
            demoteReturnedEntry(slot, nowNanos);
        }
        return level;
    }

    /** As {@link #rateSlot}, and also evicts an entry up to {@code maxLevel} that was last used by {@code maxUsedNanos}. */
    private int visitSlot(int slot, long nowNanos, int maxLevel, long maxUsedNanos) {
        TableEntry entry = getEntry(slot);
        visitCount++;
        int level;
        entry.lock();
        try {
            entry.rateEntry(rating, nowNanos);
            boolean returned = (entry.getHeader() & TableEntry.RETURNED) != 0 && rating.level > Rating.UNUSED;
            level = returned ? Math.max(rating.level, Rating.RETURNED) : rating.level;
            if (level == Rating.PINNED || rating.expiryNanos == EngineClock.NEVER) {
                entry.watchModifications();
            }
            boolean expired = rating.expiryNanos <= nowNanos;
            if (level != Rating.PINNED && (expired || (level <= maxLevel && rating.lastUsedNanos <= maxUsedNanos))) {
                removeEntry(slot, entry, !expired && rating.holdsUsage);
                return REMOVED;
            }
        } finally {
            entry.unlockUnmodified();
        }
        replaceLevel(slot, level);
        setLevel(slot, level);
        lowerMinLevel(level);
        if (level != Rating.PINNED) {
            lowerDueNanos(slot, computeDueNanos(nowNanos));
        }
        return level;
    }

    private long computeDueNanos(long nowNanos) {
        long remainingNanos = rating.expiryNanos - nowNanos;
        return totals.hasDroppedEntries && remainingNanos > MIN_DECAY_NANOS
                ? nowNanos + remainingNanos / 2
                : rating.expiryNanos;
    }

    private void removeEntry(int slot, TableEntry entry, boolean dropped) {
        if (dropped && history == null) {
            history = new EvictionHistory(getCapacity());
        }
        long hash = entry.computeKeyHash();
        replaceLevel(slot, FREE);
        clearSlot(slot, hash);
        addedEntryCount--;
        addedBytes -= entry.estimateBytes();
        entry.markRemoved();
        if (dropped && history != null) {
            history.addKey(hash);
            totals.recordDrop();
        }
    }

    /** Returns the next returned entry after {@code keptSlot} to the level of its usage. */
    private void demoteReturnedEntry(int keptSlot, long nowNanos) {
        int slot = getNextSlot(keptSlot);
        while (getLevel(slot) != Rating.RETURNED) {
            slot = getNextSlot(slot);
        }
        TableEntry entry = getEntry(slot);
        entry.lock();
        entry.setHeader(entry.getHeader() & ~TableEntry.RETURNED);
        entry.unlockUnmodified();
        visitSlot(slot, nowNanos, REMOVED, 0);
    }

    /** Updates the counts that depend on the cached level of {@code slot}, which is about to become {@code level}. */
    private void replaceLevel(int slot, int level) {
        int previousLevel = getLevel(slot);
        returnedCount += (level == Rating.RETURNED ? 1 : 0) - (previousLevel == Rating.RETURNED ? 1 : 0);
        if (slot == unratedSlot) {
            unratedSlot = NO_SLOT;
        }
    }

    private void lowerMinLevel(int level) {
        minLevel = Math.min(minLevel, level);
        totals.lowerMinLevel(level);
    }

    private void lowerDueNanos(int slot, long dueNanos) {
        setDueNanos(slot, Math.min(getDueNanos(slot), dueNanos));
        if (dueNanos < minDueNanos) {
            minDueNanos = dueNanos;
            totals.lowerDueNanos(dueNanos);
        }
    }
}
