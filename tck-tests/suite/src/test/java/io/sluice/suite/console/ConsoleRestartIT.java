package io.sluice.suite.console;

import static io.sluice.suite.console.ShopClient.RULES_WITH_TOKEN;
import static io.sluice.suite.console.ShopClient.formatEditFileProperty;
import static io.sluice.suite.console.ShopClient.parseObject;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.TestResponse;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills and restarts the server, so it uses a dedicated one. */
@OnEachPlatform(with = Capability.SERVER)
class ConsoleRestartIT {
    private static Server server;

    @BeforeAll
    static void startServer() {

        server = Server.builder(ServerKind.valueOf(Platform.current().name())).start();
    }

    @AfterAll
    static void stopServer() {
        server.close();
    }

    @Test
    void edits_serverKilled_persistAndInvalidOnesAreQuarantined(@TempDir Path directory) {
        String config = RULES_WITH_TOKEN + formatEditFileProperty(directory);
        try (var beforeRestart = ShopClient.deploy(server, ShopClient.buildWar("shop", config))) {
            beforeRestart.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"0/s\"}");
            TestResponse lastEdit = beforeRestart.sendToConsole(
                    "PUT", "api/rules/room", "{\"resource\": \"room-1\", \"rate\": \"1/s\"}");
            server.kill();
            assertThat(lastEdit.status()).isEqualTo(200);
        }
        server.restart();
        try (var afterRestart =
                ShopClient.deploy(server, ShopClient.buildWar("shop", config.replace("room-*", "hall-*")))) {
            assertThat(afterRestart.getStatus("orders")).isEqualTo(429);
            assertThat(parseObject(afterRestart.getFromConsole("api/rules"))).containsOnlyKeys("login", "orders");
            assertThat(parseObject(afterRestart.getFromConsole("api/status"))
                            .getJsonArray("setAside")
                            .toString())
                    .contains("\"id\":\"room\"", "sluice.rule.room.resource");
        }
    }
}
