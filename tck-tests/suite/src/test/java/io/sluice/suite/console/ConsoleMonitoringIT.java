package io.sluice.suite.console;

import static io.sluice.suite.console.ShopClient.awaitAssertion;
import static io.sluice.suite.console.ShopClient.parseList;
import static io.sluice.suite.console.ShopClient.parseObject;
import static io.sluice.suite.console.ShopClient.urlEncode;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestResponse;
import jakarta.json.Json;
import jakarta.json.JsonNumber;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** The read endpoints of the console's API. */
@OnEachPlatform(with = Capability.SERVER)
class ConsoleMonitoringIT extends AbstractConsoleTest {
    @Test
    void rejectionLog_bannedKey_isExplainedMaskedAndCanBeUnbanned() {
        String secret = "sk_live_0123456789abcdef";
        for (int status : new int[] {200, 429, 429}) {
            assertThat(shop.getStatus("login", "X-Api-Key", secret)).isEqualTo(status);
        }

        TestResponse rejections = shop.getFromConsole("api/refusals?resource=" + urlEncode("GET /login"));
        JsonObject latest = parseList(rejections).getFirst();
        assertThat(latest.getString("rule")).isEqualTo("login");
        assertThat(latest.getString("explanation")).contains("rejected a call with the key sk_l…#", "banned for 2 h");
        TestResponse keys = shop.getFromConsole("api/keys?rule=login");
        assertThat(keys.body()).contains(latest.getString("handle"));
        assertThat(rejections.body()
                        + keys.body()
                        + shop.getFromConsole("metrics").body())
                .doesNotContain("0123456789abcdef");
        assertThat(parseList(shop.getFromConsole("api/resources?match=login")))
                .singleElement()
                .matches(login -> login.getInt("admitted") == 1 && login.getInt("refused") == 2);

        String unbanBody = "{\"rule\": \"login\", \"handle\": \"" + latest.getString("handle") + "\"}";
        assertThat(shop.sendToConsole("POST", "api/pardons", unbanBody).status())
                .isEqualTo(200);
        assertThat(shop.getStatus("login", "X-Api-Key", secret)).isEqualTo(200);
    }

    @Test
    void recommendation_fromObservedTraffic_canBeShadowedThenEnforced() {
        String searchPath = "api/resource?name=" + urlEncode("GET /search");
        try (var _ = new LoadGenerator(shop, "search")) {
            awaitAssertion(() ->
                    assertThat(getPeakRate(shop.getFromConsole(searchPath))).isGreaterThan(3));
        }
        awaitAssertion(() -> assertThat(parseObject(shop.getFromConsole(searchPath))
                        .getJsonObject("perSecond")
                        .getInt("admitted"))
                .isZero());
        TestResponse resourceDetails = shop.getFromConsole(searchPath);
        JsonObject recommended =
                parseObject(resourceDetails).getJsonObject("advice").getJsonObject("keys");
        int rate = Integer.parseInt(recommended.getString("rate").replace("/s", ""));
        assertThat((double) rate)
                .isBetween(1.2 * getPeakRate(resourceDetails) - 1, 1.2 * getPeakRate(resourceDetails) + 2);
        assertThat(Integer.parseInt(recommended.getString("burst"))).isBetween(1, (int) (0.3 * rate));
        assertThat(Integer.parseInt(recommended.getString("concurrency"))).isGreaterThan((int) (rate * 0.020));

        // The test traffic stays below the recommended rate, so a lower rate simulates traffic that exceeds it.
        var shadowRule = Json.createObjectBuilder(recommended)
                .add("mode", "shadow")
                .add("rate", "1/d")
                .add("burst", "1");
        assertThat(shop.sendToConsole("PUT", "api/rules/sized", recommended.toString())
                        .status())
                .isEqualTo(200);
        shop.sendToConsole("PUT", "api/rules/sized", shadowRule.build().toString());
        assertThat(List.of(shop.getStatus("search"), shop.getStatus("search"), shop.getStatus("search")))
                .containsOnly(200);
        assertThat(shop.getFromConsole("api/refusals?limit=1").body())
                .contains("Rule “sized” would have rejected a call");
        awaitAssertion(() -> assertThat(parseList(shop.getFromConsole("api/rule-states?match=sized"))
                        .getFirst()
                        .getInt("wouldRefuse"))
                .isEqualTo(2));

        shop.sendToConsole("PATCH", "api/rules/sized", "{\"mode\": \"enforce\"}");
        assertThat(shop.getStatus("search")).isEqualTo(429);
    }

    private static double getPeakRate(TestResponse resource) {
        assertThat(resource.status()).isEqualTo(200);
        return parseObject(resource)
                .getJsonObject("history")
                .getJsonArray("admitted")
                .getValuesAs(JsonNumber.class)
                .stream()
                .mapToDouble(JsonNumber::doubleValue)
                .max()
                .orElse(0);
    }

    @Test
    void consoleDoc_everyExampleRequest_returns200() throws IOException {
        String page = Files.readString(Path.of("../../docs/console.md"));
        Matcher example =
                Pattern.compile("(?m)^(PUT|PATCH|DELETE) (\\S+)\\n(\\{.*)?").matcher(page);
        assertThat(example.results()).hasSize(4).allSatisfy(request -> {
            String body = request.group(3) == null ? "" : request.group(3);
            assertThat(shop.sendToConsole(request.group(1), request.group(2), body)
                            .status())
                    .isEqualTo(200);
        });

        shop.getStatus("orders");
        String getEndpointsTable = page.substring(page.indexOf("| `GET` |"));
        assertThat(Pattern.compile("(?m)^\\| `([a-z][^`]*)` \\|")
                        .matcher(getEndpointsTable)
                        .results())
                .hasSize(10)
                .allSatisfy(row -> {
                    String path = row.group(1).replace("name=orders", "name=" + urlEncode("GET /orders"));
                    assertThat(shop.getFromConsole(path).status()).as(path).isEqualTo(200);
                });
    }
}
