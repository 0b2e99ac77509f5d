package io.sluice.internal.limit.breaker;

/**
 * A multiset of the admission times of calls in flight. A bucket is a call count and a closed interval of times. The
 * intervals are disjoint, so a call's admission time identifies its bucket.
 */
final class InFlightCalls extends BucketRing {
    private static final int END_NANOS = 1;
    private static final int CALL_COUNT = 2;
    private static final int SHALLOW_BYTES = 32;

    private long callCount;

    long getCallCount() {
        return callCount;
    }

    /** Returns the latest admission time in the oldest bucket, or {@link Long#MAX_VALUE} if there is no call. */
    long getOldestNanos() {
        return isEmpty() ? Long.MAX_VALUE : getField(0, END_NANOS);
    }

    /**
     * Adds calls that were admitted at {@code timeNanos}.
     *
     * @param rangeNanos from 128 buckets on, times within 1/128 of this share a bucket; 0 keeps all times exact
     */
    void addCalls(long timeNanos, int addedCount, long rangeNanos) {
        long spanNanos = computeSpanNanos(rangeNanos);
        int index = findFloorIndex(timeNanos);
        if (index >= 0 && timeNanos <= getField(index, END_NANOS)) {
            addToField(index, CALL_COUNT, addedCount);
        } else if (index >= 0 && timeNanos - getField(index, START_NANOS) <= spanNanos) {
            setField(index, END_NANOS, timeNanos);
            addToField(index, CALL_COUNT, addedCount);
        } else if (index + 1 < getBucketCount() && getField(index + 1, END_NANOS) - timeNanos <= spanNanos) {
            setField(index + 1, START_NANOS, timeNanos);
            addToField(index + 1, CALL_COUNT, addedCount);
        } else {
            insertBucket(index + 1, timeNanos, timeNanos, addedCount);
        }
        callCount += addedCount;
    }

    /** Removes one call that was admitted at {@code timeNanos}. Returns false if there is none. */
    boolean removeCall(long timeNanos) {
        int index = findFloorIndex(timeNanos);
        if (index < 0 || timeNanos > getField(index, END_NANOS)) {
            return false;
        }
        if (addToField(index, CALL_COUNT, -1) == 0) {
            removeBucket(index);
        }
        callCount--;
        return true;
    }

    /** Returns the number of calls in the oldest bucket, which exists. */
    long getOldestCallCount() {
        return getField(0, CALL_COUNT);
    }

    void removeOldestCalls() {
        long removedCount = getOldestCallCount();
        removeBucket(0);
        callCount -= removedCount;
    }

    int estimateRetainedBytes() {
        return SHALLOW_BYTES + estimateArrayBytes();
    }

    @Override
    void clear() {
        super.clear();
        callCount = 0;
    }
}
