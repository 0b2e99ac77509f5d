package io.sluice.suite.operations;

import static io.sluice.suite.harness.Capability.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Every server interprets the configuration in the same way. The class starts a dedicated server, because it sets
 * environment variables.
 */
@OnEachPlatform(with = SERVER)
class ConfigIT {
    private static final TestApp APP = ReloadAppClient.createApp("config")
            .withConfig("""
                                \uFEFFsluice.rule.job-first.rate=1/s  \r
                                sluice.resources=job-*\r
                                sluice.files=packaged.properties\r
                                sluice.rule.job-text.refuse=100%\r
                                sluice.rule.job-text.resource=job-größe-满\r
                                sluice.rule.job-prefix.rate=1/s\r
                                %prod.sluice.rule.job-prefix.rate=2/s\r
                                %prod.sluice.rule.job-prefix.concurrency=2\r
                                %dev.sluice.rule.job-dev.unknown-property=1\r
                                sluice.rule.job-profile.rate=1/s\r
                                sluice.rule.job-property.rate=1/s\r
                                sluice.rule.bigJob.resource=job-big\r
                                sluice.rule.bigJob.rate=1/s\r
                                sluice.rule.job-expression.rate[0]=${job.limit}/s\r
                                sluice.rule.job-expression.rate[1]=${hourly:90}/h\r
                                """)
            .withFile("META-INF/microprofile-config-prod.properties", "\uFEFFsluice.rule.job-profile.rate=3/s")
            .withFile("META-INF/microprofile-config-dev.properties", "sluice.rule.job-dev.rate=3/s")
            .withFile("packaged.properties", "sluice.rule.job-packaged.rate=9/s");

    private static Server server;
    private static ReloadAppClient client;

    @BeforeAll
    static void startServer() {
        server = Server.builder(ServerKind.valueOf(Platform.current().name()))
                // On Liberty, keep only the features that docs/getting-started.md requires.
                .withConfigPatch(xml -> xml.replaceAll("<feature>(?!restfulWS|servlet|cdi|mpConfig).*", ""))
                .withSystemProperty("mp.config.profile", "prod")
                .withSystemProperty("sluice.rule.job-property.rate", "4/s")
                .withEnvironmentVariable("SLUICE_RULE_BIGJOB_RATE", "30/s")
                .withEnvironmentVariable("SLUICE_RULE_BIGJOB_WARM_UP", "5s")
                .withEnvironmentVariable("SLUICE_RULE_JOB_NEW_RATE_0_", "6/s")
                .withEnvironmentVariable("_PROD_SLUICE_RULE_JOB_NEW_CONCURRENCY", "7")
                .withEnvironmentVariable("_DEV_SLUICE_RULE_JOB_DEV_CONCURRENCY", "7")
                .withEnvironmentVariable("SLUICE_SERVICE_HOST", "10.0.0.1")
                .withEnvironmentVariable("SLUICE_PORT_8080_TCP", "tcp://10.0.0.1:8080")
                .withEnvironmentVariable("JOB_LIMIT", "8")
                .start();
        client = new ReloadAppClient(DeployedApp.of(server.deploy(APP.buildWar())));
    }

    @AfterAll
    static void stopServer() {
        try (Server _ = server) {
            client.app().close();
        }
    }

    @Test
    void rules_everyConfigNotation_areParsedIdentically() {
        assertThat(client.getLines("rules"))
                .filteredOn(line -> line.startsWith("sluice.rule."))
                .containsExactlyInAnyOrder(
                        "sluice.rule.job-first.rate=1/s",
                        "sluice.rule.job-text.refuse=100%",
                        "sluice.rule.job-text.resource=job-größe-满",
                        "sluice.rule.job-prefix.rate=2/s",
                        "sluice.rule.job-prefix.concurrency=2",
                        "sluice.rule.job-profile.rate=3/s",
                        "sluice.rule.job-property.rate=4/s",
                        "sluice.rule.bigJob.resource=job-big",
                        "sluice.rule.bigJob.rate=30/s",
                        "sluice.rule.bigJob.warm-up=5s",
                        "sluice.rule.job-new.rate=6/s",
                        "sluice.rule.job-new.concurrency=7",
                        "sluice.rule.job-expression.rate=8/s, 90/h",
                        "sluice.rule.job-packaged.rate=9/s");
        assertThat(client.getLines("errors")).isEmpty();
    }

    @Test
    void origins_severalConfigSources_identifyEachSource() {
        assertThat(client.getLines("origins"))
                .anyMatch(line -> line.matches(".*job-first.rate from .*microprofile-config.properties.*"))
                .anyMatch(line -> line.matches(".*job-profile.rate from .*microprofile-config-prod.properties.*"))
                .contains(
                        "sluice.rule.bigJob.rate from environment variable SLUICE_RULE_BIGJOB_RATE",
                        "sluice.rule.job-packaged.rate from packaged.properties:1");
    }
}
