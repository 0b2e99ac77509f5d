package io.sluice.suite.console;

import static io.sluice.suite.console.ShopClient.RULES;
import static io.sluice.suite.console.ShopClient.TOKEN;
import static io.sluice.suite.console.ShopClient.awaitAssertion;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sluice.servers.Archive;
import io.sluice.suite.console.app.CatchAllFilter;
import io.sluice.suite.console.app.TestAuthenticationMechanism;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.TestResponse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Authentication and authorization of the console. */
@OnEachPlatform(with = Capability.SERVER)
class ConsoleAccessIT extends AbstractConsoleTest {
    private static final String BEARER = "Bearer " + TOKEN;
    private static final List<String> PATHS =
            List.of("", "api/rules", "api/resources", "api/refusals", "metrics", "getRules?type=flow");

    @Test
    void console_withoutTokenOrEditRepository_isDisabledOrReadOnly(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("live.properties"), "sluice.console.token=\n");
        try (var app = ShopClient.deploy(server, ShopClient.buildWar("disabled", RULES + "sluice.files=" + file))) {
            assertThat(PATHS).allMatch(path -> app.getFromConsole(path).status() == 404);
            assertThat(app.getFromConsole("main.js").status()).isEqualTo(404);

            Files.writeString(file, "sluice.console.token=" + TOKEN + "\n");
            awaitAssertion(() ->
                    assertThat(PATHS).allMatch(path -> app.getFromConsole(path).status() == 200));
            TestResponse edit = app.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"1/s\"}");
            assertThat(edit.status()).isEqualTo(409);
            assertThat(edit.body()).contains("sluice.console.store");
            assertThat(app.getActiveProperty("orders", "rate")).isEqualTo("100000/s");
        }
    }

    @Test
    @OnEachPlatform(with = Capability.SECURITY)
    void console_configuredRole_grantsAccessAndLogsUserName(@TempDir Path directory) {
        String config = RULES + ShopClient.formatEditFileProperty(directory) + "sluice.console.role=operator";
        Archive war = ShopClient.buildWar("role", config).addClasses(TestAuthenticationMechanism.class);
        if (Platform.current() == Platform.LIBERTY) {
            // Liberty assigns no user to a role that is declared through ServletContext.declareRoles.
            war.addTextFile("WEB-INF/web.xml", """
                    <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
                      <security-role><role-name>operator</role-name></security-role>
                    </web-app>
                    """);
        }
        try (var app = ShopClient.deploy(server, war)) {
            assertThat(app.getStatus("sluice/api/rules")).isEqualTo(401);
            assertThat(app.getStatus("sluice/api/rules", "Authorization", "Bearer "))
                    .isEqualTo(401);
            assertThat(app.getStatus("sluice/api/rules", "Authorization", "Test bob customer"))
                    .isEqualTo(401);
            assertThat(app.send("GET", "sluice/sign-in", null).getHeader("WWW-Authenticate"))
                    .isEqualTo("Test");
            assertThat(app.getStatus("sluice/sign-in", "Authorization", "Test ada operator"))
                    .isEqualTo(302);

            TestResponse edit = app.send(
                    "PATCH", "sluice/api/rules/orders", "{\"rate\": \"8/s\"}", "Authorization", "Test ada operator");
            assertThat(edit.status()).isEqualTo(200);
            server.awaitLog("Rule 'orders' changed by ada at 127.0.0.1");
        }
    }

    @Test
    void request_withoutToken_returns401ExceptForStaticFiles() {
        for (String path : PATHS) {
            assertThat(shop.getStatus("sluice/" + path)).as(path).isEqualTo(401);
            assertThat(shop.getStatus("sluice/" + path, "Authorization", BEARER + "x"))
                    .isEqualTo(401);
            assertThat(shop.getStatus("sluice/" + path, "Authorization", "bearer " + TOKEN))
                    .isEqualTo(200);
        }
        assertThat(shop.getStatus("sluice/api/rules?token=" + ShopClient.urlEncode(TOKEN)))
                .isEqualTo(401);
        assertThat(shop.send("DELETE", "sluice/api/rules/orders", null).status())
                .isEqualTo(401);
        assertThat(shop.getStatus("sluice/main.js")).isEqualTo(200);
        assertThat(shop.send("GET", "sluice", null).getHeader("Location")).endsWith("sluice/");
    }

    @Test
    void token_afterEdit_appearsInNoResponseOrLog() {
        shop.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"9/s\"}");
        for (String path : List.of("", "api/rules", "api/rule-states", "api/status", "metrics")) {
            assertThat(shop.getFromConsole(path).body()).isNotEmpty().doesNotContain(TOKEN);
        }
        server.awaitLog("Rule 'orders' changed by the token's holder at 127.0.0.1: {rate=9/s}");
        assertThat(server.readLog()).doesNotContain(TOKEN);
    }

    @Test
    void auditLog_edit_usesDocumentedLoggerName() {
        assumeFalse(Platform.current() == Platform.LIBERTY, "Liberty's console log omits logger names");

        shop.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"77/s\"}");

        server.awaitLog("{rate=77/s}");
        assertThat(server.readLog()).containsPattern("\\[io\\.sluice\\.console].*\\{rate=77/s}");
    }

    @Test
    void edit_crossOrigin_returns403() {
        String ownOrigin = server.resolveUri("").toString();
        assertThat(patchWithHeader("Origin", "http://elsewhere.example")).isEqualTo(403);
        assertThat(patchWithHeader("Origin", "null")).isEqualTo(403);
        assertThat(patchWithHeader("Origin", ownOrigin + "1")).isEqualTo(403);
        assertThat(patchWithHeader("Sec-Fetch-Site", "same-site")).isEqualTo(403);
        assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("100000/s");

        assertThat(patchWithHeader("Origin", ownOrigin)).isEqualTo(200);
        assertThat(patchWithHeader("Sec-Fetch-Site", "same-origin")).isEqualTo(200);
    }

    private int patchWithHeader(String header, String value) {
        return shop.send(
                        "PATCH",
                        "sluice/api/rules/orders",
                        "{\"rate\": \"5/s\"}",
                        "Authorization",
                        BEARER,
                        header,
                        value)
                .status();
    }

    @Test
    void page_contentSecurityPolicy_allowsOnlyOwnFiles() {
        assertThat(shop.getFromConsole("").getHeader("Content-Security-Policy"))
                .contains("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
                .doesNotContain("unsafe");
    }

    @Test
    void console_ruleRejectsEveryEndpoint_staysReachable() {
        shop.sendToConsole("PUT", "api/rules/all", "{\"resource\": \"/**\", \"refuse\": \"100%\"}");
        assertThat(shop.getStatus("orders")).isEqualTo(503);
        assertThat(PATHS).allMatch(path -> shop.getFromConsole(path).status() == 200);
        assertThat(shop.getFromConsole("api/resources").body()).doesNotContain("sluice");

        shop.sendToConsole("DELETE", "api/rules/all", null);
        assertThat(shop.getStatus("orders")).isEqualTo(200);
    }

    @Test
    void console_withoutJaxRsAndWithCatchAllFilter_isServed() {
        Archive war = ShopClient.addConsole(Archive.createWar("filtered").addClasses(CatchAllFilter.class))
                .addConfig("sluice.console.token=" + TOKEN);
        try (var app = ShopClient.deploy(server, war)) {
            assertThat(app.getStatus("sluices")).isEqualTo(418);
            assertThat(app.getFromConsole("api/rules").body()).isEqualTo("{}");
        }
    }
}
