package io.sluice.console.history;

import static java.util.Comparator.comparingDouble;

import io.sluice.Guard;
import io.sluice.Monitor;
import io.sluice.Ticker;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Samples every resource. It retains the latest sample of each, and the last {@link #SERIES_LENGTH} samples of up to
 * {@link #MAX_CHARTED_RESOURCES} recently viewed or busiest resources, which bounds the ring buffers at 6 MB. A tick is
 * the sequence number of a sample.
 */
public final class MetricsHistory {
    /** The number of samples in a time series. */
    public static final int SERIES_LENGTH = ResourceTimeSeries.LENGTH;

    /** The maximum number of resources that have a ring buffer at one time. */
    public static final int MAX_CHARTED_RESOURCES = 500;

    private final Monitor monitor;
    private final Ticker ticker;
    private final long[] sampleTimesNanos = new long[SERIES_LENGTH];
    private Map<String, ResourceTimeSeries> seriesByResource = new HashMap<>();

    /** The tick of the next sample; -1 until the baseline counters have been read. */
    private long tick = -1;

    private long lastSampleNanos;

    /**
     * The time series of one resource, oldest point first.
     *
     * @param agesInSeconds the age of each point
     */
    public record Chart(List<Double> agesInSeconds, Map<ChartMetric, float[]> columns) {}

    public MetricsHistory(Monitor monitor, Ticker ticker) {
        this.monitor = monitor;
        this.ticker = ticker;
    }

    /** Samples every resource. Call it once per second; the first call only reads the baseline counters. */
    public synchronized void recordSample() {
        long nowNanos = ticker.read();
        double elapsedSeconds = (nowNanos - lastSampleNanos) / 1e9;
        lastSampleNanos = nowNanos;
        if (tick < 0) {
            monitor.getGuards().forEach(guard -> getSeries(guard).recordBaseline());
        } else {
            monitor.getGuards().forEach(guard -> getSeries(guard).recordSample(tick, elapsedSeconds));
            sampleTimesNanos[ResourceTimeSeries.toRingIndex(tick)] = nowNanos;
            assignBuffers();
            EffectiveLimits limits = new EffectiveLimits(monitor);
            seriesByResource.values().forEach(series -> series.appendLatestPoint(tick, limits));
        }
        tick++;
    }

    /** Releases all samples. The next sample reads a new baseline. */
    public synchronized void clearSamples() {
        seriesByResource = new HashMap<>();
        tick = -1;
    }

    /** Returns the latest sample of every resource, including resources created since it was taken. */
    public synchronized List<ResourceSample> getLatestSamples() {
        return monitor.getGuards().stream()
                .map(guard -> getSeries(guard).getLatestSample())
                .toList();
    }

    /** Retains the time series of {@code guard} for the next {@link #SERIES_LENGTH} samples, even if it is idle. */
    public synchronized void markViewed(Guard guard) {
        getSeries(guard).markViewed(tick);
    }

    /** Returns the latest points. A point that was not retained is NaN, unless the resource was idle then. */
    public synchronized Chart getChart(Guard guard, int maxPointCount) {
        ResourceTimeSeries series = getSeries(guard);
        int pointCount = Math.clamp(tick, 0, maxPointCount);
        long firstTick = tick - pointCount;
        long nowNanos = ticker.read();
        List<Double> agesInSeconds = LongStream.range(firstTick, tick)
                .mapToObj(pointTick -> (nowNanos - sampleTimesNanos[ResourceTimeSeries.toRingIndex(pointTick)]) / 1e9)
                .toList();
        Map<ChartMetric, float[]> columns = new EnumMap<>(ChartMetric.class);
        for (ChartMetric metric : ChartMetric.values()) {
            float[] column = new float[pointCount];
            for (int i = 0; i < pointCount; i++) {
                column[i] = series.getValueAt(firstTick + i, metric);
            }
            columns.put(metric, column);
        }
        return new Chart(agesInSeconds, columns);
    }

    /** Returns limits for the observed traffic, or null if no sample has an admitted call. */
    public synchronized @Nullable LimitRecommendation recommendLimits(Guard guard) {
        return getSeries(guard).recommendLimits();
    }

    private ResourceTimeSeries getSeries(Guard guard) {
        return seriesByResource.computeIfAbsent(guard.getName(), _ -> new ResourceTimeSeries(guard));
    }

    private void assignBuffers() {
        List<ResourceTimeSeries> candidates = new ArrayList<>();
        for (ResourceTimeSeries series : seriesByResource.values()) {
            if (series.hasRecentTraffic(tick) || series.isRecentlyViewed(tick)) {
                candidates.add(series);
            } else {
                series.releaseBuffer();
            }
        }
        if (candidates.size() > MAX_CHARTED_RESOURCES) {
            candidates.sort(Comparator.<ResourceTimeSeries, Boolean>comparing(series -> series.isRecentlyViewed(tick))
                    .thenComparing(comparingDouble(ResourceTimeSeries::getRetentionScore))
                    .reversed());
        }
        for (int rank = 0; rank < candidates.size(); rank++) {
            if (rank < MAX_CHARTED_RESOURCES) {
                candidates.get(rank).ensureBuffer(tick);
            } else {
                candidates.get(rank).evictBuffer();
            }
        }
    }
}
