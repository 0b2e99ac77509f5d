package io.sluice.runtime.metrics;

import java.util.List;
import java.util.function.BiConsumer;

/**
 * One metric, independent of any exporter.
 *
 * @param name the dotted name, as OpenTelemetry exports it
 * @param type how exporters declare it
 * @param description the help text
 * @param labelNames the labels of each series
 * @param collector passes each of the metric's series in a snapshot to a sink
 */
public record MetricDefinition(
        String name,
        MetricType type,
        String description,
        List<String> labelNames,
        BiConsumer<MetricsSnapshot, SampleSink> collector) {

    /** The type of a metric. */
    public enum MetricType {
        /** A total that only increases. */
        COUNTER,
        /** A current value. */
        GAUGE,
        /** The cumulative buckets of a histogram. */
        HISTOGRAM_BUCKETS,
        /** The sum or the count of the histogram whose buckets precede it in the catalog. */
        HISTOGRAM_TOTAL
    }

    /** Receives the samples of one metric. */
    @FunctionalInterface
    public interface SampleSink {
        /** Receives the value of one series, with one label value for each of the metric's label names. */
        void addSample(double value, String... labelValues);
    }

    /** Passes each series of this metric in {@code snapshot} to {@code sink}. */
    public void collectSamples(MetricsSnapshot snapshot, SampleSink sink) {
        collector.accept(snapshot, sink);
    }

    /** Returns the name with underscores, and with the suffix {@code _total} for a counter. */
    public String getPrometheusName() {
        return name.replace('.', '_') + (type == MetricType.COUNTER ? "_total" : "");
    }
}
