package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.internal.limit.adaptive.Tuning.Capacity;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Computes the limit for {@code concurrency=auto}.
 *
 * <ol>
 *   <li>Calls are grouped by admission time into {@link SampleWindow}s. Each window fits latency against concurrency,
 *       and {@link CapacityEstimator} combines the fits. Only calls of the same window are compared, so a slower
 *       resource is not mistaken for one with fewer workers.
 *   <li>There is no limit until {@link LoadSpikeDetector}, {@link CusumOverloadDetector} or {@link QueueGrowthDetector}
 *       detects overload.
 *   <li>A {@link SheddingController} then holds the limit slightly above the capacity, until the CUSUM statistic is 0.
 * </ol>
 */
public final class AutoConcurrencyAlgorithm implements LimitAlgorithm, CallObserver {
    private final SampleWindowQueue windows = new SampleWindowQueue();
    private final CapacityEstimator estimator = new CapacityEstimator();
    private final QueueingModels models = new QueueingModels();
    private final TrafficAverages averages = new TrafficAverages();
    private final LoadSpikeDetector spikeDetector = new LoadSpikeDetector();
    private final CusumOverloadDetector cusumDetector = new CusumOverloadDetector();
    private final QueueGrowthDetector growthDetector = new QueueGrowthDetector();

    /** Null while there is no overload. */
    private @Nullable SheddingController controller;

    @Override
    public int getLimit() {
        return controller == null ? UNLIMITED : controller.getLimit();
    }

    @Override
    public int getWorkerCount() {
        return estimator.getCapacity();
    }

    @Override
    public void recordAdmission(long nowNanos, int concurrency, Priority priority) {
        LimitMode mode = LimitMode.UNLIMITED;
        if (controller != null) {
            controller.recordAdmission(concurrency);
            mode = controller.getSamplingMode();
        }
        SampleWindow window = windows.findJoinableWindow(nowNanos);
        if (window == null && mode != null) {
            window = windows.openWindow(nowNanos, concurrency, mode);
        }
        if (window != null) {
            window.recordAdmission(nowNanos, concurrency, priority);
            windows.sealWindowIfFull(nowNanos);
        }
    }

    @Override
    public void recordUnmeasuredAdmissions(int callCount) {
        windows.recordUnmeasuredAdmissions(callCount);
    }

    @Override
    public void recordCompletion(CallCompletion completion, int concurrency, int exitConcurrency) {
        SampleWindow window = concurrency > 0 ? windows.findWindow(completion.startNanos()) : null;
        if (window != null) {
            window.recordCompletion(completion, concurrency);
        }
        // Only successful calls are measured, because a fast failure would look like spare capacity.
        if (completion.result() == CallResult.SUCCESS && completion.inFlightAtStart() > 0) {
            double logLatency = Math.log(Math.max(0, completion.endNanos() - completion.startNanos()) + 1.0);
            spikeDetector.recordLatency(logLatency);
            if (window != null) {
                window.recordLatency(completion, concurrency, exitConcurrency, logLatency);
            }
        }
        if (controller != null) {
            controller.recordCompletion(completion.endNanos());
        }
    }

    @Override
    public void recordInterval(long nowNanos, TrafficSample sample, int inFlight) {
        for (SampleWindow window = windows.pollCompleteWindow(nowNanos);
                window != null;
                window = windows.pollCompleteWindow(nowNanos)) {
            if (window.hasLatencies()) {
                recordWindow(window.computeSummary(nowNanos, models));
            }
        }
        averages.recordInterval(sample);
        cusumDetector.recordInterval(sample, averages);
        if (controller == null) {
            detectOverload(nowNanos, sample, inFlight);
        } else if (cusumDetector.isRecovered() && controller.canStop()) {
            windows.sealWindow(nowNanos);
            controller = null;
        } else {
            controller.recordInterval(nowNanos, sample, inFlight);
        }
    }

    @Override
    public Usage getUsage(long inFlight, int effectiveLimit) {
        return new Usage("concurrency", (double) inFlight, effectiveLimit, Duration.ZERO);
    }

    /** The algorithm has no configuration, so the previous instance continues with all that it has estimated. */
    @Override
    public LimitAlgorithm migrateFrom(LimitAlgorithm previous) {
        return previous;
    }

    private void detectOverload(long nowNanos, TrafficSample sample, int inFlight) {
        if (spikeDetector.detectSpike(sample, inFlight)
                || cusumDetector.isOverloaded(spikeDetector.isUnusualRate(averages.getArrivalsPerNano()))) {
            estimator.suggestCapacity(spikeDetector.estimateCapacity(averages.getCompletionsPerNano()));
        } else if (growthDetector.isOverloaded()) {
            estimator.resetCapacity(growthDetector.estimateCapacity());
        } else {
            return;
        }
        growthDetector.reset();
        spikeDetector.reset();
        windows.sealWindow(nowNanos);
        controller = new SheddingController(estimator, averages, windows, inFlight);
    }

    private void recordWindow(WindowSummary summary) {
        boolean unlimited = summary.mode() == LimitMode.UNLIMITED;
        if (controller == null) {
            estimator.recordWindow(summary);
            cusumDetector.recordWindow(summary, growthDetector.recordWindow(summary));
            if (unlimited) {
                spikeDetector.updateBaseline(summary);
            }
        } else if (!unlimited || confirmsOverload(summary)) {
            int previousCapacity = estimator.getCapacity();
            controller.recordWindow(summary, previousCapacity, estimator.recordWindow(summary));
            cusumDetector.recordWindow(summary, false);
        }
    }

    /** The calls of a backlog that shedding then drains may all have the same latency, despite the overload. */
    private boolean confirmsOverload(WindowSummary summary) {
        CapacityLikelihood likelihood = summary.likelihood();
        double evidence = likelihood.computeMeanUpTo(Capacity.CONFIRMATION_RANGE_FACTOR * estimator.getCapacity());
        return evidence > Capacity.CONFIRMATION_EVIDENCE
                && evidence > likelihood.findMax() - Capacity.CONFIRMATION_EVIDENCE;
    }
}
