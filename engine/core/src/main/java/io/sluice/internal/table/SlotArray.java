package io.sluice.internal.table;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The storage of one {@link Segment}: entries in slots that they keep until a rebuild, an index over the slots, and the
 * cached ratings. A slot caches its entry's level, and each group of 16 slots the earliest time at which one of its
 * entries must be rated again. Expiry and eviction read these, and lock only the entries that they point to.
 */
@GuardedByLock("this")
abstract class SlotArray {
    static final int MAX_CAPACITY = 1024;
    static final int GROUP_SIZE = 16;

    /** The cached level of an empty slot. It is above every level of a {@link Rating}. */
    static final int FREE = Byte.MAX_VALUE;

    /** The capacity grows by a fifth at a time, because unused slots count toward the memory of a key. */
    private static final int GROWTH_DIVISOR = 5;

    private volatile int[] index = SlotIndex.createIndex(GROUP_SIZE);
    private volatile @Nullable TableEntry[] entries = new TableEntry[GROUP_SIZE];
    private byte[] levels = extendLevels(new byte[0], GROUP_SIZE);
    private long[] groupDueNanos = {EngineClock.NEVER};
    private int entryCount;

    /** Where the search for a free slot starts. */
    private int freeSlotHint;

    /** Keeps the compiler from removing the loads of {@link #prefetchEntries}. */
    @SuppressWarnings("UnusedVariable")
    private long prefetchSink;

    /** Needs no lock, but can then miss an entry. See {@link SlotIndex#findEntry}. */
    final @Nullable TableEntry findEntry(long hash, long firstWord, long secondWord, long @Nullable [] longKey) {
        return SlotIndex.findEntry(index, entries, hash, firstWord, secondWord, longKey);
    }

    /** Returns the slot of {@code entry}, or -1. */
    final int findSlot(TableEntry entry) {
        return SlotIndex.findSlot(index, entries, entry);
    }

    final int getEntryCount() {
        return entryCount;
    }

    final int getCapacity() {
        return levels.length;
    }

    /** Returns the array of entries, whose elements may be read without the lock. */
    final @Nullable TableEntry[] getEntries() {
        return entries;
    }

    final TableEntry getEntry(int slot) {
        return Objects.requireNonNull(entries[slot]);
    }

    final int getLevel(int slot) {
        return levels[slot];
    }

    final void setLevel(int slot, int level) {
        levels[slot] = (byte) level;
    }

    final long getDueNanos(int slot) {
        return groupDueNanos[slot / GROUP_SIZE];
    }

    /** Sets the due time of the group of {@code slot}. */
    final void setDueNanos(int slot, long dueNanos) {
        groupDueNanos[slot / GROUP_SIZE] = dueNanos;
    }

    final int getNextSlot(int slot) {
        return slot + 1 >= levels.length ? 0 : slot + 1;
    }

    /** Reads the entries of {@code slotCount} slots in one burst, so that their cache misses overlap. */
    final void prefetchEntries(int firstSlot, int slotCount) {
        @Nullable TableEntry[] current = entries;
        long sum = 0;
        for (int slot = firstSlot; slot < Math.min(firstSlot + slotCount, current.length); slot++) {
            if (current[slot] instanceof TableEntry entry) {
                sum += entry.touchMemory();
            }
        }
        prefetchSink = sum;
    }

    /** Stores {@code entry} in the most recently freed slot, or the next free one. Returns that slot. */
    final int storeEntry(long hash, TableEntry entry, int level) {
        if (entryCount == levels.length) {
            freeSlotHint = entryCount;
            growTo(computeCapacity(entryCount));
        }
        int slot = freeSlotHint;
        while (levels[slot] != FREE) {
            slot = getNextSlot(slot);
        }
        SlotIndex.addEntry(index, entries, hash, slot, entry);
        levels[slot] = (byte) level;
        entryCount++;
        freeSlotHint = slot;
        return slot;
    }

    final void clearSlot(int slot, long hash) {
        SlotIndex.removeSlot(index, hash, slot);
        entries[slot] = null;
        levels[slot] = FREE;
        entryCount--;
        freeSlotHint = slot;
    }

    /** Makes room for a few more than {@code expectedCount} entries in this empty array. */
    final void reserveCapacity(int expectedCount) {
        growTo(computeCapacity(expectedCount));
    }

    private static int computeCapacity(int entryCount) {
        int groupCount = (entryCount + entryCount / GROWTH_DIVISOR) / GROUP_SIZE;
        return Math.min(MAX_CAPACITY, Math.max(groupCount, entryCount / GROUP_SIZE + 1) * GROUP_SIZE);
    }

    /** Allocates everything before the first assignment, so that a failed allocation changes nothing. */
    private void growTo(int capacity) {
        int[] newIndex = SlotIndex.resizeIndex(index, capacity);
        @Nullable TableEntry[] newEntries = Arrays.copyOf(entries, capacity);
        byte[] newLevels = extendLevels(levels, capacity);
        long[] newDueNanos = Arrays.copyOf(groupDueNanos, capacity / GROUP_SIZE);
        Arrays.fill(newDueNanos, groupDueNanos.length, newDueNanos.length, EngineClock.NEVER);
        entries = newEntries;
        index = newIndex;
        levels = newLevels;
        groupDueNanos = newDueNanos;
    }

    private static byte[] extendLevels(byte[] levels, int capacity) {
        byte[] extended = Arrays.copyOf(levels, capacity);
        Arrays.fill(extended, levels.length, capacity, (byte) FREE);
        return extended;
    }
}
