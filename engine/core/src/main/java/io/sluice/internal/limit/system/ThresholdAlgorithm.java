package io.sluice.internal.limit.system;

import io.sluice.internal.limit.adaptive.LimitAlgorithm;
import io.sluice.internal.limit.adaptive.TrafficSample;
import io.sluice.internal.limit.adaptive.Tuning.Threshold;
import io.sluice.stats.Usage;
import java.time.Duration;

/**
 * Keeps a metric that grows with the concurrency, such as latency or the load average, just below a threshold. After
 * each window, the limit moves halfway, on a logarithmic scale, to where the metric would meet the setpoint.
 *
 * <pre>{@code
 * correction = SETPOINT_RATIO × threshold / max(projected metric, threshold / MAX_CORRECTION)
 * limit = mean concurrency × correction              when the metric first exceeds the threshold
 *       = √(limit × mean concurrency × correction)   while a backlog drains
 *       = limit × √correction                        otherwise
 * }</pre>
 *
 * <p>The limit is at least 1. It is removed when the metric is below the threshold and the limit is far above the peak
 * concurrency.
 */
abstract class ThresholdAlgorithm implements LimitAlgorithm {
    private final String property;
    private final double threshold;
    private double limit = UNLIMITED;
    private double metric;

    // The current measurement window.
    private long windowNanos;
    private double inFlightNanos;
    private long completions;
    private int peakInFlight;

    /**
     * The metric over one window.
     *
     * @param value what is compared with the threshold
     * @param projectedValue the steady-state value at the window's concurrency
     */
    record Measurement(double value, double projectedValue) {}

    ThresholdAlgorithm(String property, double threshold) {
        this.property = property;
        this.threshold = threshold;
    }

    /** Whether the window is long enough for a measurement. */
    abstract boolean isWindowComplete(long windowNanos, long completions);

    /** Measures the metric; {@code inFlightNanos} is the integral of the calls in flight over the window. */
    abstract Measurement measureWindow(long windowNanos, double inFlightNanos, long completions);

    @Override
    public final int getLimit() {
        return (int) limit;
    }

    @Override
    public final int getWorkerCount() {
        return limit == UNLIMITED ? Math.max(1, peakInFlight) : getLimit();
    }

    @Override
    public final void recordInterval(long nowNanos, TrafficSample sample, int inFlight) {
        windowNanos += sample.durationNanos();
        inFlightNanos += sample.busyNanos() + sample.queuedNanos();
        completions += sample.completions();
        peakInFlight = Math.max(peakInFlight, inFlight);
        if (isWindowComplete(windowNanos, completions)) {
            adjustLimit(measureWindow(windowNanos, inFlightNanos, completions), inFlightNanos / windowNanos);
            windowNanos = completions = 0;
            inFlightNanos = 0;
            peakInFlight = inFlight;
        }
    }

    @Override
    public final Usage getUsage(long inFlight, int effectiveLimit) {
        return new Usage(property, metric, threshold, Duration.ZERO);
    }

    @Override
    public final LimitAlgorithm migrateFrom(LimitAlgorithm previous) {
        if (previous instanceof ThresholdAlgorithm previousAlgorithm) {
            limit = previousAlgorithm.limit;
            metric = previousAlgorithm.metric;
        }
        return this;
    }

    private void adjustLimit(Measurement measurement, double meanInFlight) {
        metric = measurement.value();
        double correction = Threshold.SETPOINT_RATIO
                * threshold
                / Math.max(measurement.projectedValue(), threshold / Threshold.MAX_CORRECTION);
        if (limit == UNLIMITED) {
            limit = metric > threshold && correction < 1 ? Math.max(1, meanInFlight * correction) : UNLIMITED;
        } else if (meanInFlight > Threshold.BACKLOG_LIMIT_FACTOR * limit + 1) {
            // The metric still reflects the backlog rather than the limit.
            limit = Math.max(1, Math.sqrt(limit * meanInFlight * correction));
        } else if (correction > 1 && metric < threshold && limit > Threshold.RELEASE_PEAK_FACTOR * (peakInFlight + 1)) {
            limit = UNLIMITED;
        } else {
            limit = Math.clamp(limit * Math.sqrt(correction), 1, Threshold.MAX_PEAK_FACTOR * (peakInFlight + 1));
        }
    }
}
