package io.sluice.shop;

import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests the recipes, the home page and the guides on one instance of each server that {@code -Dservers} lists. */
@ParameterizedClass(allowZeroInvocations = true)
@MethodSource("listServers")
class ShopIT {
    static final String TOKEN = RunShop.generateToken();

    private static Server server;
    private static ShopClient shop;

    @TempDir
    static Path editsDirectory;

    @Parameter
    ServerKind kind;

    static Stream<ServerKind> listServers() {
        String selection = System.getProperty("servers", "payara,wildfly");
        if (selection.equals("all")) {
            return Stream.of(ServerKind.values());
        }
        // The shop needs a servlet container, which the suite's Weld platform does not have.
        return Stream.of(selection.split(",", -1))
                .map(name -> name.strip().toUpperCase(Locale.ROOT).replace('-', '_'))
                .filter(name -> !name.equals("WELD"))
                .map(ServerKind::valueOf);
    }

    @BeforeParameterizedClassInvocation
    static void startServer(ServerKind kind) {
        server = RunShop.configureServer(kind, TOKEN, editsDirectory.resolve(kind + ".properties"))
                .start();
        HttpClient http =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        shop = new ShopClient(http, server.deploy(Path.of("target/shop.war")));
    }

    @AfterParameterizedClassInvocation
    static void stopServer() {
        server.close();
    }

    @Nested
    class Limits extends LimitRecipes {
        Limits() {
            super(shop);
        }
    }

    @Nested
    class Failures extends FailureRecipes {
        Failures() {
            super(shop);
        }
    }

    @Nested
    class Fairness extends FairnessRecipes {
        Fairness() {
            super(shop);
        }
    }

    @Nested
    class Page extends HomePage {
        Page() {
            super(shop);
        }
    }

    @Nested
    class Guides extends GuideExamples {
        Guides() {
            super(server, shop.http());
        }
    }
}
