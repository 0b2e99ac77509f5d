package io.sluice.internal.limit.system;

import io.sluice.internal.limit.adaptive.Tuning.MaxLoad;

/**
 * {@code max-load}. The load average lags by a minute, which would make a limit that followed it oscillate, so the
 * moving average is inverted to recover the load of the latest window.
 *
 * <pre>{@code
 * decay     = exp(-window / AVERAGE_TIME_CONSTANT_NANOS)
 * recent    = max(0, (average - decay × previous average) / (1 - decay))
 * projected = RECENT_WEIGHT × recent + AVERAGE_WEIGHT × min(average, MAX_AVERAGE_TO_RECENT_RATIO × recent)
 * }</pre>
 */
public final class MaxLoadAlgorithm extends ThresholdAlgorithm {
    private final Sensor sensor;
    private double previousAverage = Double.NaN;

    /** Creates the algorithm. The limit that uses it must poll {@code sensor}. */
    public MaxLoadAlgorithm(double maxLoad, Sensor sensor) {
        super("max-load", maxLoad);
        this.sensor = sensor;
    }

    @Override
    boolean isWindowComplete(long windowNanos, long completions) {
        return sensor.getLatestReading() != null
                && (windowNanos >= MaxLoad.WINDOW_NANOS || Double.isNaN(previousAverage));
    }

    @Override
    Measurement measureWindow(long windowNanos, double inFlightNanos, long completions) {
        double average = sensor.getValue();
        double decay = Math.exp(-windowNanos / MaxLoad.AVERAGE_TIME_CONSTANT_NANOS);
        double recent = Double.isNaN(previousAverage)
                ? average
                : Math.max(0, (average - decay * previousAverage) / (1 - decay));
        previousAverage = average;
        double boundedAverage = Math.min(average, MaxLoad.MAX_AVERAGE_TO_RECENT_RATIO * recent);
        return new Measurement(average, MaxLoad.RECENT_WEIGHT * recent + MaxLoad.AVERAGE_WEIGHT * boundedAverage);
    }
}
