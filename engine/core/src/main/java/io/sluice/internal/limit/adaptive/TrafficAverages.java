package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Sampling;

/**
 * Exponentially decayed traffic totals. They decay with the work that the resource could have done, not with time.
 *
 * <pre>{@code
 * horizon = max(MIN_HORIZON_CALLS, HORIZON_CALLS_PER_WORKER × workerCount)
 * total   = total × horizon / (horizon + maxCompletions) + sample
 * }</pre>
 */
final class TrafficAverages {
    private double durationNanos;
    private double arrivals;
    private double completions;
    private double busyNanos;
    private double idleNanos;
    private double saturatedNanos;

    void recordInterval(TrafficSample sample) {
        double horizon = Math.max(Sampling.MIN_HORIZON_CALLS, Sampling.HORIZON_CALLS_PER_WORKER * sample.workerCount());
        double decay = horizon / (horizon + sample.estimateMaxCompletions());
        durationNanos = decay * durationNanos + sample.durationNanos();
        arrivals = decay * arrivals + sample.arrivals();
        completions = decay * completions + sample.completions();
        busyNanos = decay * busyNanos + sample.busyNanos();
        idleNanos = decay * idleNanos + (1 - sample.computeUtilization()) * sample.durationNanos();
        saturatedNanos = decay * saturatedNanos + sample.saturatedNanos();
    }

    double getArrivalsPerNano() {
        return arrivals / durationNanos;
    }

    double getCompletionsPerNano() {
        return completions / durationNanos;
    }

    /** Returns the mean time that a call occupies a worker. */
    double getServiceNanos() {
        return Math.max(1, busyNanos) / Math.max(1, completions);
    }

    /** Returns the share of worker time that was unused. */
    double getIdleShare() {
        return idleNanos / durationNanos;
    }

    /** Returns the share of the time in which no worker was idle. */
    double getSaturatedShare() {
        return saturatedNanos / durationNanos;
    }
}
