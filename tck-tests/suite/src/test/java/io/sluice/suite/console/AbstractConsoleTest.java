package io.sluice.suite.console;

import io.sluice.servers.Server;
import io.sluice.suite.harness.Host;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/**
 * Deploys a shop with a console token and an edit repository for a test class, and deletes the edits after each test.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class AbstractConsoleTest {
    Server server;
    ShopClient shop;

    @BeforeAll
    void deploy(Host host, @TempDir Path directory) {
        server = host.getServer();
        shop = ShopClient.deploy(
                server,
                ShopClient.buildWar(
                        "console", ShopClient.RULES_WITH_TOKEN + ShopClient.formatEditFileProperty(directory)));
    }

    @AfterEach
    void deleteEdits() {
        shop.deleteEdits();
    }

    @AfterAll
    void undeploy() {
        shop.close();
    }
}
