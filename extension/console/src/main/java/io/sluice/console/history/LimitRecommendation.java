package io.sluice.console.history;

import java.time.Duration;

/**
 * Limits that leave headroom above the observed traffic of a resource.
 *
 * @param peakRatePerSecond the highest admission rate of any sample
 * @param meanLatency the mean latency of the admitted calls
 * @param peakInFlight the highest in-flight count of any sample
 */
public record LimitRecommendation(double peakRatePerSecond, Duration meanLatency, long peakInFlight) {
    /** Returns 1.2 × the peak rate, rounded up. */
    public long getRatePerSecond() {
        return Math.ceilDiv(Math.max(1, Math.round(peakRatePerSecond)) * 12, 10);
    }

    /** Returns 30% of the recommended rate, and at least 1. */
    public long getBurst() {
        return Math.max(1, getRatePerSecond() * 3 / 10);
    }

    /**
     * Returns the mean in-flight count (rate × latency, by Little's law) plus three standard deviations under Poisson
     * arrivals. The result is at least the mean plus 2, and exceeds {@code peakInFlight}.
     */
    public long getConcurrency() {
        double meanInFlight = getRatePerSecond() * (meanLatency.toNanos() / 1e9);
        return Math.max(peakInFlight + 1, (long) Math.ceil(meanInFlight + Math.max(2, 3 * Math.sqrt(meanInFlight))));
    }
}
