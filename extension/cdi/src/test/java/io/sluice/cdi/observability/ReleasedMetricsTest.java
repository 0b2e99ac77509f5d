package io.sluice.cdi.observability;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.opentelemetry.api.OpenTelemetry;
import io.opentelemetry.api.common.AttributeKey;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.metrics.SdkMeterProvider;
import io.opentelemetry.sdk.metrics.data.MetricData;
import io.opentelemetry.sdk.testing.exporter.InMemoryMetricReader;
import io.sluice.Permit;
import io.sluice.runtime.config.ApplicationConfig;
import io.sluice.runtime.config.ConfigSource;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.PrometheusExporter;
import jakarta.enterprise.inject.Produces;
import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.eclipse.microprofile.metrics.Metadata;
import org.eclipse.microprofile.metrics.MetricRegistry;
import org.eclipse.microprofile.metrics.Tag;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Pins the released metric names, types and labels. Dashboards and alerts depend on them: add, but never change. */
class ReleasedMetricsTest {
    /** The series of Prometheus and MicroProfile Metrics, apart from the histogram buckets. */
    private static final List<String> SERIES_WITHOUT_BUCKETS = """
            sluice_enabled{}
            sluice_config_faults{}
            sluice_config_loads_total{}
            sluice_config_failed_loads_total{}
            sluice_config_edits_set_aside{}
            sluice_cluster_up{}
            sluice_cluster_outages_total{}
            sluice_cluster_nodes{}
            sluice_refused_total{reason,resource,rule}
            sluice_shadow_refused_total{reason,resource,rule}
            sluice_rule_breaker{rule}
            sluice_admitted_total{resource}
            sluice_failed_total{resource}
            sluice_in_flight{resource}
            sluice_waiting{resource}
            sluice_rule_limit{limit,rule,window}
            sluice_rule_used{limit,rule,window}
            sluice_rule_admitted_total{rule}
            sluice_rule_failed_total{rule}
            sluice_rule_in_flight{rule}
            sluice_rule_waiting{rule}
            sluice_rule_keys{rule}
            sluice_rule_dropped_keys_total{rule}
            sluice_latency_seconds_sum{resource}
            sluice_latency_seconds_count{resource}
            """.lines().toList();

    /** Produces an in-memory backend for each metrics API. */
    @Singleton
    public static class MetricsBackends {
        final InMemoryMetricReader openTelemetryReader = InMemoryMetricReader.create();
        final Set<String> microProfileGauges = ConcurrentHashMap.newKeySet();

        @Produces
        OpenTelemetry createOpenTelemetry() {
            return OpenTelemetrySdk.builder()
                    .setMeterProvider(SdkMeterProvider.builder()
                            .registerMetricReader(openTelemetryReader)
                            .build())
                    .build();
        }

        @Produces
        MetricRegistry createMetricRegistry() {
            return (MetricRegistry) Proxy.newProxyInstance(
                    getClass().getClassLoader(),
                    new Class<?>[] {MetricRegistry.class},
                    (_, method, arguments) -> switch (method.getName()) {
                        case "gauge" -> {
                            microProfileGauges.add(formatSeries(
                                    ((Metadata) arguments[0]).getName(),
                                    Arrays.stream((Tag[]) arguments[2]).map(Tag::getTagName)));
                            yield null;
                        }
                        case "remove" -> true;
                        default -> throw new UnsupportedOperationException(method.getName());
                    });
        }
    }

    private ServerSocket unresponsiveRedis;
    private SeContainer container;
    private RuleManager ruleManager;
    private Observability observability;
    private MetricsBackends backends;

    /** Creates at least one series of every metric, and a rejection for each reason that needs no system load. */
    @BeforeEach
    void startApplication() throws IOException {
        unresponsiveRedis = new ServerSocket(0, 50, InetAddress.ofLiteral("127.0.0.1"));
        Map<String, String> properties = Map.ofEntries(
                entry("sluice.cluster.uri", "redis://127.0.0.1:" + unresponsiveRedis.getLocalPort()),
                entry("sluice.cluster.name", "test"),
                entry("sluice.rule.orders.rate", "1/h"),
                entry("sluice.rule.orders.per", "resource"),
                entry("sluice.rule.trial.resource", "orders"),
                entry("sluice.rule.trial.rate", "0/h"),
                entry("sluice.rule.trial.mode", "shadow"),
                entry("sluice.rule.payments.breaker.error-count", "1"),
                entry("sluice.rule.payments.breaker.open-for", "1h"),
                entry("sluice.rule.reports.concurrency", "1"),
                entry("sluice.rule.admin.deny", "resource is admin"),
                entry("sluice.rule.legacy.refuse", "100%"));
        ruleManager = RuleManager.start(
                ApplicationConfig.of(getClass().getClassLoader(), ConfigSource.of("test", 100, properties)),
                _ -> List.of());
        ruleManager.getSluice().guard("payments").enter().failure(new IOException());
        var _ = ruleManager.getSluice().guard("reports").enter();
        for (String resource : List.of("orders", "orders", "payments", "reports", "admin", "legacy")) {
            if (ruleManager.getSluice().guard(resource).tryEnter() instanceof Permit permit) {
                permit.success();
            }
        }

        container = SeContainerInitializer.newInstance()
                .disableDiscovery()
                .addBeanClasses(MetricsBackends.class)
                .initialize();
        backends = container.select(MetricsBackends.class).get();
        observability = Observability.start(container.getBeanManager(), ruleManager, Runnable::run);
    }

    @AfterEach
    void stopApplication() throws IOException {
        observability.close();
        container.close();
        ruleManager.close();
        unresponsiveRedis.close();
    }

    @Test
    void prometheus_families_haveReleasedNamesAndTypes() throws IOException {
        assertThat(PrometheusExporter.CONTENT_TYPE).isEqualTo("text/plain; version=0.0.4; charset=utf-8");
        assertThat(scrapePrometheus().filter(line -> line.startsWith("# TYPE ")))
                .map(line -> line.substring("# TYPE ".length()))
                .containsExactlyInAnyOrderElementsOf("""
                        sluice_enabled gauge
                        sluice_config_faults gauge
                        sluice_config_loads_total counter
                        sluice_config_failed_loads_total counter
                        sluice_config_edits_set_aside gauge
                        sluice_cluster_up gauge
                        sluice_cluster_outages_total counter
                        sluice_cluster_nodes gauge
                        sluice_refused_total counter
                        sluice_shadow_refused_total counter
                        sluice_rule_breaker gauge
                        sluice_admitted_total counter
                        sluice_failed_total counter
                        sluice_in_flight gauge
                        sluice_waiting gauge
                        sluice_rule_limit gauge
                        sluice_rule_used gauge
                        sluice_rule_admitted_total counter
                        sluice_rule_failed_total counter
                        sluice_rule_in_flight gauge
                        sluice_rule_waiting gauge
                        sluice_rule_keys gauge
                        sluice_rule_dropped_keys_total counter
                        sluice_latency_seconds histogram
                        """.lines().toList());
    }

    @Test
    void prometheus_series_haveReleasedNamesAndLabels() throws IOException {
        Stream<String> series = scrapePrometheus()
                .filter(line -> !line.startsWith("#"))
                .map(line -> List.of(line.replaceAll("=\"[^\"]*\"|}? \\S+$", "").split("[{,]")))
                .map(names -> formatSeries(names.getFirst(), names.stream().skip(1)));

        assertThat(series.distinct())
                .containsExactlyInAnyOrderElementsOf(Stream.concat(
                                SERIES_WITHOUT_BUCKETS.stream(),
                                Stream.of("sluice_latency_seconds_bucket{le,resource}"))
                        .toList());
    }

    @Test
    void prometheus_labelValues_areReleasedValues() throws IOException {
        assertThat(findLabelValues("reason"))
                .containsExactlyInAnyOrder("rate", "breaker", "concurrency", "denied", "manual");
        assertThat(findLabelValues("limit")).containsExactlyInAnyOrder("rate", "concurrency", "breaker.error-count");
        assertThat(String.join(" ", findLabelValues("le")))
                .isEqualTo("0.000524288 0.001572864 0.004194304 0.012582912 0.033554432 0.100663296 0.268435456"
                        + " 0.805306368 2.147483648 6.442450944 17.179869184 +Inf");
    }

    @Test
    void openTelemetry_instruments_haveReleasedNamesTypesAndAttributes() {
        var metrics = backends.openTelemetryReader.collectAllMetrics();

        assertThat(metrics)
                .allMatch(
                        metric -> metric.getInstrumentationScopeInfo().getName().equals("io.sluice"))
                .flatMap(ReleasedMetricsTest::formatInstrument)
                .containsExactlyInAnyOrderElementsOf("""
                        sluice.enabled{} DOUBLE_GAUGE
                        sluice.config.faults{} DOUBLE_GAUGE
                        sluice.config.loads{} DOUBLE_SUM
                        sluice.config.failed_loads{} DOUBLE_SUM
                        sluice.config.edits_set_aside{} DOUBLE_GAUGE
                        sluice.cluster.up{} DOUBLE_GAUGE
                        sluice.cluster.outages{} DOUBLE_SUM
                        sluice.cluster.nodes{} DOUBLE_GAUGE
                        sluice.refused{reason,resource,rule} DOUBLE_SUM
                        sluice.shadow_refused{reason,resource,rule} DOUBLE_SUM
                        sluice.rule.breaker{rule} DOUBLE_GAUGE
                        sluice.admitted{resource} DOUBLE_SUM
                        sluice.failed{resource} DOUBLE_SUM
                        sluice.in_flight{resource} DOUBLE_GAUGE
                        sluice.waiting{resource} DOUBLE_GAUGE
                        sluice.rule.limit{limit,rule,window} DOUBLE_GAUGE
                        sluice.rule.used{limit,rule,window} DOUBLE_GAUGE
                        sluice.rule.admitted{rule} DOUBLE_SUM
                        sluice.rule.failed{rule} DOUBLE_SUM
                        sluice.rule.in_flight{rule} DOUBLE_GAUGE
                        sluice.rule.waiting{rule} DOUBLE_GAUGE
                        sluice.rule.keys{rule} DOUBLE_GAUGE
                        sluice.rule.dropped_keys{rule} DOUBLE_SUM
                        sluice.latency.seconds.bucket{le,resource} DOUBLE_SUM
                        sluice.latency.seconds.sum{resource} DOUBLE_SUM
                        sluice.latency.seconds.count{resource} DOUBLE_SUM
                        """.lines().toList());
    }

    @Test
    void microProfileMetrics_gauges_haveReleasedNamesAndTags() {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() -> assertThat(backends.microProfileGauges)
                        .containsExactlyInAnyOrderElementsOf(SERIES_WITHOUT_BUCKETS));
    }

    private Stream<String> scrapePrometheus() throws IOException {
        var writer = new StringWriter();
        PrometheusExporter.write(ruleManager, writer);
        return writer.toString().lines();
    }

    private List<String> findLabelValues(String label) throws IOException {
        return scrapePrometheus()
                .filter(line -> line.contains("," + label + "=\""))
                .map(line -> line.replaceFirst(".*," + label + "=\"([^\"]*)\".*", "$1"))
                .distinct()
                .toList();
    }

    private static List<String> formatInstrument(MetricData metric) {
        return metric.getData().getPoints().stream()
                .map(point -> point.getAttributes().asMap().keySet().stream().map(AttributeKey::getKey))
                .map(labels -> formatSeries(metric.getName(), labels) + " " + metric.getType())
                .distinct()
                .toList();
    }

    private static String formatSeries(String name, Stream<String> labels) {
        return name + labels.sorted().collect(joining(",", "{", "}"));
    }
}
