package io.sluice.runtime.metrics;

import static io.sluice.runtime.config.ApplicationFixture.awaitAssertion;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.runtime.config.ApplicationFixture;
import io.sluice.runtime.config.MutableConfigSource;
import io.sluice.runtime.config.RuleManager;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ClusterMetricsIT {
    @RegisterExtension
    final ApplicationFixture application = new ApplicationFixture();

    @Test
    void scrape_redisKilled_reportsOutage() {
        try (RedisServer redis = RedisServer.start()) {
            RuleManager ruleManager = application.start(new MutableConfigSource(
                    "test", 100, "sluice.cluster.uri=" + redis.getUri(), "sluice.cluster.name=shop"));
            awaitAssertion(() ->
                    assertThat(scrapeLines(ruleManager)).contains("sluice_cluster_up 1", "sluice_cluster_nodes 1"));

            redis.kill();

            awaitAssertion(() -> assertThat(scrapeLines(ruleManager))
                    .contains("sluice_cluster_up 0")
                    .anyMatch(line -> line.matches("sluice_cluster_outages_total [1-9].*")));
        }
    }

    private static List<String> scrapeLines(RuleManager ruleManager) throws IOException {
        var writer = new StringWriter();
        PrometheusExporter.write(ruleManager, writer);
        return writer.toString().lines().toList();
    }
}
