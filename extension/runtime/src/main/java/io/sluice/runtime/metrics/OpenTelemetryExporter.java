package io.sluice.runtime.metrics;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.Attributes;
import io.opentelemetry.api.common.AttributesBuilder;
import io.opentelemetry.api.metrics.BatchCallback;
import io.opentelemetry.api.metrics.Meter;
import io.opentelemetry.api.metrics.ObservableDoubleMeasurement;
import io.opentelemetry.api.metrics.ObservableMeasurement;
import io.sluice.runtime.config.RuleManager;
import java.util.List;

/** Exports all metrics as asynchronous OpenTelemetry instruments. Load this class only if that API is present. */
public final class OpenTelemetryExporter implements AutoCloseable {
    static {
        // On a module path, the OpenTelemetry API may still be on the class path.
        Class<?> ownClass = OpenTelemetryExporter.class;
        ownClass.getModule().addReads(ownClass.getClassLoader().getUnnamedModule());
    }

    /** One for each metric of the catalog, in the same order. */
    private final List<ObservableDoubleMeasurement> instruments;

    private final BatchCallback callback;

    /** Registers the instruments for {@code ruleManager}'s application with {@code openTelemetry}. */
    @SuppressWarnings("exports") // The API is optional, so it cannot be required transitively.
    public OpenTelemetryExporter(OpenTelemetry openTelemetry, RuleManager ruleManager) {
        Meter meter = openTelemetry.getMeter("io.sluice");
        instruments = MetricCatalog.METRICS.stream()
                .map(metric -> createInstrument(meter, metric))
                .toList();
        // One callback serves all instruments, so that each collection captures one snapshot.
        callback = meter.batchCallback(
                () -> recordSamples(MetricsSnapshot.capture(ruleManager)),
                instruments.getFirst(),
                instruments.stream().skip(1).toArray(ObservableMeasurement[]::new));
    }

    /** Unregisters the instruments. */
    @Override
    public void close() {
        callback.close();
    }

    private static ObservableDoubleMeasurement createInstrument(Meter meter, MetricDefinition metric) {
        return switch (metric.type()) {
            case GAUGE ->
                meter.gaugeBuilder(metric.name())
                        .setDescription(metric.description())
                        .buildObserver();
            // OpenTelemetry has no asynchronous histogram, so the buckets, sum and count are exported as counters.
            case COUNTER, HISTOGRAM_BUCKETS, HISTOGRAM_TOTAL ->
                meter.counterBuilder(metric.name())
                        .ofDoubles()
                        .setDescription(metric.description())
                        .buildObserver();
        };
    }

    private void recordSamples(MetricsSnapshot snapshot) {
        for (int i = 0; i < instruments.size(); i++) {
            MetricDefinition metric = MetricCatalog.METRICS.get(i);
            ObservableDoubleMeasurement instrument = instruments.get(i);
            metric.collectSamples(
                    snapshot, (value, labelValues) -> instrument.record(value, createAttributes(metric, labelValues)));
        }
    }

    private static Attributes createAttributes(MetricDefinition metric, String[] labelValues) {
        AttributesBuilder attributes = Attributes.builder();
        for (int i = 0; i < labelValues.length; i++) {
            attributes.put(metric.labelNames().get(i), labelValues[i]);
        }
        return attributes.build();
    }
}
