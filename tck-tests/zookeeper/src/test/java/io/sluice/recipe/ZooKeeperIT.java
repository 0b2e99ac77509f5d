package io.sluice.recipe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Ports;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.io.IOException;
import java.io.StringReader;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.curator.framework.CuratorFramework;
import org.apache.curator.framework.CuratorFrameworkFactory;
import org.apache.curator.retry.RetryNTimes;
import org.apache.curator.test.InstanceSpec;
import org.apache.curator.test.TestingServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Follows the recipe in docs/operating.md. */
class ZooKeeperIT {
    @TempDir
    Path dataDirectory;

    @Test
    void warSources_comparedWithManual_match() throws IOException {
        assertThat(Files.readString(Path.of("pom.xml"))).containsIgnoringWhitespaces(readCodeBlock("xml"));
        assertThat(Files.readString(Path.of("src/main/java/io/sluice/recipe/ZooKeeperRules.java")))
                .contains(readCodeBlock("java"));
    }

    @ParameterizedTest
    @EnumSource(names = {"PAYARA", "WILDFLY"})
    void rules_inZooKeeper_reloadOnChangeAndSurviveOutage(ServerKind kind) throws Exception {
        Map<String, Object> loopbackConfig = Map.of("clientPortAddress", "127.0.0.1");
        var spec = new InstanceSpec(
                dataDirectory.toFile(), Ports.findFreePort(), -1, -1, false, -1, -1, -1, loopbackConfig, "127.0.0.1");
        try (var zooKeeper = new TestingServer(spec, true);
                var curator =
                        CuratorFrameworkFactory.newClient(zooKeeper.getConnectString(), new RetryNTimes(9, 500))) {
            curator.start();
            List<String> commands = readCodeBlock("text").lines().toList();
            for (String command : commands.subList(0, 2)) {
                runCommand(curator, command);
            }
            try (Server server = startServer(kind, zooKeeper.getConnectString())) {
                URI orders = server.deploy(Path.of("target/recipe.war")).resolveUri("api/orders");
                assertThat(countAdmitted(orders)).isEqualTo(10);

                runCommand(curator, commands.get(2));
                server.awaitLog("sluice.rule.orders.rate=25/h");
                assertThat(countAdmitted(orders)).isEqualTo(15);

                zooKeeper.stop();
                server.awaitLog("does not respond");
                // The config source now exhausts its retries and reports no properties.
                server.awaitLog("Failed to retrieve property names");
                zooKeeper.restart();
                runCommand(curator, "set /shop/sluice.rule.orders.rate 30/h");
                server.awaitLog("sluice.rule.orders.rate=30/h");
                assertThat(countAdmitted(orders)).isEqualTo(5);
                assertThat(server.readLog()).doesNotContain("sluice.rule.orders.rate=1/h");

                curator.delete().forPath("/shop/sluice.rule.orders.rate");
                server.awaitLog("sluice.rule.orders.rate=1/h");
            }
        }
    }

    private static Server startServer(ServerKind kind, String address) throws IOException {
        Properties properties = new Properties();
        properties.load(new StringReader(readCodeBlock("properties").replace("zookeeper.example.com:2181", address)));
        assertThat(properties).containsValue(address);
        // The config source fails after four connection timeouts, and the default is 15 s each.
        Server.Builder builder = Server.builder(kind).withSystemProperty("curator-default-connection-timeout", "1000");
        properties.forEach((name, value) -> builder.withSystemProperty((String) name, (String) value));
        return builder.start();
    }

    private static void runCommand(CuratorFramework curator, String command) throws Exception {
        String[] tokens = command.split(" ", -1);
        byte[] value = tokens.length > 2 ? tokens[2].getBytes(UTF_8) : new byte[0];
        switch (tokens[0]) {
            case "create" -> curator.create().forPath(tokens[1], value);
            case "set" -> curator.setData().forPath(tokens[1], value);
            default -> throw new IllegalArgumentException(command);
        }
    }

    private static int countAdmitted(URI endpoint) throws Exception {
        try (var client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
            int admittedCount = 0;
            for (int i = 0; i < 40; i++) {
                int status = client.send(HttpRequest.newBuilder(endpoint).build(), BodyHandlers.discarding())
                        .statusCode();
                assertThat(status).isIn(200, 429);
                admittedCount += status == 200 ? 1 : 0;
            }
            return admittedCount;
        }
    }

    /** Returns the recipe's first fenced code block in {@code language}. */
    private static String readCodeBlock(String language) throws IOException {
        String page = Files.readString(Path.of("../../docs/operating.md"));
        String fence = "```" + language + "\n";
        int startIndex = page.indexOf(fence, page.indexOf("### Rules in ZooKeeper")) + fence.length();
        return page.substring(startIndex, page.indexOf("```", startIndex));
    }
}
