package io.sluice.runtime.metrics;

import static io.sluice.runtime.config.ApplicationFixture.awaitAssertion;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.runtime.config.ApplicationFixture;
import io.sluice.runtime.config.MutableConfigSource;
import io.sluice.runtime.config.RuleManager;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class PrometheusExporterTest {
    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    private RuleManager ruleManager;

    private void startApplication(String... lines) {
        ruleManager = application.start(new MutableConfigSource("test", 100, lines));
    }

    private List<String> scrapeLines() throws IOException {
        var writer = new StringWriter();
        PrometheusExporter.write(ruleManager, writer);
        return writer.toString().lines().toList();
    }

    @Test
    void write_afterCalls_containsResourceAndRuleSeries() throws IOException {
        startApplication(
                "sluice.rule.a.rate=3/h",
                "sluice.rule.a.concurrency=9",
                "sluice.rule.trial.resource=a",
                "sluice.rule.trial.rate=1/h",
                "sluice.rule.trial.mode=shadow");
        ruleManager.getSluice().guard("a").enter().failure(new IOException());
        Permit inFlightPermit = ruleManager.getSluice().guard("a").enter();
        application.countAdmitted("a", 5);

        assertThat(scrapeLines())
                .contains(
                        "# TYPE sluice_admitted_total counter",
                        "sluice_admitted_total{resource=\"a\"} 3",
                        "sluice_failed_total{resource=\"a\"} 1",
                        "sluice_in_flight{resource=\"a\"} 1",
                        "sluice_waiting{resource=\"a\"} 0",
                        "sluice_refused_total{resource=\"a\",rule=\"a\",reason=\"rate\"} 4",
                        "sluice_rule_admitted_total{rule=\"a\"} 3",
                        "sluice_rule_limit{rule=\"a\",limit=\"rate\",window=\"3600\"} 3",
                        "sluice_rule_used{rule=\"a\",limit=\"concurrency\",window=\"0\"} 1",
                        "# TYPE sluice_latency_seconds histogram",
                        "sluice_latency_seconds_bucket{resource=\"a\",le=\"+Inf\"} 2",
                        "sluice_latency_seconds_count{resource=\"a\"} 2")
                .anyMatch(line -> line.startsWith("sluice_shadow_refused_total{resource=\"a\",rule=\"trial\""));
        inFlightPermit.success();
    }

    @Test
    void write_breakerOpens_reportsState() throws IOException {
        startApplication("sluice.rule.a.breaker.error-count=1", "sluice.rule.a.breaker.open-for=1h");
        assertThat(scrapeLines()).contains("sluice_rule_breaker{rule=\"a\"} 0");

        ruleManager.getSluice().guard("a").enter().failure(new IOException());

        assertThat(scrapeLines()).contains("sluice_rule_breaker{rule=\"a\"} 2");
    }

    @Test
    void write_keyedRule_countsKeysWithoutLabelingThem() throws IOException {
        startApplication("sluice.rule.a.rate=5/h", "sluice.rule.a.per=header:X-Key", "sluice.rule.a.max-keys=100");
        for (int i = 0; i < 1000; i++) {
            ruleManager
                    .getSluice()
                    .guard("a")
                    .enter(Call.of("header:X-Key", "secret" + i))
                    .success();
        }
        var ruleStats = ruleManager.getSluice().monitor().getAllRuleStats().getFirst();

        assertThat(ruleStats.evictedKeyCount()).isPositive();
        assertThat(scrapeLines())
                .contains(
                        "sluice_rule_keys{rule=\"a\"} " + ruleStats.keyCount(),
                        "sluice_rule_dropped_keys_total{rule=\"a\"} " + ruleStats.evictedKeyCount())
                .noneMatch(line -> line.contains("secret"));
    }

    @Test
    void write_specialCharactersInResourceName_escapesThem() throws IOException {
        startApplication();

        application.countAdmitted("a\"} 1\n\\b", 1);

        assertThat(scrapeLines()).contains("sluice_admitted_total{resource=\"a\\\"} 1\\n\\\\b\"} 1");
    }

    @Test
    void write_ruleWithManyLimits_hasNoDuplicateSeries() throws IOException {
        startApplication(
                "sluice.rule.a.rate=1/s, 5/min",
                "sluice.rule.a.concurrency=2",
                "sluice.rule.a.pool=2",
                "sluice.rule.a.breaker.error-ratio=50%",
                "sluice.rule.a.breaker.error-count=5",
                "sluice.rule.a.max-latency=1s");
        application.countAdmitted("a", 3);

        assertThat(scrapeLines())
                .map(line -> line.substring(0, line.lastIndexOf(' ')))
                .doesNotHaveDuplicates();
    }

    @Test
    void documentation_metricsTable_listsEveryMetricWithLabels() throws IOException {
        assertThat(Files.readAllLines(Path.of("../../docs/operating.md")))
                .filteredOn(line -> line.startsWith("| `sluice_"))
                .map(line -> line.substring(0, line.lastIndexOf(" |", line.length() - 3))
                        .replaceAll("[|`, ]+", " ")
                        .strip())
                .containsExactlyInAnyOrderElementsOf(MetricCatalog.METRICS.stream()
                        .map(metric ->
                                (metric.getPrometheusName() + " " + String.join(" ", metric.labelNames())).strip())
                        .toList());
    }

    @Test
    void write_invalidConfigChange_reportsError() {
        var source = new MutableConfigSource("test", 100);
        ruleManager = application.start(source);

        source.setProperties("sluice.rule.a.rate=fast");

        awaitAssertion(() ->
                assertThat(scrapeLines()).contains("sluice_config_faults 1", "sluice_config_failed_loads_total 1"));
    }
}
