package io.sluice.internal.limit.adaptive;

/**
 * The statistics of one {@link SampleWindow}.
 *
 * @param constantConcurrency whether the concurrency varied much less than independent callers would make it
 * @param callCount the calls admitted, including those that were not measured
 */
record WindowSummary(
        LimitMode mode,
        CapacityLikelihood likelihood,
        int minConcurrency,
        int maxConcurrency,
        boolean constantConcurrency,
        long callCount,
        long durationNanos,
        double meanLatencyNanos,
        double meanLogLatency) {

    /** Returns the log-likelihood ratio of a capacity below {@code maxConcurrency} to no queueing. */
    double computeQueueEvidence() {
        return likelihood.computeMeanUpTo(maxConcurrency - 1);
    }
}
