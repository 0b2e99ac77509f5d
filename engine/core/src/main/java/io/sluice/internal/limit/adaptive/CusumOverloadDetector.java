package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Cusum;

/**
 * Distinguishes sustained overload from random queueing with a cumulative sum (CUSUM) of excess arrivals. Normal load
 * keeps the sum near 0; any overload drives it to the threshold, and a heavy one does so sooner.
 *
 * <pre>{@code
 * threshold  = clamp(throughput × THRESHOLD_NANOS, MIN_THRESHOLD_CALLS, MAX_THRESHOLD_CALLS)
 * sum        = clamp(sum + arrivals - REFERENCE_LOAD × (completions + idle time / service time), 0, threshold)
 * overloaded = sum >= threshold and the windows' evidence of a queue > OVERLOAD_EVIDENCE, after MIN_DURATION_NANOS
 * }</pre>
 */
final class CusumOverloadDetector {
    private double sum;
    private double threshold = 1;
    private long positiveSumNanos;
    private double queueEvidence;
    private boolean constantConcurrency;

    /** Records a window; {@code growthStep} is whether {@link QueueGrowthDetector} counted it as a step. */
    void recordWindow(WindowSummary summary, boolean growthStep) {
        double minEvidence = growthStep ? Cusum.GROWTH_STEP_EVIDENCE : -Cusum.MAX_WINDOW_EVIDENCE;
        double windowEvidence = Math.clamp(summary.computeQueueEvidence(), minEvidence, Cusum.MAX_WINDOW_EVIDENCE);
        queueEvidence = Math.clamp(queueEvidence + windowEvidence, 0, Cusum.MAX_EVIDENCE);
        constantConcurrency = summary.constantConcurrency();
    }

    void recordInterval(TrafficSample sample, TrafficAverages averages) {
        threshold = Math.clamp(
                Cusum.THRESHOLD_NANOS * averages.getCompletionsPerNano(),
                Cusum.MIN_THRESHOLD_CALLS,
                Cusum.MAX_THRESHOLD_CALLS);
        double maxCompletions = sample.completions() + sample.computeIdleNanos() / averages.getServiceNanos();
        sum = Math.clamp(sum + sample.arrivals() - Cusum.REFERENCE_LOAD * maxCompletions, 0, threshold);
        positiveSumNanos = sum > 0 ? positiveSumNanos + sample.durationNanos() : 0;
        queueEvidence = sum > 0 ? queueEvidence : Math.min(queueEvidence, Cusum.MAX_RETAINED_EVIDENCE);
    }

    boolean isOverloaded(boolean unusualRate) {
        if (positiveSumNanos < Cusum.MIN_DURATION_NANOS) {
            return false;
        }
        // If every thread of a server is blocked here, the concurrency is constant and windows add no more evidence.
        if (constantConcurrency && unusualRate && queueEvidence >= Cusum.CONSTANT_CONCURRENCY_EVIDENCE) {
            return sum >= threshold * Cusum.CONSTANT_CONCURRENCY_THRESHOLD_SHARE;
        }
        return sum >= threshold && queueEvidence > Cusum.OVERLOAD_EVIDENCE;
    }

    boolean isRecovered() {
        return sum == 0;
    }
}
