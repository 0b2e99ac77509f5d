package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Probe;
import io.sluice.internal.limit.adaptive.Tuning.Shedding;
import org.jspecify.annotations.Nullable;

/**
 * Controls the limit during one episode of overload. The limit is the capacity plus a short queue, which by Little's
 * law bounds the latency for any distribution of service times. An integral controller holds the mean queue length at
 * its target; under mild overload the limit is rarely reached, so it can be higher for the same mean.
 *
 * <pre>{@code
 * limit     = ⌊headroom × capacity⌋
 * target    = min(MAX_QUEUE_RATIO, BASE_QUEUE_RATIO + QUEUE_RATIO_PER_IDLE_SHARE × idle share)
 * error     = (target × busy time - queued time) / (service time × capacity)
 * headroom += min(MAX_GAIN, GAIN_PER_WORKER × capacity) × error
 * }</pre>
 *
 * <p>A {@link CapacityProbe} verifies the capacity periodically, and more often while the estimate is uncertain.
 */
final class SheddingController {
    private final CapacityEstimator estimator;
    private final TrafficAverages averages;
    private final SampleWindowQueue windows;

    private double headroom = Shedding.INITIAL_HEADROOM;

    /** The share of recent admissions that reached the limit. */
    private double atLimitShare = 1;

    /** The service time at the end of the last probe; 0 if it is no longer comparable. */
    private double referenceServiceNanos;

    /** For how many more completions the calls above the limit may be a backlog, which a probe must wait for. */
    private long drainCompletions;

    private long nanosSinceBacklog;

    private @Nullable CapacityProbe probe;
    private int minProbeUpperLimit;
    private double probePauseCalls;
    private long completionsSinceProbe;

    SheddingController(CapacityEstimator estimator, TrafficAverages averages, SampleWindowQueue windows, int inFlight) {
        this.estimator = estimator;
        this.averages = averages;
        this.windows = windows;
        drainCompletions = Shedding.DRAIN_COMPLETIONS_PER_CALL * inFlight;
    }

    int getLimit() {
        return probe != null ? probe.getLimit() : (int) (headroom * estimator.getCapacity());
    }

    /** Returns the mode for a new window; null while the limit holds the concurrency constant, so that no fit works. */
    @Nullable
    LimitMode getSamplingMode() {
        if (probe != null) {
            return LimitMode.PROBING;
        }
        return isLimitBinding() ? null : LimitMode.LIMITED;
    }

    void recordAdmission(int concurrency) {
        atLimitShare += ((concurrency >= getLimit() ? 1 : 0) - atLimitShare) / Shedding.AT_LIMIT_HORIZON_CALLS;
    }

    void recordCompletion(long nowNanos) {
        completionsSinceProbe++;
        drainCompletions--;
        if (probe != null && probe.recordCompletion()) {
            windows.sealWindow(nowNanos);
            probePauseCalls = probe.computePauseCalls();
            probe = null;
            completionsSinceProbe = 0;
            drainCompletions = getLimit();
            referenceServiceNanos = averages.getServiceNanos();
        }
    }

    /** Under processor sharing, a backlog completes all at once, which briefly looks like spare capacity. */
    boolean canStop() {
        return nanosSinceBacklog > Shedding.MIN_NANOS_AFTER_BACKLOG;
    }

    void recordInterval(long nowNanos, TrafficSample sample, int inFlight) {
        boolean backlog = inFlight > Shedding.BACKLOG_LIMIT_FACTOR * getLimit() + Shedding.BACKLOG_MARGIN;
        nanosSinceBacklog = backlog ? 0 : nanosSinceBacklog + sample.durationNanos();
        if (probe != null) {
            probe.recordInterval(sample);
            return;
        }
        adjustHeadroom(sample);
        if (hasServiceTimeChanged()) {
            referenceServiceNanos = 0;
            probePauseCalls = 0;
            estimator.widenPosterior();
        }
        if (isProbeDue() && (drainCompletions <= 0 || inFlight <= getLimit())) {
            windows.sealWindow(nowNanos);
            probe = new CapacityProbe(estimator, Math.max(getLimit(), minProbeUpperLimit), averages);
        }
    }

    /**
     * Reschedules the next probe after the estimator has processed a window.
     *
     * @param previousCapacity the estimate before the window
     * @param contradicts whether the window contradicted that estimate
     */
    void recordWindow(WindowSummary summary, int previousCapacity, boolean contradicts) {
        boolean probed = summary.mode() == LimitMode.PROBING;
        boolean foundNoQueue = probed && summary.computeQueueEvidence() < 0;
        if (probed) {
            // The next probe must reach above the concurrency that higher priorities alone maintain.
            minProbeUpperLimit = foundNoQueue ? Probe.RETRY_UPPER_FACTOR * summary.minConcurrency() : 0;
        }
        if (foundNoQueue || contradicts) {
            probePauseCalls = 0;
        }
        int capacityChange = Math.abs(estimator.getCapacity() - previousCapacity);
        if (capacityChange > previousCapacity / Shedding.CAPACITY_CHANGE_DIVISOR) {
            referenceServiceNanos = 0;
        }
    }

    private boolean isLimitBinding() {
        return atLimitShare > Shedding.BINDING_AT_LIMIT_SHARE
                && averages.getSaturatedShare() > Shedding.BINDING_SATURATED_SHARE;
    }

    /** A change of throughput at a constant limit means that the resource's speed or worker count has changed. */
    private boolean hasServiceTimeChanged() {
        return referenceServiceNanos > 0
                && Math.abs(Math.log(averages.getServiceNanos() / referenceServiceNanos))
                        > Math.log(Shedding.SERVICE_TIME_CHANGE_FACTOR);
    }

    private void adjustHeadroom(TrafficSample sample) {
        int capacity = estimator.getCapacity();
        double targetQueueRatio = Math.min(
                Shedding.MAX_QUEUE_RATIO,
                Shedding.BASE_QUEUE_RATIO + Shedding.QUEUE_RATIO_PER_IDLE_SHARE * averages.getIdleShare());
        double error = (targetQueueRatio * sample.busyNanos() - sample.queuedNanos())
                / (averages.getServiceNanos() * capacity);
        double gain = Math.min(Shedding.MAX_GAIN, Shedding.GAIN_PER_WORKER * capacity);
        double step = Math.clamp(gain * error, -Shedding.MAX_HEADROOM_STEP, Shedding.MAX_HEADROOM_STEP);
        headroom = Math.clamp(headroom + step, 1, Shedding.MAX_HEADROOM);
    }

    private boolean isProbeDue() {
        return isLimitBinding() && !windows.isProbeResultPending() && completionsSinceProbe >= computePauseCalls();
    }

    private double computePauseCalls() {
        double uncertainty = estimator.getUncertainty();
        if (uncertainty > Probe.NO_PAUSE_UNCERTAINTY) {
            return 0;
        }
        return uncertainty > Probe.SHORT_PAUSE_UNCERTAINTY
                ? probePauseCalls / Probe.SHORT_PAUSE_DIVISOR
                : probePauseCalls;
    }
}
