package io.sluice.internal.limit.system;

import io.sluice.internal.limit.adaptive.Tuning.MaxLatency;
import java.time.Duration;

/**
 * {@code max-latency}, in seconds. By Little's law, {@code mean latency = ∫ inFlight dt / completions}, which also
 * accounts for calls that never complete.
 */
public final class MaxLatencyAlgorithm extends ThresholdAlgorithm {
    private static final double NANOS_PER_SECOND = 1e9;

    private final double minWindowNanos;

    public MaxLatencyAlgorithm(Duration maxLatency) {
        super("max-latency", maxLatency.toNanos() / NANOS_PER_SECOND);
        minWindowNanos =
                Math.max(MaxLatency.MIN_WINDOW_NANOS, MaxLatency.WINDOW_TO_THRESHOLD_RATIO * maxLatency.toNanos());
    }

    @Override
    boolean isWindowComplete(long windowNanos, long completions) {
        int extension = completions >= MaxLatency.MIN_WINDOW_COMPLETIONS ? 1 : MaxLatency.MAX_WINDOW_EXTENSION;
        return windowNanos >= extension * minWindowNanos;
    }

    @Override
    Measurement measureWindow(long windowNanos, double inFlightNanos, long completions) {
        double latencySeconds = inFlightNanos / Math.max(1, completions) / NANOS_PER_SECOND;
        return new Measurement(latencySeconds, latencySeconds);
    }
}
