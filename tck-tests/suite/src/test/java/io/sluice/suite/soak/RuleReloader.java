package io.sluice.suite.soak;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.TestResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;

/** Changes the rules under load, in a file and through the console, and verifies that the changes take effect. */
final class RuleReloader {
    private static final String TOKEN = "the-soaks-own-token";
    private static final List<String> ALGORITHMS =
            List.of("sliding-window", "token-bucket", "leaky-bucket", "fixed-window");

    private final Path file;
    private int roundCount;

    RuleReloader(Path file) throws IOException {
        this.file = file;
        writeRules("5/s");
    }

    String getConfig() {
        return """
                sluice.refresh=1s
                sluice.files=%s
                sluice.console.token=%s
                """.formatted(file.toString().replace('\\', '/'), TOKEN);
    }

    /**
     * Each round causes two reloads: one of the file and one console edit. Every fifth round first writes an invalid
     * file.
     */
    int getRoundCount() {
        return roundCount;
    }

    void runRound(DeployedApp app) throws IOException {
        if (++roundCount % 5 == 0) {
            writeRules("fast");
            awaitConsoleText(app, "metrics", "sluice_config_faults 1");
        }
        String rate = (3 + roundCount % 7) + "/s";
        writeRules(rate);
        awaitConsoleText(app, "api/rules/reloaded", rate);
        sendToConsole(app, "PATCH", "api/rules/each?ttl=2s", "{\"concurrency\": " + (33 + roundCount % 8) + "}");
        List.of("api/resources", "api/refusals", "metrics").forEach(path -> sendToConsole(app, "GET", path, null));
    }

    private void writeRules(String rate) throws IOException {
        // The temporary rule exists for one round, and leaks its state if a reload does not discard it.
        Path temporaryFile = Files.writeString(
                Path.of(file + ".next"), """
                sluice.rule.reloaded.resource=GET /soak/reloaded
                sluice.rule.reloaded.rate=%1$s
                sluice.rule.reloaded.algorithm=%2$s
                sluice.rule.temporary-%3$d.resource=/soak/**
                sluice.rule.temporary-%3$d.per=query:n
                sluice.rule.temporary-%3$d.max-keys=50
                sluice.rule.temporary-%3$d.concurrency=1000
                """.formatted(rate, ALGORITHMS.get(roundCount % 4), roundCount));
        Files.move(temporaryFile, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private static void awaitConsoleText(DeployedApp app, String path, String expectedText) {
        awaitCondition()
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(
                        () -> assertThat(sendToConsole(app, "GET", path, null)).contains(expectedText));
    }

    private static String sendToConsole(DeployedApp app, String method, String path, String body) {
        TestResponse response = app.send(method, "/sluice/" + path, body, "Authorization", "Bearer " + TOKEN);
        assertThat(response.status()).as(response.body()).isEqualTo(200);
        return response.body();
    }
}
