package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Growth;
import org.jspecify.annotations.Nullable;

/**
 * Detects a queue that grows too slowly to show within one window. A <i>step</i> is a window whose peak concurrency is
 * at least {@code MAX_STABLE_RATIO} times that of the reference window, and whose mean log latency is more than {@code
 * MIN_LOG_LATENCY_RISE} higher. {@code OVERLOAD_STEPS} consecutive steps are overload; a resource that only slows down
 * causes one or two.
 */
final class QueueGrowthDetector {
    private @Nullable WindowSummary reference;
    private int stepCount;
    private int initialConcurrency;

    /** Records a window, and returns whether it is a step. */
    boolean recordWindow(WindowSummary summary) {
        WindowSummary previous = reference;
        double ratio = previous == null ? 0 : (double) summary.maxConcurrency() / previous.maxConcurrency();
        if (ratio > Growth.MIN_STABLE_RATIO && ratio < Growth.MAX_STABLE_RATIO) {
            return false;
        }
        boolean step = previous != null
                && ratio > 1
                && summary.meanLogLatency() > previous.meanLogLatency() + Growth.MIN_LOG_LATENCY_RISE;
        stepCount = step ? stepCount + 1 : 0;
        initialConcurrency = step ? initialConcurrency : summary.maxConcurrency();
        reference = summary;
        return step;
    }

    boolean isOverloaded() {
        return stepCount >= Growth.OVERLOAD_STEPS;
    }

    /** Returns the concurrency at which the growth began. */
    int estimateCapacity() {
        return initialConcurrency;
    }

    void reset() {
        reference = null;
        stepCount = 0;
    }
}
