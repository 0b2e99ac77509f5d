package io.sluice.internal.limit.breaker;

/**
 * Counts the calls within a sliding time window, and the unhealthy ones among them: the failed calls in one window, the
 * slow calls in another. Below 128 buckets, each timestamp has its own bucket; from then on, a bucket spans 1/128 of the
 * window.
 *
 * <p>With thousands of keys, reading the ring is a cache miss. A healthy call that falls in the newest bucket therefore
 * touches only the fields of this class.
 */
final class OutcomeWindow extends BucketRing {
    private static final int CALL_COUNT = 1;
    private static final int UNHEALTHY_COUNT = 2;
    private static final int SHALLOW_BYTES = 72;

    private long lengthNanos;
    private long callCount;
    private long unhealthyCount;

    // The start times of the first and the last bucket. They are valid unless the ring is empty.
    private long oldestStartNanos;
    private long newestStartNanos;

    /** The healthy calls of the newest bucket that the ring does not have yet. */
    private long deferredCallCount;

    OutcomeWindow(long lengthNanos) {
        this.lengthNanos = lengthNanos;
    }

    long getCallCount() {
        return callCount;
    }

    long getUnhealthyCount() {
        return unhealthyCount;
    }

    double getUnhealthyRatio() {
        return (double) unhealthyCount / (double) Math.max(1, callCount);
    }

    /** Changes the length. Calls that have expired by {@code nowNanos} do not return to a longer window. */
    void changeLength(long newLengthNanos, long nowNanos) {
        advanceTo(nowNanos);
        lengthNanos = newLengthNanos;
    }

    /** Removes the buckets that have expired by {@code nowNanos}. */
    void advanceTo(long nowNanos) {
        while (!isEmpty() && nowNanos - oldestStartNanos >= lengthNanos) {
            storeDeferredCalls();
            long expiredCallCount = getField(0, CALL_COUNT);
            long expiredUnhealthyCount = getField(0, UNHEALTHY_COUNT);
            removeBucket(0);
            callCount -= expiredCallCount;
            unhealthyCount -= expiredUnhealthyCount;
            oldestStartNanos = isEmpty() ? 0 : getField(0, START_NANOS);
        }
    }

    /** Adds calls at {@code timeNanos}, which precedes the newest bucket if they come from a lease. */
    void addCalls(long timeNanos, long addedCallCount, long addedUnhealthyCount) {
        boolean afterNewest = isEmpty() || timeNanos - newestStartNanos > computeSpanNanos(lengthNanos);
        if (!afterNewest && timeNanos >= newestStartNanos && addedUnhealthyCount == 0) {
            deferredCallCount += addedCallCount;
        } else {
            storeDeferredCalls();
            int index = findFloorIndex(timeNanos);
            if (index < 0 || afterNewest) {
                insertBucket(index + 1, timeNanos, addedCallCount, addedUnhealthyCount);
                oldestStartNanos = index < 0 ? timeNanos : oldestStartNanos;
                newestStartNanos = afterNewest ? timeNanos : newestStartNanos;
            } else {
                addToField(index, CALL_COUNT, addedCallCount);
                addToField(index, UNHEALTHY_COUNT, addedUnhealthyCount);
            }
        }
        callCount += addedCallCount;
        unhealthyCount += addedUnhealthyCount;
    }

    /** Returns when the newest bucket expires, or 0 if there is none. */
    long getExpiryNanos() {
        return isEmpty() ? 0 : newestStartNanos + lengthNanos;
    }

    int estimateRetainedBytes() {
        return SHALLOW_BYTES + estimateArrayBytes();
    }

    @Override
    void clear() {
        super.clear();
        callCount = 0;
        unhealthyCount = 0;
        deferredCallCount = 0;
    }

    private void storeDeferredCalls() {
        if (deferredCallCount != 0) {
            addToField(getBucketCount() - 1, CALL_COUNT, deferredCallCount);
            deferredCallCount = 0;
        }
    }
}
