package io.sluice.suite.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.servers.Archive;
import io.sluice.servers.Server;
import io.sluice.suite.console.app.ShopResource;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.TestResponse;
import jakarta.json.Json;
import jakarta.json.JsonObject;
import jakarta.json.JsonStructure;
import java.io.StringReader;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import org.awaitility.core.ThrowingRunnable;

/** An HTTP client for a deployed {@link ShopResource} and its console. */
record ShopClient(DeployedApp app) implements AutoCloseable {
    static final String TOKEN = "0123456789+abcdef/=";

    static final String RULES = """
            sluice.refresh=200ms
            sluice.resources=room-*
            sluice.rule.orders.resource=GET /orders
            sluice.rule.orders.rate=100000/s
            sluice.rule.login.resource=GET /login
            sluice.rule.login.rate=1/h
            sluice.rule.login.per=header:X-Api-Key
            sluice.rule.login.ban=2h
            """;

    static final String RULES_WITH_TOKEN = RULES + "sluice.console.token=" + TOKEN + "\n";

    static ShopClient deploy(Server server, Archive war) {
        return new ShopClient(DeployedApp.of(server.deploy(war)));
    }

    static Archive buildWar(String name, String config) {
        return addConsole(Archive.createWar(name).addClasses(ShopResource.class))
                .addConfig(config);
    }

    static Archive addConsole(Archive war) {
        return war.addSluice().addSluiceConsole();
    }

    static String formatEditFileProperty(Path directory) {
        return "sluice.console.store=" + directory.resolve("edits.properties") + "\n";
    }

    static String urlEncode(String text) {
        return URLEncoder.encode(text, UTF_8);
    }

    static void awaitAssertion(ThrowingRunnable assertion) {
        DeployedApp.awaitCondition().untilAsserted(assertion);
    }

    static JsonObject parseObject(TestResponse response) {
        return parseJson(response).asJsonObject();
    }

    static List<JsonObject> parseList(TestResponse response) {
        return parseJson(response).asJsonArray().getValuesAs(JsonObject.class);
    }

    /** Sends a GET request without the console token, and returns its status. */
    int getStatus(String path, String... headers) {
        return send("GET", path, null, headers).status();
    }

    TestResponse getFromConsole(String path) {
        return sendToConsole("GET", path, null);
    }

    TestResponse sendToConsole(String method, String path, String body) {
        return send(method, "sluice/" + path, body, "Authorization", "Bearer " + TOKEN);
    }

    TestResponse send(String method, String path, String body, String... headers) {
        return app.send(method, "/" + path, body, headers);
    }

    /** Returns one property of an active rule, or an empty string if it is not set. */
    String getActiveProperty(String rule, String property) {
        JsonObject properties = parseObject(getFromConsole("api/rules")).getJsonObject(rule);
        return properties == null ? "" : properties.getString(property, "");
    }

    void deleteEdits() {
        parseObject(getFromConsole("api/rules"))
                .keySet()
                .forEach(rule -> sendToConsole("DELETE", "api/rules/" + rule, null));
        sendToConsole("DELETE", "api/rules/orders", null);
    }

    private static JsonStructure parseJson(TestResponse response) {
        try (var reader = Json.createReader(new StringReader(response.body()))) {
            return reader.read();
        }
    }

    @Override
    public void close() {
        app.close();
    }
}
