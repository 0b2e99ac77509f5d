package io.sluice.cdi.observability;

import io.sluice.cdi.compat.MetricRegistryLookup;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.MetricCatalog;
import io.sluice.runtime.metrics.MetricDefinition;
import io.sluice.runtime.metrics.MetricsSnapshot;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.eclipse.microprofile.metrics.Metadata;
import org.eclipse.microprofile.metrics.MetricID;
import org.eclipse.microprofile.metrics.MetricRegistry;
import org.eclipse.microprofile.metrics.Tag;

/**
 * Exports the metrics to the application's MicroProfile Metrics registry. Load this class only if that API is present.
 *
 * <p>The API evaluates only gauges at scrape time, so counters are exported as gauges too. Each series must be
 * registered individually, so a background thread periodically registers new series and removes obsolete ones.
 */
final class MicroProfileMetricsExporter {
    private static final Logger LOGGER = System.getLogger("io.sluice");

    /** Payara 7 sorts its whole registry on each registration, so more series would take minutes to register. */
    private static final int MAX_SERIES = 2000;

    /** Rejection series appear last and matter most, so the last quarter of the capacity is reserved for them. */
    private static final int MAX_UNRESERVED_SERIES = MAX_SERIES * 3 / 4;

    private static final Duration REGISTRATION_INTERVAL = Duration.ofSeconds(2);
    private static final Duration MAX_SCRAPE_DURATION = Duration.ofSeconds(1);

    private record Series(MetricDefinition metric, List<String> labelValues) {
        MetricID createId() {
            return new MetricID(
                    metric.getPrometheusName(),
                    IntStream.range(0, labelValues.size())
                            .mapToObj(i -> new Tag(metric.labelNames().get(i), labelValues.get(i)))
                            .toArray(Tag[]::new));
        }
    }

    private final RuleManager ruleManager;
    private final MetricRegistry registry;

    // Confined to the registration thread.
    private final Map<Series, MetricID> registeredIds = new HashMap<>();
    private boolean limitLogged;

    // The current scrape. Guarded by this.
    private final Set<Series> scrapedSeries = new HashSet<>();
    private Map<Series, Double> scrapeValues = Map.of();
    private long scrapeStartNanos = System.nanoTime() - MAX_SCRAPE_DURATION.toNanos();

    private MicroProfileMetricsExporter(RuleManager ruleManager, MetricRegistry registry) {
        this.ruleManager = ruleManager;
        this.registry = registry;
    }

    /** Starts exporting to the application's registry, if it has one, and returns the stop action. */
    static Runnable start(BeanManager beanManager, RuleManager ruleManager) {
        MetricRegistry registry = MetricRegistryLookup.findRegistry(beanManager);
        if (registry == null) {
            return () -> {};
        }
        var exporter = new MicroProfileMetricsExporter(ruleManager, registry);
        return DaemonThreads.start("sluice-metrics", exporter::runRegistrationLoop);
    }

    private void runRegistrationLoop() {
        try {
            while (true) {
                updateRegistrations(collectValues().keySet());
                Thread.sleep(REGISTRATION_INTERVAL);
            }
        } catch (InterruptedException _) {
            // The application is stopping.
        } catch (RuntimeException e) {
            LOGGER.log(Level.WARNING, "Sluice's export to MicroProfile Metrics failed and has stopped", e);
        } finally {
            registeredIds.values().forEach(registry::remove);
        }
    }

    private void updateRegistrations(Set<Series> currentSeries) throws InterruptedException {
        for (Series series : List.copyOf(registeredIds.keySet())) {
            if (!currentSeries.contains(series)) {
                registry.remove(registeredIds.remove(series));
            }
        }
        for (Series series : currentSeries) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            if (registeredIds.containsKey(series)) {
                continue;
            }
            if (hasCapacityFor(series)) {
                registerGauge(series);
            } else if (!limitLogged) {
                limitLogged = true;
                LOGGER.log(
                        Level.WARNING,
                        "Sluice exports at most " + MAX_SERIES + " series to MicroProfile Metrics, and omits the"
                                + " rest; scrape the console's sluice/metrics for all series");
            }
        }
    }

    private void registerGauge(Series series) {
        MetricID id = series.createId();
        Metadata metadata = Metadata.builder()
                .withName(id.getName())
                .withDescription(series.metric().description())
                .build();
        registry.gauge(metadata, () -> readGauge(series), id.getTagsAsArray());
        registeredIds.put(series, id);
    }

    private boolean hasCapacityFor(Series series) {
        boolean isRejectionSeries = series.metric().labelNames().contains("reason");
        return registeredIds.size() < (isRejectionSeries ? MAX_SERIES : MAX_UNRESERVED_SERIES);
    }

    /** Serves a whole scrape from one snapshot. A second read of the same series marks the start of a new scrape. */
    private synchronized double readGauge(Series series) {
        if (!scrapedSeries.add(series) || System.nanoTime() - scrapeStartNanos >= MAX_SCRAPE_DURATION.toNanos()) {
            scrapeValues = collectValues();
            scrapeStartNanos = System.nanoTime();
            scrapedSeries.clear();
            scrapedSeries.add(series);
        }
        return scrapeValues.getOrDefault(series, Double.NaN);
    }

    private Map<Series, Double> collectValues() {
        MetricsSnapshot snapshot = MetricsSnapshot.capture(ruleManager);
        Map<Series, Double> values = new LinkedHashMap<>();
        for (MetricDefinition metric : MetricCatalog.METRICS) {
            // Histogram buckets would use most of MAX_SERIES.
            if (metric.type() != MetricDefinition.MetricType.HISTOGRAM_BUCKETS) {
                metric.collectSamples(
                        snapshot, (value, labelValues) -> values.put(new Series(metric, List.of(labelValues)), value));
            }
        }
        return values;
    }
}
