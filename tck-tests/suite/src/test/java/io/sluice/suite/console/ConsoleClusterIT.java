package io.sluice.suite.console;

import static io.sluice.suite.console.ShopClient.RULES;
import static io.sluice.suite.console.ShopClient.RULES_WITH_TOKEN;
import static io.sluice.suite.console.ShopClient.awaitAssertion;
import static io.sluice.suite.console.ShopClient.parseObject;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.RedisServer;
import io.sluice.servers.Server;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import jakarta.json.JsonObject;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Two applications share only Redis, so each acts as a cluster node. */
@OnEachPlatform(with = Capability.SERVER)
class ConsoleClusterIT {
    private static final String PASSWORD = "redis-test-password";

    private static Server server;
    private static RedisServer redis;
    private static ShopClient firstNode;
    private static ShopClient secondNode;

    @BeforeAll
    static void deployNodes(Host host) {
        server = host.getServer();
        redis = RedisServer.start("requirepass " + PASSWORD);
        firstNode = deployNode("one", RULES_WITH_TOKEN);
        secondNode = deployNode("two", RULES_WITH_TOKEN);
    }

    private static ShopClient deployNode(String name, String config) {
        String cluster = """
                sluice.cluster.uri=redis://:%s@%s
                sluice.cluster.name=shop
                sluice.cluster.timeout=10s
                """.formatted(PASSWORD, redis.getHostAndPort());
        return ShopClient.deploy(
                server, ShopClient.buildWar(name, config + cluster).addSluiceRedis());
    }

    @AfterEach
    void deleteEdits() {
        firstNode.deleteEdits();
        awaitAssertion(
                () -> assertThat(secondNode.getActiveProperty("orders", "rate")).isEqualTo("100000/s"));
    }

    @AfterAll
    static void undeployNodes() {
        try (var _ = redis;
                var _ = firstNode) {
            secondNode.close();
        }
    }

    @Test
    void edit_onOneNode_appliesAndExpiresOnAllIncludingLateNodeWithoutConsole() {
        firstNode.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"0/s\"}");
        awaitAssertion(() -> assertThat(secondNode.getStatus("orders")).isEqualTo(429));
        try (ShopClient lateNode = deployNode("late", RULES)) {
            assertThat(lateNode.getStatus("orders")).isEqualTo(429);
        }

        assertThat(parseObject(secondNode.sendToConsole("PATCH", "api/rules/orders?ttl=1s", "{\"rate\": \"9/s\"}"))
                        .getString("rate"))
                .isEqualTo("9/s");
        awaitAssertion(() -> assertThat(List.of(secondNode, firstNode))
                .allMatch(node -> node.getActiveProperty("orders", "rate").equals("0/s")));
    }

    @Test
    void edits_concurrentOnTwoNodes_areAllKept() {
        var statuses = IntStream.range(0, 8)
                .mapToObj(i -> CompletableFuture.supplyAsync(
                        () -> (i % 2 == 0 ? firstNode : secondNode)
                                .sendToConsole("PUT", "api/rules/room-" + i, "{\"rate\": \"1/s\"}")
                                .status(),
                        Thread::startVirtualThread))
                .toList();
        assertThat(statuses).map(CompletableFuture::join).containsOnly(200);
        awaitAssertion(() -> assertThat(List.of(firstNode, secondNode))
                .allMatch(node -> parseObject(node.getFromConsole("api/rules")).size() == 10));
    }

    @Test
    void clusterView_trafficOnBothNodes_showsEachNodeAndTotals() {
        try (var _ = new LoadGenerator(firstNode, "orders");
                var _ = new LoadGenerator(secondNode, "orders")) {
            awaitAssertion(() -> {
                JsonObject cluster = parseObject(secondNode.getFromConsole("api/cluster"));
                List<Double> admittedRates = cluster.getJsonArray("nodes").getValuesAs(JsonObject.class).stream()
                        .filter(node -> node.containsKey("load"))
                        .map(node -> getAdmittedRate(node.getJsonObject("load")))
                        .toList();
                assertThat(admittedRates).hasSize(2).allMatch(rate -> rate > 0);
                double sum = admittedRates.getFirst() + admittedRates.getLast();
                assertThat(getAdmittedRate(cluster.getJsonObject("load"))).isBetween(sum - 0.01, sum + 0.01);
                assertThat(cluster.getJsonObject("resources")).containsKey("GET /orders");
            });
        }
    }

    @Test
    void redisOutage_afterEdit_isReportedRejectsEditsAndKeepsEarlierOnes() {
        firstNode.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"0/s\"}");
        awaitAssertion(() -> assertThat(secondNode.getStatus("orders")).isEqualTo(429));
        redis.kill();
        try {
            awaitAssertion(() -> assertThat(List.of(firstNode, secondNode)).noneMatch(ConsoleClusterIT::isUp));
            var editResponse = firstNode.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"5/s\"}");
            assertThat(editResponse.status()).isEqualTo(503);
            assertThat(editResponse.body()
                            + firstNode.getFromConsole("api/status").body())
                    .doesNotContain(PASSWORD);
            assertThat(firstNode.getStatus("orders")).isEqualTo(429);
        } finally {
            redis.restart();
        }
        awaitAssertion(() -> assertThat(List.of(firstNode, secondNode)).allMatch(ConsoleClusterIT::isUp));

        assertThat(secondNode
                        .sendToConsole("PATCH", "api/rules/orders", "{\"concurrency\": 5}")
                        .status())
                .isEqualTo(200);
        awaitAssertion(() ->
                assertThat(firstNode.getActiveProperty("orders", "concurrency")).isEqualTo("5"));
        assertThat(firstNode.getActiveProperty("orders", "rate")).isEqualTo("0/s");
    }

    private static boolean isUp(ShopClient node) {
        return parseObject(node.getFromConsole("api/status"))
                .getJsonObject("cluster")
                .getBoolean("up");
    }

    private static double getAdmittedRate(JsonObject load) {
        return load.getJsonNumber("admitted").doubleValue();
    }
}
