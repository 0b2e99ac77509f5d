package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Probe;

/**
 * One experiment that ramps the limit from above the capacity to below it and back, so that one window samples both
 * sides of the knee. The symmetric ramp cancels a drift in the resource's speed. Progress is counted in completions.
 *
 * <pre>{@code
 * upper  = max(current limit, UPPER_FACTOR × capacity + UPPER_MARGIN)
 * lower  = max(1, min(capacity - 1, LOWER_FACTOR × max(lower bound, MIN_LOWER_BOUND_RATIO × capacity)))
 * length = max(MIN_CALLS, CALLS_PER_WORKER × capacity, throughput × MIN_DURATION_NANOS)
 * limit  = upper - (1 - |2 × completions / length - 1|) × (upper - lower)
 * }</pre>
 */
final class CapacityProbe {
    private final double upperLimit;
    private final double lowerLimit;
    private final int lengthCalls;
    private int completions;
    private double lostCompletions;

    CapacityProbe(CapacityEstimator estimator, double minUpperLimit, TrafficAverages averages) {
        int capacity = estimator.getCapacity();
        double lowerBound = Math.max(estimator.getLowerBound(), Probe.MIN_LOWER_BOUND_RATIO * capacity);
        upperLimit = Math.max(minUpperLimit, Probe.UPPER_FACTOR * capacity + Probe.UPPER_MARGIN);
        lowerLimit = Math.max(1, Math.min(capacity - 1, Probe.LOWER_FACTOR * lowerBound));
        int minCalls = Math.max(Probe.MIN_CALLS, Probe.CALLS_PER_WORKER * capacity);
        lengthCalls = (int) Math.max(minCalls, averages.getCompletionsPerNano() * Probe.MIN_DURATION_NANOS);
    }

    int getLimit() {
        double depth = 1 - Math.abs(2.0 * completions / lengthCalls - 1);
        return (int) Math.round(upperLimit - depth * (upperLimit - lowerLimit));
    }

    /** Records a completion, and returns whether the probe has ended. */
    boolean recordCompletion() {
        return ++completions >= lengthCalls;
    }

    void recordInterval(TrafficSample sample) {
        lostCompletions += sample.estimateMaxCompletions() - sample.completions();
    }

    /** Returns how many calls must complete before the next probe, to keep probes within their throughput budget. */
    double computePauseCalls() {
        return Math.clamp(
                lostCompletions / Probe.THROUGHPUT_BUDGET - lengthCalls,
                Probe.MIN_PAUSE_LENGTHS * lengthCalls,
                Probe.MAX_PAUSE_LENGTHS * lengthCalls);
    }
}
