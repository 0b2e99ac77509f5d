package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Sampling;

/**
 * The traffic totals of one sampling interval.
 *
 * @param arrivals the calls admitted or rejected
 * @param workerCount the concurrency above which calls count as queued
 * @param busyNanos the integral of {@code min(inFlight, workerCount)} over the interval
 * @param queuedNanos the integral of {@code max(0, inFlight - workerCount)}
 * @param saturatedNanos the time during which {@code inFlight >= workerCount}
 */
public record TrafficSample(
        long durationNanos,
        int arrivals,
        int completions,
        int workerCount,
        double busyNanos,
        double queuedNanos,
        long saturatedNanos) {

    double computeUtilization() {
        return busyNanos / workerCount / durationNanos;
    }

    /** Returns the idle time summed over all workers. */
    double computeIdleNanos() {
        return Math.max(0, (double) workerCount * durationNanos - busyNanos);
    }

    /** Estimates how many calls would have completed at full utilization. */
    double estimateMaxCompletions() {
        return completions / Math.max(computeUtilization(), Sampling.MIN_UTILIZATION);
    }
}
