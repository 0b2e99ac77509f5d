package io.sluice.internal.metrics;

import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.Stats;

/** Counts the rejections of one resource by one rule for one reason, and samples them for the {@link RejectionLog}. */
public final class RejectionCounter {
    private static final long SAMPLE_INTERVAL_NANOS = 100_000_000;
    private static final int SAMPLE_BURST = 10;

    private final String ruleId;
    private final Reason reason;
    private final boolean shadow;
    private final StripedCounter count = new StripedCounter();

    /** Intentionally unsynchronized: a lost update costs one extra sample. */
    private long nextSampleNanos = Long.MIN_VALUE;

    RejectionCounter(String ruleId, Reason reason, boolean shadow) {
        this.ruleId = ruleId;
        this.reason = reason;
        this.shadow = shadow;
    }

    /** Counts one rejection and returns it. */
    public Rejection countRejection(long retryAfterNanos) {
        count.increment();
        return Rejection.ofNanos(reason, ruleId, retryAfterNanos);
    }

    public boolean isSampleDue(long nowNanos) {
        return nowNanos >= nextSampleNanos;
    }

    /** Returns whether to log a rejection at {@code nowNanos}, and if so counts it against the sample rate. */
    public boolean trySample(long nowNanos) {
        if (!isSampleDue(nowNanos)) {
            return false;
        }
        nextSampleNanos = Math.max(nextSampleNanos, nowNanos - (SAMPLE_BURST - 1) * SAMPLE_INTERVAL_NANOS)
                + SAMPLE_INTERVAL_NANOS;
        return true;
    }

    Stats.RejectionCount createSnapshot() {
        return new Stats.RejectionCount(ruleId, reason, shadow, count.sum());
    }
}
