package io.sluice.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.console.ConsoleClient.RecordedResponse;
import io.sluice.runtime.config.RuleManager;
import io.sluice.servers.RedisServer;
import jakarta.json.JsonArray;
import jakarta.json.JsonObject;
import jakarta.json.JsonString;
import jakarta.json.JsonValue;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Pins the HTTP API of release 0.1.0: paths, methods, parameters, JSON field names and enumerated values. The lists in
 * {@code released-api/} hold that release's responses. Removing or renaming an entry fails; adding one does not.
 */
class ReleasedHttpApiIT {
    private static final String TOKEN = "0123456789abcdef";
    private static final String CONFIG = """
            sluice.console.token=0123456789abcdef
            sluice.refresh=100ms
            sluice.rule.orders.rate=2/h
            sluice.rule.orders.concurrency=10
            sluice.rule.login.rate=1/h
            sluice.rule.login.per=ip
            sluice.rule.login.ban=10min
            sluice.rule.stock.breaker.error-count=2
            sluice.rule.stock.breaker.open-for=1h
            sluice.rule.payments.breaker.error-count=100
            sluice.rule.trial.rate=1/h
            sluice.rule.trial.mode=shadow
            sluice.rule.export.concurrency=0
            sluice.rule.admin.deny=ip is 192.0.2.7
            sluice.rule.maintenance.refuse=100%
            sluice.rule.unused.rate=1/s
            sluice.rule.unused.mode=disabled
            sluice.rule.legacy.rate=1/s
            """;
    private static final List<String> RESOURCES =
            List.of("orders", "login", "stock", "payments", "trial", "export", "admin", "maintenance");

    private final Set<String> observedFields = new TreeSet<>();
    private Path configFile;
    private Path editFile;
    private RuleManager ruleManager;
    private ConsoleClient client;

    @BeforeEach
    void resolveFiles(@TempDir Path directory) {
        configFile = directory.resolve("rules.properties");
        editFile = directory.resolve("edits.properties");
    }

    @AfterEach
    void stopConsole() {
        client.console().close();
        ruleManager.close();
    }

    @Test
    void responses_singleNode_containReleasedFields() throws Exception {
        Files.writeString(editFile, """
                sluice.rule.gone.rate=1/s
                edit.legacy.1.by=ada
                edit.legacy.1.whole=true
                """);
        startConsole(Map.of("sluice.console.store", editFile.toString()));
        waitUntil(() -> {
            generateTraffic();
            return getObject("/api/resource?name=payments").containsKey("advice");
        });

        sendRequest("PATCH", "/api/rules/orders?ttl=30min", "{\"concurrency\": \"20\"}", 200);
        sendRequest("PUT", "/api/rules/search", "{\"rate\": \"5/s\"}", 200);
        sendRequest("PUT", "/api/rules/search", "{\"rate\": \"fast\"}", 400);
        ruleManager.getSluice().override("payments", Map.of("concurrency", "7"));
        for (String target : List.of(
                "/api/rules",
                "/api/rules/orders",
                "/api/rule-states",
                "/api/key-table",
                "/api/resources?trend=true",
                "/api/resource?name=stock",
                "/api/refusals",
                "/api/keys?rule=login")) {
            sendRequest("GET", target, "", 200);
        }
        sendRequest("POST", "/api/pardons", "{\"rule\": \"login\", \"key\": \"192.0.2.7\"}", 200);
        sendRequest("DELETE", "/api/rules/orders", "", 200);
        sendRequest("GET", "/api/cluster", "", 404);
        client = new ConsoleClient(client.console(), Map.of());
        sendRequest("GET", "/api/status", "", 401);
        client = new ConsoleClient(client.console(), Map.of("Sluice-Token", TOKEN));
        Files.writeString(configFile, "sluice.rule.orders.burst=many");
        Files.writeString(editFile, "edit.format=2");
        waitUntil(() -> getObject("/api/status").containsKey("storeProblem")
                && !getObject("/api/status").getJsonArray("faults").isEmpty());

        assertThat(observedFields).containsAll(readReleasedFields("single-node.txt"));
    }

    @Test
    void responses_cluster_containReleasedFields() throws Exception {
        try (RedisServer redis = RedisServer.start()) {
            startConsole(Map.of(
                    "sluice.cluster.uri",
                    redis.getUri(),
                    "sluice.cluster.name",
                    "shop",
                    "sluice.cluster.timeout",
                    "5s"));
            waitUntil(() -> {
                generateTraffic();
                return getObject("/api/cluster").getJsonObject("resources").containsKey("payments");
            });
            // Nodes of different versions read each other's published metrics and stored edits.
            var cluster = ruleManager.getSluice().monitor().getCluster();
            String publishedMetrics = cluster.readNodes().getFirst().metrics();
            assertThat(publishedMetrics).startsWith("{\"format\":1,");
            recordFields("published $", new RecordedResponse(200, publishedMetrics).parseJson());
            sendRequest("PATCH", "/api/rules/orders", "{\"concurrency\": \"20\"}", 200);
            assertThat(cluster.readEdits().byRule().get("orders.1").text())
                    .contains("edit.format=1", "edit.orders.1.keys=concurrency", "sluice.rule.orders.concurrency=20");

            redis.kill();
            waitUntil(() -> getObject("/api/status").getJsonObject("cluster").containsKey("problem"));
            sendRequest("GET", "/api/cluster", "", 503);
        }
        assertThat(observedFields).containsAll(readReleasedFields("cluster.txt"));
    }

    @Test
    void requests_releasedParameters_takeEffect() throws Exception {
        startConsole(Map.of("sluice.console.store", editFile.toString()));
        generateTraffic();

        assertThat(getColumn("/api/resources?match=ORD", "name")).containsExactly("orders");
        assertThat(getColumn("/api/resources?order=name&limit=2", "name")).containsExactly("admin", "export");
        sendRequest("GET", "/api/resources?order=busiest", "", 200);
        sendRequest("GET", "/api/resources?order=refused", "", 200);
        assertThat(getColumn("/api/rule-states?resource=stock", "id")).containsExactly("stock");
        assertThat(getColumn("/api/rule-states?match=log", "id")).containsExactly("login");
        assertThat(getColumn("/api/rule-states?limit=3", "id")).hasSize(3);
        assertThat(getColumn("/api/refusals?resource=export&limit=1", "rule")).containsExactly("export");

        String handle = getColumn("/api/refusals?resource=login", "handle").getFirst();
        sendRequest("POST", "/api/pardons", "{\"rule\": \"login\", \"handle\": \"" + handle + "\"}", 200);
        sendRequest("PATCH", "/api/rules/orders?dry-run=true", "{\"rate\": \"9/s\"}", 200);
        assertThat(getObject("/api/rules/orders").getString("rate")).isEqualTo("2/h");

        String data = URLEncoder.encode("[{\"resource\": \"search\", \"count\": 5}]", UTF_8);
        assertThat(sendRequest("POST", "/setRules", "type=flow&data=" + data, 200)
                        .body())
                .isEqualTo("success");
        assertThat(sendRequest("GET", "/getRules?type=flow", "", 200).body()).contains("\"search\"");
        for (String type : List.of("degrade", "authority", "system")) {
            sendRequest("GET", "/getRules?type=" + type, "", 200);
        }
        assertThat(sendRequest("GET", "/metrics", "", 200).body()).contains("# TYPE sluice_");
        assertThat(sendRequest("GET", "/", "", 200).body()).containsIgnoringCase("<!doctype html>");
        sendRequest("GET", "/sign-in", "", 302);
        sendRequest("GET", "", "", 302);
    }

    private void startConsole(Map<String, String> additionalConfig) throws IOException {
        Files.writeString(configFile, "");
        Map<String, String> config = new HashMap<>(additionalConfig);
        config.put("sluice.files", configFile.toString());
        CONFIG.lines().map(line -> line.split("=", 2)).forEach(pair -> config.put(pair[0], pair[1]));
        ruleManager = RuleManagerFixture.startRuleManager(config);
        client = new ConsoleClient(new Console(ruleManager), Map.of("Authorization", "Bearer " + TOKEN));
    }

    /** Calls each resource three times; calls to {@code stock} fail. */
    private void generateTraffic() {
        for (String resource : RESOURCES) {
            for (int i = 0; i < 3; i++) {
                if (ruleManager.getSluice().guard(resource).tryEnter(Call.of("ip", "192.0.2.7"))
                        instanceof Permit permit) {
                    if (resource.equals("stock")) {
                        permit.failure(new IllegalStateException());
                    } else {
                        permit.success();
                    }
                }
            }
        }
    }

    private JsonObject getObject(String target) {
        return sendRequest("GET", target, "", 200).parseJson().asJsonObject();
    }

    private List<String> getColumn(String target, String field) {
        return sendRequest("GET", target, "", 200).parseJson().asJsonArray().stream()
                .map(row -> row.asJsonObject().getString(field))
                .toList();
    }

    private RecordedResponse sendRequest(String method, String target, String body, int expectedStatus) {
        RecordedResponse response = client.sendRequest(method, target, body);
        assertThat(response.status())
                .as("%s %s: %s", method, target, response.body())
                .isEqualTo(expectedStatus);
        if (response.body().startsWith("{") || response.body().startsWith("[")) {
            recordFields(method + " " + target.split("\\?", 2)[0] + " " + expectedStatus + " $", response.parseJson());
        }
        return response;
    }

    /** Records the JSON path of every field, and {@code path=value} for every string. */
    private void recordFields(String path, JsonValue value) {
        observedFields.add(path);
        switch (value) {
            case JsonObject object -> object.forEach((name, field) -> recordFields(path + "." + name, field));
            case JsonArray array -> array.forEach(element -> recordFields(path + "[]", element));
            case JsonString string -> observedFields.add(path + "=" + string.getString());
            default -> {}
        }
    }

    /** Reads a list in which an unindented line names a response, and the indented lines after it are its fields. */
    private List<String> readReleasedFields(String fileName) throws IOException {
        List<String> fields = new ArrayList<>();
        String response = "";
        for (String line : Files.readAllLines(Path.of("src/test/resources/released-api", fileName))) {
            if (line.startsWith(" ")) {
                fields.add(response + " " + line.strip());
            } else {
                response = line;
            }
        }
        assertThat(fields).isNotEmpty();
        return fields;
    }

    private static void waitUntil(BooleanSupplier condition) throws InterruptedException {
        long deadlineNanos = System.nanoTime() + Duration.ofMinutes(1).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(deadlineNanos - System.nanoTime())
                    .as("time left to wait")
                    .isPositive();
            Thread.sleep(100);
        }
    }
}
