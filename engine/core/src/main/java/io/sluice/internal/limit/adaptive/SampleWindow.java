package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.adaptive.Tuning.Windows;
import io.sluice.rule.Rule.Priority;
import java.util.EnumMap;
import java.util.Map;

/**
 * The calls admitted in one time span, tracked until nearly all have completed. Grouping by completion time would bias
 * the sample toward fast calls. A sealed window is complete when
 *
 * <pre>{@code
 * age = time since sealing / duration
 * pending <= admitted × clamp(age² × PENDING_SHARE_GROWTH, MIN_PENDING_SHARE, MAX_PENDING_SHARE)
 * }</pre>
 */
final class SampleWindow {
    private final LimitMode mode;
    private final long startNanos;

    /** Priorities may do different work, and their mix changes with the concurrency, so each has its own curve. */
    private final Map<Priority, LatencyCurve> curves = new EnumMap<>(Priority.class);

    private long lastAdmissionNanos;
    private long durationNanos;
    private int minConcurrency = Integer.MAX_VALUE;
    private int maxConcurrency;
    private double concurrencySum;
    private double concurrencySquareSum;
    private int admittedCount;
    private long unmeasuredCount;
    private int pendingCount;
    private int measuredCount;
    private double latencySumNanos;
    private double logLatencySum;

    SampleWindow(long startNanos, LimitMode mode) {
        this.mode = mode;
        this.startNanos = startNanos;
    }

    boolean isProbe() {
        return mode == LimitMode.PROBING;
    }

    void recordAdmission(long nowNanos, int concurrency, Priority priority) {
        getCurve(priority).recordAdmission(concurrency, nowNanos - startNanos);
        minConcurrency = Math.min(minConcurrency, concurrency);
        maxConcurrency = Math.max(maxConcurrency, concurrency);
        concurrencySum += concurrency;
        concurrencySquareSum += (double) concurrency * concurrency;
        lastAdmissionNanos = nowNanos;
        admittedCount++;
        pendingCount++;
    }

    /** Counts calls that contribute only to the arrival rate. */
    void recordUnmeasuredAdmissions(int callCount) {
        unmeasuredCount += callCount;
    }

    void recordCompletion(CallCompletion completion, int concurrency) {
        getCurve(completion.priority()).recordCompletion(concurrency, completion.startNanos() - startNanos);
        pendingCount--;
    }

    void recordLatency(CallCompletion completion, int concurrency, int exitConcurrency, double logLatency) {
        // Outside a probe, a high concurrency at completion may be the effect of a slow call rather than its cause.
        getCurve(completion.priority())
                .recordLatency(concurrency, isProbe() ? exitConcurrency : concurrency, logLatency);
        measuredCount++;
        latencySumNanos += Math.max(0, completion.endNanos() - completion.startNanos());
        logLatencySum += logLatency;
    }

    boolean containsAdmission(long admissionNanos) {
        return admissionNanos >= startNanos && admissionNanos <= lastAdmissionNanos;
    }

    boolean isFull(long nowNanos, int minCalls, long minDurationNanos) {
        return admittedCount >= minCalls && nowNanos - startNanos >= minDurationNanos;
    }

    /** Ends the window's time span. */
    void seal(long nowNanos) {
        durationNanos = nowNanos - startNanos;
    }

    /** Whether the pending calls are few or old enough for their latencies to be imputed. */
    boolean isComplete(long nowNanos) {
        double age = (double) (nowNanos - startNanos - durationNanos) / Math.max(1, durationNanos);
        double maxPendingShare = Math.clamp(
                age * age * Windows.PENDING_SHARE_GROWTH, Windows.MIN_PENDING_SHARE, Windows.MAX_PENDING_SHARE);
        return (isProbe() && age > Windows.PROBE_TIMEOUT_DURATIONS) || pendingCount <= admittedCount * maxPendingShare;
    }

    boolean hasLatencies() {
        return measuredCount > 0;
    }

    /** Fits the curves to {@code models}. A probe's window also updates the posterior of the models. */
    WindowSummary computeSummary(long nowNanos, QueueingModels models) {
        double[][] evidence = new double[QueueingModels.MODELS.size()][ConcurrencyBuckets.COUNT];
        for (LatencyCurve curve : curves.values()) {
            double serviceVariance = models.updateServiceVariance(curve.computeVariance(), curve.getMeasuredCount());
            curve.addEvidence(evidence, nowNanos - startNanos, serviceVariance, isProbe());
        }
        CapacityLikelihood likelihood = models.marginalizeModels(evidence);
        if (isProbe()) {
            models.updatePosterior(evidence);
        }
        double meanConcurrency = concurrencySum / admittedCount;
        double concurrencyVariance = concurrencySquareSum / admittedCount - meanConcurrency * meanConcurrency;
        double imputedNanos = Windows.PENDING_LATENCY_TO_AGE_RATIO * (nowNanos - startNanos - durationNanos / 2.0);
        int latencyCount = measuredCount + pendingCount;
        return new WindowSummary(
                mode,
                likelihood,
                minConcurrency,
                maxConcurrency,
                concurrencyVariance < meanConcurrency / Windows.CONSTANT_CONCURRENCY_VARIANCE_DIVISOR,
                admittedCount + unmeasuredCount,
                durationNanos,
                (latencySumNanos + pendingCount * imputedNanos) / latencyCount,
                (logLatencySum + pendingCount * Math.log1p(imputedNanos)) / latencyCount);
    }

    private LatencyCurve getCurve(Priority priority) {
        return curves.computeIfAbsent(priority, _ -> new LatencyCurve());
    }
}
