package io.sluice.stats;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.IntToLongFunction;

/**
 * An immutable histogram of call latencies, from admission to finish. It has every call up to 10,000 calls per second,
 * and a sample above that. There are two buckets for each power of two, from a microsecond to over a minute.
 */
public final class Latency {
    /** The number of buckets. The last bucket has no upper bound. */
    public static final int BUCKET_COUNT = 54;

    /** The first bucket ends at two to this power, in nanoseconds. */
    private static final int MIN_EXPONENT = 10;

    private final long[] counts;
    private final long totalNanos;

    private Latency(long[] counts, long totalNanos) {
        this.counts = counts;
        this.totalNanos = totalNanos;
    }

    /** Creates a histogram from a function that returns the count of each bucket, and the sum of all latencies. */
    public static Latency of(IntToLongFunction countByBucket, long totalNanos) {
        long[] counts = new long[BUCKET_COUNT];
        Arrays.setAll(counts, countByBucket);
        return new Latency(counts, totalNanos);
    }

    /** Returns the number of measured calls. */
    public long getCount() {
        return Arrays.stream(counts).sum();
    }

    /** Returns the number of calls in the bucket at {@code bucketIndex}. */
    public long getBucketCount(int bucketIndex) {
        return counts[bucketIndex];
    }

    /** Returns the sum of all latencies. */
    public Duration getTotal() {
        return Duration.ofNanos(totalNanos);
    }

    /** Returns the mean latency, or zero if no call was measured. */
    public Duration getMean() {
        return getTotal().dividedBy(Math.max(1, getCount()));
    }

    /** Returns the latency at {@code quantile}, from 0 to 1, interpolated in its bucket; zero if no call was measured. */
    public Duration getQuantile(double quantile) {
        double rank = quantile * getCount();
        for (int index = 0; index < BUCKET_COUNT; index++) {
            if (counts[index] > 0 && rank <= counts[index]) {
                long lowerNanos = index == 0 ? 0 : getUpperBoundNanos(index - 1);
                long widthNanos = getUpperBoundNanos(index) - lowerNanos;
                return Duration.ofNanos(lowerNanos + (long) (widthNanos * rank / counts[index]));
            }
            rank -= counts[index];
        }
        return Duration.ZERO;
    }

    /** Returns the calls measured since {@code earlier}, which is a snapshot of the same resource. */
    public Latency subtract(Latency earlier) {
        return of(index -> counts[index] - earlier.counts[index], totalNanos - earlier.totalNanos);
    }

    /** Returns the exclusive upper bound of the bucket at {@code bucketIndex}. */
    public static long getUpperBoundNanos(int bucketIndex) {
        return (2L + bucketIndex % 2) << (MIN_EXPONENT - 1 + bucketIndex / 2);
    }

    /** Returns the index of the bucket that contains {@code latencyNanos}, which is not negative. */
    public static int getBucketIndex(long latencyNanos) {
        int exponent = 63 - Long.numberOfLeadingZeros(latencyNanos);
        if (exponent < MIN_EXPONENT) {
            return 0;
        }
        int upperHalf = (int) (latencyNanos >>> (exponent - 1)) & 1;
        return Math.min(BUCKET_COUNT - 1, 2 * (exponent - MIN_EXPONENT) + 1 + upperHalf);
    }
}
