package io.sluice.internal.table;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Operations on a segment's index: an {@code int[]} with linear probing. An element is 0, or the low 21 bits of a key's
 * hash (its <em>tag</em>) above the entry's slot plus 1. Probing, resizing and deletion therefore read no other entry.
 *
 * <p>Writers hold the segment's monitor. A reader without it can miss an element that a deletion is moving.
 */
final class SlotIndex {
    private static final VarHandle ENTRY = MethodHandles.arrayElementVarHandle(TableEntry[].class);
    private static final int SLOT_BITS = 11;
    private static final int SLOT_MASK = (1 << SLOT_BITS) - 1;

    private SlotIndex() {}

    /** Creates an index for {@code capacity} entries, which fill two thirds of it. */
    static int[] createIndex(int capacity) {
        return new int[capacity + capacity / 2];
    }

    /** Returns the entry with the given key, or null. {@code longKey} is null if the key has only two words. */
    static @Nullable TableEntry findEntry(
            int[] index,
            @Nullable TableEntry[] entries,
            long hash,
            long firstWord,
            long secondWord,
            long @Nullable [] longKey) {
        int tag = computeTag(hash);
        for (int position = computeHome(index, tag); ; position = getNextPosition(index, position)) {
            int element = index[position];
            if (element == 0) {
                return null;
            }
            int slot = (element ^ tag) - 1;
            if (slot >= 0
                    && slot < entries.length
                    && ENTRY.getAcquire(entries, slot) instanceof TableEntry entry
                    && entry.getFirstKeyWord() == firstWord
                    && entry.getSecondKeyWord() == secondWord
                    && (longKey == null || entry.hasKeyTail(longKey))) {
                return entry;
            }
        }
    }

    /** Returns the slot of {@code entry}, or -1. */
    @SuppressWarnings("ReferenceEquality")
    static int findSlot(int[] index, @Nullable TableEntry[] entries, TableEntry entry) {
        int position = computeHome(index, computeTag(entry.computeKeyHash()));
        while (index[position] != 0 && entries[(index[position] & SLOT_MASK) - 1] != entry) {
            position = getNextPosition(index, position);
        }
        return (index[position] & SLOT_MASK) - 1;
    }

    /** Stores {@code entry} in {@code slot}, and indexes it. */
    static void addEntry(int[] index, @Nullable TableEntry[] entries, long hash, int slot, TableEntry entry) {
        VarHandle.storeStoreFence();
        entries[slot] = entry;
        addElement(index, computeTag(hash) | (slot + 1));
    }

    /** Deletes the element of {@code slot}, and moves later elements back so that no tombstone is needed. */
    static void removeSlot(int[] index, long hash, int slot) {
        int element = computeTag(hash) | (slot + 1);
        int gap = computeHome(index, element);
        while (index[gap] != element) {
            gap = getNextPosition(index, gap);
        }
        for (int position = getNextPosition(index, gap);
                index[position] != 0;
                position = getNextPosition(index, position)) {
            int home = computeHome(index, index[position]);
            if (computeDistance(index, home, position) >= computeDistance(index, gap, position)) {
                index[gap] = index[position];
                gap = position;
            }
        }
        index[gap] = 0;
    }

    /** Returns a copy of {@code index} for {@code capacity} entries. */
    static int[] resizeIndex(int[] index, int capacity) {
        int[] resized = createIndex(capacity);
        for (int element : index) {
            if (element != 0) {
                addElement(resized, element);
            }
        }
        return resized;
    }

    private static void addElement(int[] index, int element) {
        int position = computeHome(index, element);
        while (index[position] != 0) {
            position = getNextPosition(index, position);
        }
        index[position] = element;
    }

    private static int computeTag(long hash) {
        return (int) hash << SLOT_BITS;
    }

    private static int computeHome(int[] index, int element) {
        return (int) ((Integer.toUnsignedLong(element & ~SLOT_MASK) * index.length) >>> Integer.SIZE);
    }

    private static int getNextPosition(int[] index, int position) {
        return position + 1 == index.length ? 0 : position + 1;
    }

    private static int computeDistance(int[] index, int from, int to) {
        int difference = to - from;
        return difference + (difference >> (Integer.SIZE - 1) & index.length);
    }
}
