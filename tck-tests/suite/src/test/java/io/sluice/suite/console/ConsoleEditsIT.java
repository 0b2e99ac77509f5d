package io.sluice.suite.console;

import static io.sluice.suite.console.ShopClient.awaitAssertion;
import static io.sluice.suite.console.ShopClient.parseList;
import static io.sluice.suite.console.ShopClient.parseObject;
import static io.sluice.suite.console.ShopClient.urlEncode;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestResponse;
import jakarta.json.JsonObject;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Rule edits through the console's API. */
@OnEachPlatform(with = Capability.SERVER)
class ConsoleEditsIT extends AbstractConsoleTest {
    @Test
    void edit_patchPutDelete_mergesReplacesAndRestoresRule() {
        String configuredRules = shop.getFromConsole("api/rules").body();

        TestResponse patched =
                shop.sendToConsole("PATCH", "api/rules/orders", "\uFEFF{\" Rate \": \"0/s\", \"concurrency\": 5}");
        assertThat(parseObject(patched).keySet()).containsExactly("resource", "rate", "concurrency");
        assertThat(shop.getStatus("orders")).isEqualTo(429);

        shop.sendToConsole("PUT", "api/rules/orders", "{\"resource\": \"GET /orders\", \"concurrency\": \"0\"}");
        assertThat(shop.getActiveProperty("orders", "rate")).isEmpty();
        assertThat(shop.getStatus("orders")).isEqualTo(503);

        assertThat(shop.sendToConsole("DELETE", "api/rules/orders", null).status())
                .isEqualTo(200);
        assertThat(shop.getFromConsole("api/rules").body()).isEqualTo(configuredRules);
        assertThat(shop.getStatus("orders")).isEqualTo(200);
    }

    @Test
    void edit_invalid_reportsEveryErrorAndChangesNothing() {
        String rulesBefore = shop.getFromConsole("api/rules").body();
        String body = "{\"resource\": \"GET /unmatched\", \"rate\": \"fast\", \"concurency\": \"5\", \"when\": []}";

        TestResponse response = shop.sendToConsole("PATCH", "api/rules/orders?ttl=invalid", body);
        assertThat(response.status()).isEqualTo(400);
        assertThat(parseObject(response).getJsonArray("faults").getValuesAs(JsonObject.class))
                .map(error -> error.getString("field", error.getString("key")))
                .contains("resource", "rate", "concurency", "when", "ttl");
        assertThat(response.body()).contains("did you mean sluice.rule.orders.concurrency");
        assertThat(shop.getFromConsole("api/rules").body()).isEqualTo(rulesBefore);
    }

    @Test
    void request_malformed_returnsClientError() {
        String validBody = "{\"rate\": \"1/s\"}";
        for (String body :
                List.of("", "{", "[]", "{}", validBody + validBody, "{\"a\":".repeat(20_000), "{\"rate\": \"${x}\"}")) {
            assertThat(shop.sendToConsole("PATCH", "api/rules/orders", body).status())
                    .isEqualTo(400);
        }
        for (String path : List.of("orders.breaker", "a%20b", "", "orders?ttl=0s", "orders?ttl=", "orders?tll=5min")) {
            assertThat(shop.sendToConsole("PATCH", "api/rules/" + path, validBody)
                            .status())
                    .as(path)
                    .isEqualTo(400);
        }
        assertThat(shop.sendToConsole("PATCH", "api/rules/orders", " ".repeat(3 << 20) + validBody)
                        .status())
                .isEqualTo(413);
        assertThat(shop.getFromConsole("setRules?type=flow&data=%5B%5D").status())
                .isEqualTo(405);
        assertThat(shop.getFromConsole("api/nothing").status()).isEqualTo(404);
        assertThat(shop.sendToConsole("PATCH", "api/rules/orders?dry-run=true", validBody)
                        .status())
                .isEqualTo(200);
        assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("100000/s");
    }

    @Test
    void edit_ttlElapsed_expires() {
        TestResponse response = shop.sendToConsole("PATCH", "api/rules/orders?ttl=1s", "{\"refuse\": \"100%\"}");
        assertThat(parseObject(response).getString("refuse")).isEqualTo("100%");
        awaitAssertion(
                () -> assertThat(shop.getActiveProperty("orders", "refuse")).isEmpty());
        assertThat(shop.getStatus("orders")).isEqualTo(200);
    }

    @Test
    void edit_afterApplicationOverride_takesEffect() {
        shop.getStatus("override?rule=orders&rate=0/s&resource=GET+/orders");
        assertThat(shop.getFromConsole("api/rule-states?match=orders").body()).contains("the application's override");

        shop.sendToConsole("PATCH", "api/rules/orders", "{\"rate\": \"500/s\", \"resource\": \"GET /orders\"}");
        assertThat(shop.getStatus("orders")).isEqualTo(200);
    }

    @Test
    void patch_ruleCreatedByOverride_keepsOtherProperties() {
        shop.getStatus("override?rule=created&rate=0/s&resource=/quota");
        assertThat(shop.getStatus("quota")).isEqualTo(429);

        shop.sendToConsole("PATCH", "api/rules/created", "{\"rate\": \"500/s\"}");
        assertThat(shop.getActiveProperty("created", "resource")).isEqualTo("/quota");
        assertThat(shop.getStatus("quota")).isEqualTo(200);
    }

    @Test
    void edits_underLoad_failNoRequestAndKeepUsage() {
        shop.sendToConsole("PUT", "api/rules/quota", "{\"resource\": \"GET /quota\", \"rate\": \"5/d\"}");
        LoadGenerator unlimited = new LoadGenerator(shop, "orders");
        LoadGenerator limited = new LoadGenerator(shop, "quota");
        try (unlimited;
                limited) {
            for (int limit = 6; limit <= 20; limit++) {
                long rejectedBefore = limited.countResponses(429);
                awaitAssertion(() -> assertThat(limited.countResponses(429)).isGreaterThan(rejectedBefore));
                shop.sendToConsole("PATCH", "api/rules/quota", "{\"rate\": \"" + limit + "/d\"}");
                shop.sendToConsole("PATCH", "api/rules/orders", "{\"concurrency\": " + 10 * limit + "}");
            }
            awaitAssertion(() -> assertThat(limited.countResponses(200)).isGreaterThanOrEqualTo(20));
        }
        assertThat(unlimited.getCountsByStatus()).containsOnlyKeys(200);
        assertThat(limited.getCountsByStatus()).containsOnlyKeys(200, 429).containsEntry(200, 20L);
    }

    @Test
    void sentinelApi_getAndSetRules_readsAndReplacesRepresentableRules() {
        TestResponse flow = shop.getFromConsole("getRules?type=flow");
        assertThat(parseList(flow)).singleElement().matches(rule -> rule.getInt("count") == 100_000);

        String changed = flow.body().replace("100000", "0");
        assertThat(shop.sendToConsole("POST", "setRules", "type=flow&data=" + urlEncode(changed))
                        .body())
                .isEqualTo("success");
        assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("0/s");
        assertThat(shop.getStatus("orders")).isEqualTo(429);

        String unknown = urlEncode("[{\"resource\": \"unmatched\", \"count\": 1}]");
        assertThat(shop.sendToConsole("POST", "setRules?type=flow&data=" + unknown, "")
                        .status())
                .isEqualTo(400);
        assertThat(shop.getActiveProperty("orders", "rate")).isEqualTo("0/s");

        shop.sendToConsole("POST", "setRules?type=flow", "data=" + urlEncode(urlEncode("[]")));
        assertThat(parseObject(shop.getFromConsole("api/rules"))).containsOnlyKeys("login");
        assertThat(parseObject(shop.getFromConsole("api/status")).getJsonArray("removed"))
                .hasToString("[\"orders\"]");
    }
}
