package io.sluice.internal.limit.breaker;

/**
 * A ring buffer of buckets in ascending order of time. A bucket is three {@code long} fields, of which the first is its
 * start time. The array is allocated on first use and doubles when it is full; a failed allocation changes nothing.
 *
 * <p>It is a superclass, which saves an object for each key.
 */
abstract class BucketRing {
    /** The index of the field that orders the buckets. */
    static final int START_NANOS = 0;

    /** Below this many buckets, each timestamp has its own. */
    private static final int EXACT_BUCKET_COUNT = 128;

    private static final int FIELD_COUNT = 3;

    /** An empty ring keeps an array of up to this length. */
    private static final int MAX_IDLE_LENGTH = 8 * FIELD_COUNT;

    private static final int ARRAY_HEADER_BYTES = 16;
    private static final long[] NO_FIELDS = {};

    private long[] fields = NO_FIELDS;

    /** The offset of the oldest bucket in {@link #fields}. */
    private int headOffset;

    private int bucketCount;

    final int getBucketCount() {
        return bucketCount;
    }

    final boolean isEmpty() {
        return bucketCount == 0;
    }

    final long getField(int index, int field) {
        return fields[computeOffset(index) + field];
    }

    final void setField(int index, int field, long value) {
        fields[computeOffset(index) + field] = value;
    }

    /** Adds {@code delta} to a field, and returns the new value. */
    final long addToField(int index, int field, long delta) {
        return fields[computeOffset(index) + field] += delta;
    }

    /** Returns the maximum duration of a bucket, which bounds the number of buckets within {@code rangeNanos}. */
    final long computeSpanNanos(long rangeNanos) {
        return bucketCount < EXACT_BUCKET_COUNT ? 0 : rangeNanos / EXACT_BUCKET_COUNT;
    }

    /** Returns the index of the newest bucket that starts at or before {@code timeNanos}, or -1. */
    final int findFloorIndex(long timeNanos) {
        int high = bucketCount - 1;
        if (high < 0 || getField(high, START_NANOS) <= timeNanos) {
            return high;
        }
        int low = -1;
        while (high - low > 1) {
            int middle = (low + high) >> 1;
            if (getField(middle, START_NANOS) <= timeNanos) {
                low = middle;
            } else {
                high = middle;
            }
        }
        return low;
    }

    final void insertBucket(int index, long startNanos, long secondField, long thirdField) {
        if (bucketCount * FIELD_COUNT == fields.length) {
            growArray();
        }
        for (int i = bucketCount; i > index; i--) {
            copyBucket(i - 1, i);
        }
        int offset = computeOffset(index);
        fields[offset] = startNanos;
        fields[offset + 1] = secondField;
        fields[offset + 2] = thirdField;
        bucketCount++;
    }

    /** Moves the buckets on the shorter side of {@code index}, so removal at either end takes constant time. */
    final void removeBucket(int index) {
        if (index < bucketCount / 2) {
            for (int i = index; i > 0; i--) {
                copyBucket(i - 1, i);
            }
            headOffset = computeOffset(1);
        } else {
            for (int i = index + 1; i < bucketCount; i++) {
                copyBucket(i, i - 1);
            }
        }
        if (--bucketCount == 0 && fields.length > MAX_IDLE_LENGTH) {
            fields = NO_FIELDS;
            headOffset = 0;
        }
    }

    /** Removes all buckets and releases the array. */
    void clear() {
        fields = NO_FIELDS;
        headOffset = 0;
        bucketCount = 0;
    }

    final int estimateArrayBytes() {
        return fields.length == 0 ? 0 : ARRAY_HEADER_BYTES + fields.length * Long.BYTES;
    }

    private int computeOffset(int index) {
        int offset = headOffset + index * FIELD_COUNT;
        return offset < fields.length ? offset : offset - fields.length;
    }

    private void copyBucket(int sourceIndex, int targetIndex) {
        int source = computeOffset(sourceIndex);
        int target = computeOffset(targetIndex);
        fields[target] = fields[source];
        fields[target + 1] = fields[source + 1];
        fields[target + 2] = fields[source + 2];
    }

    private void growArray() {
        long[] grown = new long[Math.max(FIELD_COUNT, 2 * fields.length)];
        System.arraycopy(fields, headOffset, grown, 0, fields.length - headOffset);
        System.arraycopy(fields, 0, grown, fields.length - headOffset, headOffset);
        fields = grown;
        headOffset = 0;
    }
}
