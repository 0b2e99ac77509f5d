package io.sluice.suite.operations;

import static io.sluice.suite.harness.Capability.SERVER;
import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rules are reloaded from config sources and files, although the servers cache configuration values. */
@OnEachPlatform
class ReloadIT {
    private static final String FILE_RULE = "sluice.rule.job-file.concurrency=116\n";

    @TempDir
    static Path volume;

    private static DeployedApp app;
    private static ReloadAppClient client;

    @BeforeAll
    static void deploy(Host host) throws IOException {
        updateVolume(FILE_RULE);
        Path file = Files.createSymbolicLink(volume.resolve("rules.properties"), Path.of("..data/rules.properties"));
        app = host.deploy(ReloadAppClient.createApp("reload").withConfig("""
                sluice.refresh=200ms
                sluice.resources=job-*
                sluice.files=%s
                sluice.rule.job-expression.rate=${hourly:90}/h
                """.formatted(file)));
        client = new ReloadAppClient(app);
    }

    @AfterAll
    static void undeploy() {
        app.close();
    }

    @AfterEach
    void resetRules() throws IOException {
        client.post("source", "");
        updateVolume(FILE_RULE);
        awaitCondition()
                .untilAsserted(() -> assertThat(client.getLines("rules"))
                        .filteredOn(line -> !line.matches("sluice.(refresh|resources|files)=.*"))
                        .containsOnly(FILE_RULE.strip(), "sluice.rule.job-expression.rate=90/h"));
    }

    /**
     * Updates the volume as the kubelet updates a ConfigMap: it writes a new directory, then atomically replaces the
     * symbolic link to it.
     */
    private static void updateVolume(String rules) throws IOException {
        Path versionDirectory = Files.createTempDirectory(volume, "..version");
        Files.writeString(versionDirectory.resolve("rules.properties"), rules);
        Path link = Files.createSymbolicLink(volume.resolve("..data_tmp"), versionDirectory.getFileName());
        Files.move(link, volume.resolve("..data"), ATOMIC_MOVE);
    }

    @Test
    void expression_referencedPropertyChanges_isReevaluated() {
        client.post("source", "hourly=95");

        client.awaitLine("rules", "sluice.rule.job-expression.rate=95/h");
    }

    @Test
    void rate_raisedInConfigSourceUnderLoad_failsNoRequestAndKeepsUsage() throws Exception {
        assertRateIncreaseUnderLoad("orders", rules -> client.post("source", rules));
    }

    @Test
    void rate_raisedInConfigMapUnderLoad_failsNoRequestAndKeepsUsage() throws Exception {
        assertRateIncreaseUnderLoad("reports", ReloadIT::updateVolume);
    }

    private void assertRateIncreaseUnderLoad(String endpoint, ThrowingConsumer<String> applyRules) throws Exception {
        String rule = "sluice.rule.%1$s.resource=GET /%1$s\nsluice.rule.%1$s.rate=".formatted(endpoint);
        applyRules.accept(rule + "0/h\n");
        client.awaitLine("rules", "sluice.rule." + endpoint + ".rate=0/h");
        Map<Integer, Integer> statuses = new ConcurrentHashMap<>();
        AtomicBoolean done = new AtomicBoolean();
        Callable<Void> sendRequests = () -> {
            while (!done.get()) {
                statuses.merge(app.get(endpoint).status(), 1, Integer::sum);
            }
            return null;
        };

        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            var futures = List.of(
                    executor.submit(sendRequests), executor.submit(sendRequests), executor.submit(sendRequests));
            try {
                for (int limit : new int[] {30, 60, 90}) {
                    applyRules.accept(rule + limit + "/h\n");
                    awaitCondition()
                            .untilAsserted(() ->
                                    assertThat(statuses.getOrDefault(200, 0)).isGreaterThanOrEqualTo(limit));
                }
                assertThat(app.get(endpoint).status()).isEqualTo(429);
            } finally {
                done.set(true);
            }
            for (var future : futures) {
                future.get();
            }
        }

        assertThat(statuses).containsOnlyKeys(200, 429).containsEntry(200, 90);
    }

    @Test
    void reload_invalidTruncatedEmptyOrMissingFile_keepsLastValidRules(Host host) throws Exception {
        Path file = volume.resolve("rules.properties").toRealPath();

        Files.writeString(file, FILE_RULE.substring(0, FILE_RULE.length() - 2));
        assertReloadRejected(host, "is truncated in the middle of a line");
        Files.writeString(file, "");
        assertReloadRejected(host, "has become empty");
        Files.delete(file);
        assertReloadRejected(host, "no such file");
        Files.writeString(file, "sluice.rule.job-file.concurency=5\n");
        assertReloadRejected(host, "did you mean sluice.rule.job-file.concurrency?");
        Files.writeString(file, "sluice.rule.unmatched.concurrency=5\n");
        assertReloadRejected(host, "sluice.rule.unmatched.");

        Files.writeString(file, "sluice.rule.job-file.concurrency=5\n");
        client.awaitLine("rules", "sluice.rule.job-file.concurrency=5");
        assertThat(host.getLog()).containsOnlyOnce("did you mean sluice.rule.job-file.concurrency?");
    }

    private void assertReloadRejected(Host host, String expectedError) {
        awaitCondition()
                .untilAsserted(
                        () -> assertThat(client.getLines("errors")).anyMatch(error -> error.contains(expectedError)));
        awaitCondition().until(() -> host.getLog().contains(expectedError));
        assertThat(client.getLines("rules")).contains(FILE_RULE.strip());
        assertThat(client.getLines("metrics")).contains("sluice_config_faults 1");
    }

    @Test
    void enabledProperty_toggledAtRunTime_takesEffect() {
        String zeroRateRule = "sluice.rule.zero.resource=GET /orders\nsluice.rule.zero.rate=0/s\n";
        client.post("source", zeroRateRule);
        awaitCondition()
                .untilAsserted(() -> assertThat(app.get("orders").status()).isEqualTo(429));

        client.post("source", zeroRateRule + "sluice.enabled=false");
        awaitCondition()
                .untilAsserted(() -> assertThat(app.get("orders").status()).isEqualTo(200));

        client.post("source", zeroRateRule);
        awaitCondition()
                .untilAsserted(() -> assertThat(app.get("orders").status()).isEqualTo(429));
    }

    @Test
    @OnEachPlatform(with = SERVER)
    void undeploy_runningApplication_stopsItsThreads(Host host) {
        List<String> threadsBefore = client.getLines("threads");
        try (DeployedApp _ = host.deploy(ReloadAppClient.createApp("temporary"))) {
            awaitCondition().until(() -> client.getLines("threads").size() > threadsBefore.size());
        }

        awaitCondition()
                .untilAsserted(() ->
                        assertThat(client.getLines("threads")).containsExactlyInAnyOrderElementsOf(threadsBefore));
    }

    @Test
    void operatingDoc_observerExample_matchesDeployedClass() throws IOException {
        String source = Files.readString(Path.of("src/test/java/io/sluice/suite/operations/Alerts.java"));

        assertThat(Files.readString(Path.of("../../docs/operating.md")))
                .contains(source.substring(source.indexOf("@ApplicationScoped"), source.indexOf("\n    public List")));
    }

    @Test
    void observer_reloadAndBreakerChange_receivesBothEvents() {
        client.post("source", "sluice.rule.failing.resource=GET /broken\nsluice.rule.failing.breaker.error-count=1");
        client.awaitLine("rules", "sluice.rule.failing.breaker.error-count=1");

        assertThat(app.get("broken").status()).isEqualTo(500);

        awaitCondition()
                .untilAsserted(() -> assertThat(client.getLines("alerts")).endsWith("reloaded", "failing is OPEN"));
    }
}
