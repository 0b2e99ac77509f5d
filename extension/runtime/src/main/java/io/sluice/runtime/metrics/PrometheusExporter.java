package io.sluice.runtime.metrics;

import io.sluice.runtime.config.RuleManager;
import java.io.IOException;
import java.io.Writer;
import java.util.List;

/** Writes all metrics in the Prometheus text exposition format. */
public final class PrometheusExporter {
    /** The media type of the output of {@link #write}, when that is encoded as UTF-8. */
    public static final String CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8";

    private PrometheusExporter() {}

    /** Writes the current metrics of {@code ruleManager}'s application. It neither flushes nor closes {@code writer}. */
    public static void write(RuleManager ruleManager, Writer writer) throws IOException {
        MetricsSnapshot snapshot = MetricsSnapshot.capture(ruleManager);
        StringBuilder samples = new StringBuilder();
        for (MetricDefinition metric : MetricCatalog.METRICS) {
            String name = metric.getPrometheusName();
            samples.setLength(0);
            metric.collectSamples(snapshot, (value, labelValues) -> {
                samples.append(name);
                appendLabels(samples, metric.labelNames(), labelValues);
                appendValue(samples, value);
            });
            if (!samples.isEmpty()) {
                writer.append(formatHeader(metric)).append(samples);
            }
        }
    }

    private static String formatHeader(MetricDefinition metric) {
        String name = metric.getPrometheusName();
        String format = "# HELP %1$s %2$s\n# TYPE %1$s %3$s\n";
        return switch (metric.type()) {
            case COUNTER -> format.formatted(name, metric.description(), "counter");
            case GAUGE -> format.formatted(name, metric.description(), "gauge");
            case HISTOGRAM_BUCKETS ->
                format.formatted(name.substring(0, name.lastIndexOf('_')), metric.description(), "histogram");
            case HISTOGRAM_TOTAL -> "";
        };
    }

    private static void appendLabels(StringBuilder output, List<String> labelNames, String[] labelValues) {
        for (int i = 0; i < labelValues.length; i++) {
            String escapedValue =
                    labelValues[i].replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n");
            output.append(i == 0 ? '{' : ',').append(labelNames.get(i)).append("=\"");
            output.append(escapedValue).append(i == labelValues.length - 1 ? "\"}" : "\"");
        }
    }

    private static void appendValue(StringBuilder output, double value) {
        output.append(' ');
        if (Double.isInfinite(value)) {
            output.append(value > 0 ? "+Inf" : "-Inf");
        } else if (value == (double) (long) value) {
            output.append((long) value);
        } else {
            output.append(value);
        }
        output.append('\n');
    }
}
