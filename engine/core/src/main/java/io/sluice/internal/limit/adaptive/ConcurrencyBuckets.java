package io.sluice.internal.limit.adaptive;

/** Log-linear histogram buckets for concurrency: one for each value up to 16, then eight for each power of two. */
final class ConcurrencyBuckets {
    private static final int SUB_BUCKET_BITS = 3;
    private static final int SUB_BUCKETS = 1 << SUB_BUCKET_BITS;

    static final int MAX_CONCURRENCY = 1 << 17;
    static final int COUNT = toIndex(MAX_CONCURRENCY) + 1;

    private ConcurrencyBuckets() {}

    /** Returns the bucket of {@code concurrency}, which must be at least 1. */
    static int toIndex(int concurrency) {
        int bounded = Math.min(concurrency, MAX_CONCURRENCY);
        int shift = Math.max(0, Integer.SIZE - 1 - Integer.numberOfLeadingZeros(bounded) - SUB_BUCKET_BITS);
        return SUB_BUCKETS * shift + (bounded >> shift) - 1;
    }

    /** Returns the lowest concurrency in the bucket {@code index}. */
    static int toConcurrency(int index) {
        int shift = Math.max(0, (index + 1) / SUB_BUCKETS - 1);
        return (index + 1 - SUB_BUCKETS * shift) << shift;
    }
}
