package io.sluice.internal.metrics;

import io.sluice.stats.Latency;
import java.util.concurrent.atomic.AtomicLongArray;

/** Records the call latencies of one resource. It takes under 500 bytes, because there may be thousands of resources. */
public final class LatencyRecorder {
    private static final long SAMPLE_INTERVAL_NANOS = 100_000;

    /** The number of consecutive calls sampled after an idle period, so that a small burst is sampled completely. */
    private static final int SAMPLE_BURST = 64;

    private static final int TOTAL_NANOS_INDEX = Latency.BUCKET_COUNT;

    /** The count of each bucket, followed by the sum of all samples. */
    private final AtomicLongArray cells = new AtomicLongArray(Latency.BUCKET_COUNT + 1);

    /** Intentionally unsynchronized: a lost update costs one extra sample. */
    private long nextSampleNanos = Long.MIN_VALUE;

    /** Unsynchronized too. */
    private boolean saturated;

    /** Returns whether calls have exceeded the sample rate of 10,000 a second since the last pause in the traffic. */
    public boolean isSaturated() {
        return saturated;
    }

    /** Returns whether to measure a call that starts at {@code nowNanos}, and if so counts it against the sample rate. */
    public boolean trySample(long nowNanos) {
        if (nowNanos < nextSampleNanos) {
            if (!saturated) {
                saturated = true;
            }
            return false;
        }
        long earliestNanos = nowNanos - SAMPLE_BURST * SAMPLE_INTERVAL_NANOS;
        saturated &= nextSampleNanos >= earliestNanos;
        nextSampleNanos = Math.max(nextSampleNanos, earliestNanos) + SAMPLE_INTERVAL_NANOS;
        return true;
    }

    public void recordLatency(long latencyNanos) {
        long clampedNanos = Math.max(0, latencyNanos);
        cells.incrementAndGet(Latency.getBucketIndex(clampedNanos));
        cells.addAndGet(TOTAL_NANOS_INDEX, clampedNanos);
    }

    Latency createSnapshot() {
        return Latency.of(cells::get, cells.get(TOTAL_NANOS_INDEX));
    }
}
