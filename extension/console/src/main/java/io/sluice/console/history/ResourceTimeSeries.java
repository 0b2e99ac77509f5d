package io.sluice.console.history;

import static io.sluice.console.history.ChartMetric.ADMITTED;
import static io.sluice.console.history.ChartMetric.CONCURRENCY_LIMIT;
import static io.sluice.console.history.ChartMetric.FAILED;
import static io.sluice.console.history.ChartMetric.IN_FLIGHT;
import static io.sluice.console.history.ChartMetric.MEDIAN_LATENCY;
import static io.sluice.console.history.ChartMetric.P99_LATENCY;
import static io.sluice.console.history.ChartMetric.RATE_LIMIT;
import static io.sluice.console.history.ChartMetric.REJECTED;
import static io.sluice.console.history.ChartMetric.SHADOW_REJECTED;
import static io.sluice.console.history.ChartMetric.WAITING;

import io.sluice.Guard;
import io.sluice.Stats;
import io.sluice.stats.Latency;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The samples of one resource. Not thread-safe: {@link MetricsHistory} calls it under its own lock. */
final class ResourceTimeSeries {
    static final int LENGTH = 300;

    // A half-life of about 14 samples.
    private static final double SCORE_DECAY = 0.95;

    private final Guard guard;
    private float[] latestPoint = new float[ChartMetric.COUNT];
    private @Nullable Stats latestStats;
    private double trafficScore;
    private double rejectionScore;
    private double peakRatePerSecond;
    private long peakInFlight;
    private long lastTrafficTick = -LENGTH;
    private long lastViewedTick = -LENGTH;

    /** The last tick that had traffic and whose point was discarded for lack of a buffer. */
    private long lastDiscardedTick = -LENGTH;

    /** A ring buffer of {@link #LENGTH} points; null while the resource is not charted. */
    private float @Nullable [] buffer;

    ResourceTimeSeries(Guard guard) {
        this.guard = guard;
    }

    static int toRingIndex(long tick) {
        return (int) (tick % LENGTH);
    }

    /** Reads the counters, so that the first sample does not include earlier calls. */
    void recordBaseline() {
        latestStats = guard.stats();
    }

    void recordSample(long tick, double elapsedSeconds) {
        Stats stats = guard.stats();
        // Allocates a new array, because a ResourceSample may still refer to the previous one.
        latestPoint = new float[ChartMetric.COUNT];
        setMetric(ADMITTED, computeDelta(stats, Stats::admitted) / elapsedSeconds);
        setMetric(REJECTED, computeDelta(stats, Stats::refused) / elapsedSeconds);
        setMetric(SHADOW_REJECTED, computeDelta(stats, ResourceSample::countShadowRejections) / elapsedSeconds);
        setMetric(FAILED, computeDelta(stats, Stats::failed) / elapsedSeconds);
        setMetric(IN_FLIGHT, (double) stats.inFlight());
        setMetric(WAITING, (double) stats.waiting());
        Latency latency =
                latestStats == null ? stats.latency() : stats.latency().subtract(latestStats.latency());
        boolean hasLatency = latency.getCount() > 0;
        setMetric(MEDIAN_LATENCY, hasLatency ? latency.getQuantile(0.5).toNanos() / 1e6 : Double.NaN);
        setMetric(P99_LATENCY, hasLatency ? latency.getQuantile(0.99).toNanos() / 1e6 : Double.NaN);
        latestStats = stats;

        double activity = getMetric(ADMITTED) + getMetric(REJECTED) + getMetric(IN_FLIGHT);
        trafficScore = SCORE_DECAY * trafficScore + activity;
        rejectionScore = SCORE_DECAY * rejectionScore + getMetric(REJECTED) + getMetric(SHADOW_REJECTED);
        peakRatePerSecond = Math.max(peakRatePerSecond, getMetric(ADMITTED));
        peakInFlight = Math.max(peakInFlight, stats.inFlight());
        if (activity > 0) {
            lastTrafficTick = tick;
        }
    }

    /** Adds the current limits to the latest point and copies it into the buffer, if there is one. */
    void appendLatestPoint(long tick, EffectiveLimits limits) {
        if (buffer != null) {
            setMetric(RATE_LIMIT, limits.getRatePerSecond(guard));
            setMetric(CONCURRENCY_LIMIT, limits.getConcurrency(guard));
            System.arraycopy(latestPoint, 0, buffer, toRingIndex(tick) * ChartMetric.COUNT, ChartMetric.COUNT);
        }
    }

    ResourceSample getLatestSample() {
        float[] point = latestPoint;
        Stats stats = latestStats == null ? guard.stats() : latestStats;
        return new ResourceSample(guard, stats, metric -> point[metric.getIndex()], trafficScore, rejectionScore);
    }

    /** Without a buffer, returns NaN up to the last discarded point and the idle value after it. */
    float getValueAt(long tick, ChartMetric metric) {
        if (buffer != null) {
            return buffer[toRingIndex(tick) * ChartMetric.COUNT + metric.getIndex()];
        }
        return tick > lastDiscardedTick ? metric.getIdleValue() : Float.NaN;
    }

    @Nullable
    LimitRecommendation recommendLimits() {
        return latestStats == null || peakRatePerSecond == 0
                ? null
                : new LimitRecommendation(
                        peakRatePerSecond, latestStats.latency().getMean(), peakInFlight);
    }

    void markViewed(long tick) {
        lastViewedTick = tick;
    }

    boolean isRecentlyViewed(long tick) {
        return tick - lastViewedTick < LENGTH;
    }

    boolean hasRecentTraffic(long tick) {
        return tick - lastTrafficTick < LENGTH;
    }

    /** Doubles the score of a resource that has a buffer, so that equally busy resources do not evict each other. */
    double getRetentionScore() {
        return trafficScore * (buffer == null ? 1 : 2);
    }

    /** Allocates the buffer if there is none, and backfills the points before {@code tick}. */
    void ensureBuffer(long tick) {
        if (buffer != null) {
            return;
        }
        float[] newBuffer = new float[LENGTH * ChartMetric.COUNT];
        for (ChartMetric metric : ChartMetric.values()) {
            for (long pastTick = Math.max(0, tick - LENGTH + 1); pastTick < tick; pastTick++) {
                newBuffer[toRingIndex(pastTick) * ChartMetric.COUNT + metric.getIndex()] = getValueAt(pastTick, metric);
            }
        }
        buffer = newBuffer;
    }

    /** Frees the buffer of an idle resource, which loses no information. */
    void releaseBuffer() {
        buffer = null;
    }

    /** Frees the buffer and marks all traffic so far as discarded. */
    void evictBuffer() {
        buffer = null;
        lastDiscardedTick = lastTrafficTick;
    }

    private void setMetric(ChartMetric metric, double value) {
        latestPoint[metric.getIndex()] = (float) value;
    }

    private float getMetric(ChartMetric metric) {
        return latestPoint[metric.getIndex()];
    }

    private long computeDelta(Stats stats, ToLongFunction<Stats> counter) {
        return counter.applyAsLong(stats) - (latestStats == null ? 0 : counter.applyAsLong(latestStats));
    }
}
