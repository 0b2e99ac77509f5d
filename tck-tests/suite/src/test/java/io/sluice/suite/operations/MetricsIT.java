package io.sluice.suite.operations;

import static io.sluice.suite.harness.Capability.METRICS;
import static io.sluice.suite.harness.Capability.SERVER;
import static io.sluice.suite.harness.Capability.TELEMETRY;
import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The server exports the metrics through each metrics API that it supports. */
@OnEachPlatform(with = SERVER)
class MetricsIT {
    private static final String RULES = """
            sluice.refresh=200ms
            sluice.resources=job-*
            sluice.rule.metered.resource=GET /orders
            sluice.rule.metered.rate=3/h
            """;
    private static final String REJECTED_SERIES =
            "sluice_refused_total{reason=\"rate\",resource=\"GET /orders\",rule=\"metered\"} ";

    @Test
    @OnEachPlatform(with = TELEMETRY)
    void openTelemetry_otlpExporter_deliversMetricsToCollector(Host host) throws IOException {
        try (var collector = new OtlpCollector();
                DeployedApp app = host.deploy(ReloadAppClient.createApp("telemetry")
                        .withConfig(RULES + """
                        otel.sdk.disabled=false
                        otel.traces.exporter=none
                        otel.logs.exporter=none
                        otel.metrics.exporter=otlp
                        otel.metric.export.interval=500
                        otel.exporter.otlp.protocol=http/protobuf
                        otel.exporter.otlp.endpoint=%1$s
                        otel.exporter.otlp.metrics.endpoint=%1$s/v1/metrics
                        """.formatted(collector.getEndpoint())))) {
            app.getStatuses(5, "orders");

            awaitCondition()
                    .untilAsserted(() -> assertThat(collector.getSeriesValues())
                            .containsEntry("sluice.admitted resource=GET /orders", 3.0)
                            .containsEntry("sluice.refused reason=rate resource=GET /orders rule=metered", 2.0)
                            .containsEntry("sluice.latency.seconds.count resource=GET /orders", 3.0)
                            .containsEntry("sluice.rule.limit limit=rate rule=metered window=3600", 3.0));
        }
    }

    @Test
    @OnEachPlatform(with = METRICS)
    void microProfileMetrics_callsReloadsAndUndeploy_updateAndRemoveSeries(Host host) throws IOException {
        try (DeployedApp app = host.deploy(ReloadAppClient.createApp("metered").withConfig(RULES))) {
            var client = new ReloadAppClient(app);
            app.getStatuses(5, "orders");
            awaitCondition()
                    .untilAsserted(() -> assertThat(scrapeMetrics(host))
                            .contains("sluice_admitted_total{resource=\"GET /orders\"} 3.0", REJECTED_SERIES + "2.0"));

            app.get("orders");
            assertThat(scrapeMetrics(host))
                    .as("scrape immediately after a call")
                    .contains(REJECTED_SERIES + "3.0");

            client.post("source", "sluice.rule.job-later.concurrency=7");
            awaitCondition()
                    .untilAsserted(() -> assertThat(scrapeMetrics(host))
                            .contains("sluice_rule_limit{limit=\"concurrency\",rule=\"job-later\",window=\"0\"} 7.0"));
            client.post("source", "");
            awaitCondition()
                    .untilAsserted(() -> assertThat(scrapeMetrics(host)).noneMatch(line -> line.contains("job-later")));
        }
        assertThat(scrapeMetrics(host)).noneMatch(line -> line.contains("metered"));
    }

    @Test
    @OnEachPlatform(with = METRICS)
    void microProfileMetrics_fiveThousandResources_capsSeriesButRegistersRejections(Host host) throws IOException {
        try (DeployedApp app =
                host.deploy(ReloadAppClient.createApp("many-resources").withConfig(RULES))) {
            var client = new ReloadAppClient(app);
            client.post("jobs/5000", "");
            host.getServer().awaitLog("at most 2000 series");

            app.getStatuses(4, "orders");

            awaitCondition().untilAsserted(() -> assertThat(scrapeMetrics(host)).contains(REJECTED_SERIES + "1.0"));
            assertThat(scrapeMetrics(host)).hasSizeBetween(1500, 2000);
            assertThat(client.getLines("metrics")).contains("sluice_admitted_total{resource=\"job-4999\"} 1");
        }
    }

    /** Returns Sluice's series from the server's {@code /metrics}, without the labels that the server adds. */
    private static List<String> scrapeMetrics(Host host) throws IOException {
        try (InputStream text = host.getServer().resolveUri("/metrics").toURL().openStream()) {
            return new String(text.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .filter(line -> line.startsWith("sluice_"))
                    .map(line -> line.replaceAll("mp_\\w+=\"[^\"]*\",?", "").replace(",}", "}"))
                    .toList();
        }
    }
}
