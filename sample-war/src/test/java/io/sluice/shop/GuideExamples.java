package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.servers.Archive;
import io.sluice.servers.Deployment;
import io.sluice.servers.DeploymentException;
import io.sluice.servers.Server;
import io.sluice.shop.time.SimulatedLatency;
import java.io.IOException;
import java.net.http.HttpClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles the code of the README and of the getting-started page, and deploys it with their rules. */
abstract class GuideExamples {
    private static final DocPage README = new DocPage("README.md");
    private static final DocPage GUIDE = new DocPage("docs/getting-started.md");
    private static final String README_IMPORTS = """
            package hello;
            import io.sluice.cdi.Guarded;
            import jakarta.enterprise.context.ApplicationScoped;
            import jakarta.ws.rs.*;
            """;

    private final Server server;
    private final HttpClient http;

    @TempDir
    Path temporaryDirectory;

    GuideExamples(Server server, HttpClient http) {
        this.server = server;
        this.http = http;
    }

    @Test
    void readmeExample_rateExceeded_rejectsWithAccurateRetryAfter() throws IOException {
        Archive war = buildWar(
                        "readme",
                        List.of(README_IMPORTS + README.findCodeBlocks("java").getFirst()))
                .addClasses(ShopApplication.class)
                .addConfig(README.findCodeBlocks("properties").getFirst());
        try (Deployment deployment = server.deploy(war)) {
            ShopClient client = new ShopClient(http, deployment);
            ShopResponse rejection = client.sendBurst(12, "POST /orders").stream()
                    .filter(response -> !response.isSuccessful())
                    .findFirst()
                    .orElseThrow();

            assertThat(rejection.describeResult()).isEqualTo("429 rate orders");
            assertThat(rejection.getRetryAfter()).isBetween(Duration.ofSeconds(1), Duration.ofSeconds(10));
            SimulatedLatency.sleep(rejection.getRetryAfter());
            assertThat(client.sendRequest("POST /orders").describeResult()).isEqualTo("served");
        }
    }

    @Test
    void guideApplication_ratesExceeded_rejectsEndpointAndCallsFallback() throws IOException {
        List<String> rules = GUIDE.findCodeBlocks("properties");
        try (Deployment deployment =
                server.deploy(buildWar("hello", GUIDE.findCodeBlocks("java")).addConfig(rules.get(0) + rules.get(1)))) {
            ShopClient client = new ShopClient(http, deployment);

            assertThat(client.sendBurst(3, "GET /greetings/ada"))
                    .extracting(ShopResponse::getBody)
                    .containsOnly("Hello, ada");
            assertThat(client.sendRequest("GET /greetings/grace").getBody())
                    .isEqualTo(GUIDE.findCodeBlocks("json").getFirst().strip());
            assertThat(client.sendBurst(3, "GET /forecast"))
                    .extracting(ShopResponse::getBody)
                    .containsExactlyInAnyOrder("Sunny", "Sunny", "No forecast available");
        }
    }

    @Test
    void guideApplication_misspelledProperty_failsDeploymentAsDocumented() throws IOException {
        Archive war = buildWar("typo", GUIDE.findCodeBlocks("java"))
                .addConfig(String.join("", GUIDE.findCodeBlocks("properties")));

        assertThatThrownBy(() -> server.deploy(war))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContainingAll(
                        GUIDE.findCodeBlocks("text").getLast().strip().split("…", -1));
    }

    private Archive buildWar(String name, List<String> sources) throws IOException {
        Path classes = temporaryDirectory.resolve("classes");
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-d", classes.toString()));
        for (String source : sources) {
            String type = source.replaceFirst("(?s).*?public class (\\w+).*", "$1");
            arguments.add(Files.writeString(temporaryDirectory.resolve(type + ".java"), source)
                    .toString());
        }
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)))
                .isZero();

        Archive war = Archive.createWar(name).addSluice();
        try (Stream<Path> files = Files.list(classes.resolve("hello"))) {
            for (Path file : files.toList()) {
                war.addFile("WEB-INF/classes/hello/" + file.getFileName(), Files.readAllBytes(file));
            }
        }
        return war;
    }
}
