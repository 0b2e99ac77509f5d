package io.sluice.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * A growable ring buffer of timestamps with permit counts, stored at the end of a {@link LimitData}. Index 0 is the
 * oldest entry. The counts are omitted while all are 1, which halves the memory.
 */
final class EntryRing {
    static final int MAX_CAPACITY = 4096;

    // The descriptor slot has four 16-bit fields. The head and the length are in array elements.
    private static final int SIZE_SHIFT = 16;
    private static final int LENGTH_SHIFT = 32;
    private static final int STRIDE_BITS_SHIFT = 48;
    private static final int FIELD_MASK = 0xFFFF;

    private final int descriptorSlot;

    /** The ring that follows this one in the array. */
    private final @Nullable EntryRing following;

    EntryRing(int descriptorSlot, @Nullable EntryRing following) {
        this.descriptorSlot = descriptorSlot;
        this.following = following;
    }

    int getSize(LimitData data) {
        return readField(data, SIZE_SHIFT);
    }

    boolean isFull(LimitData data) {
        return getSize(data) == getCapacity(data);
    }

    long getNanos(LimitData data, int index) {
        return data.getWords()[computeArrayIndex(data, index)];
    }

    long getPermits(LimitData data, int index) {
        return readField(data, STRIDE_BITS_SHIFT) == 0 ? 1 : data.getWords()[computeArrayIndex(data, index) + 1];
    }

    /** {@code permits} may be above 1 only if an added entry has had more than one permit. */
    void setEntry(LimitData data, int index, long timeNanos, long permits) {
        int arrayIndex = computeArrayIndex(data, index);
        data.getWords()[arrayIndex] = timeNanos;
        if (readField(data, STRIDE_BITS_SHIFT) != 0) {
            data.getWords()[arrayIndex + 1] = permits;
        }
    }

    /**
     * Appends an entry. The size is below {@link #MAX_CAPACITY}.
     *
     * @param expectedMaxSize the capacity at which doubling stops, unless the size exceeds it
     */
    void addEntry(LimitData data, long timeNanos, long permits, long expectedMaxSize) {
        int size = getSize(data);
        int strideBits = readField(data, STRIDE_BITS_SHIFT);
        if (isFull(data)) {
            int doubled = Math.clamp(2L * size, 2, MAX_CAPACITY);
            int capacity = size < expectedMaxSize ? (int) Math.min(doubled, expectedMaxSize) : doubled;
            copyEntries(data, this, data, capacity, permits > 1 ? 1 : strideBits);
        } else if (permits > 1 && strideBits == 0) {
            copyEntries(data, this, data, getCapacity(data), 1);
        }
        setEntry(data, size, timeNanos, permits);
        addToField(data, SIZE_SHIFT, 1);
    }

    /** As {@link #addEntry}, but places the entry before those with a later timestamp. */
    void insertEntry(LimitData data, long timeNanos, long permits, long expectedMaxSize) {
        int index = getSize(data);
        addEntry(data, timeNanos, permits, expectedMaxSize);
        for (; index > 0 && getNanos(data, index - 1) > timeNanos; index--) {
            setEntry(data, index, getNanos(data, index - 1), getPermits(data, index - 1));
        }
        setEntry(data, index, timeNanos, permits);
    }

    void removeOldestEntry(LimitData data) {
        int head = readField(data, 0);
        int next = head + (1 << readField(data, STRIDE_BITS_SHIFT));
        addToField(data, 0, (next == readField(data, LENGTH_SHIFT) ? 0 : next) - head);
        addToField(data, SIZE_SHIFT, -1);
    }

    void removeEntry(LimitData data, int index) {
        for (int source = index + 1; source < getSize(data); source++) {
            setEntry(data, source - 1, getNanos(data, source), getPermits(data, source));
        }
        addToField(data, SIZE_SHIFT, -1);
    }

    /** Replaces the entries with those of {@code source}. */
    void copyEntries(LimitData data, EntryRing source, LimitData sourceData) {
        copyEntries(
                data, source, sourceData, source.getSize(sourceData), source.readField(sourceData, STRIDE_BITS_SHIFT));
    }

    private void copyEntries(LimitData data, EntryRing source, LimitData sourceData, int capacity, long strideBits) {
        int size = source.getSize(sourceData);
        long[] content = new long[capacity << strideBits];
        for (int index = 0; index < size; index++) {
            content[index << strideBits] = source.getNanos(sourceData, index);
            if (strideBits != 0) {
                content[(index << strideBits) + 1] = source.getPermits(sourceData, index);
            }
        }
        data.replaceRange(computeStart(data), readField(data, LENGTH_SHIFT), content);
        data.setSlot(
                descriptorSlot,
                (long) size << SIZE_SHIFT | (long) content.length << LENGTH_SHIFT | strideBits << STRIDE_BITS_SHIFT);
    }

    private int getCapacity(LimitData data) {
        return readField(data, LENGTH_SHIFT) >> readField(data, STRIDE_BITS_SHIFT);
    }

    private int computeStart(LimitData data) {
        int end = following == null ? data.getWords().length : following.computeStart(data);
        return end - readField(data, LENGTH_SHIFT);
    }

    private int computeArrayIndex(LimitData data, int index) {
        int offset = readField(data, 0) + (index << readField(data, STRIDE_BITS_SHIFT));
        int length = readField(data, LENGTH_SHIFT);
        return computeStart(data) + (offset < length ? offset : offset - length);
    }

    private int readField(LimitData data, int shift) {
        return (int) (data.getSlot(descriptorSlot) >>> shift) & FIELD_MASK;
    }

    private void addToField(LimitData data, int shift, long addend) {
        data.setSlot(descriptorSlot, data.getSlot(descriptorSlot) + (addend << shift));
    }
}
