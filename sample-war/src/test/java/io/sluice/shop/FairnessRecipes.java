package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

abstract class FairnessRecipes {
    private final ShopClient shop;

    FairnessRecipes(ShopClient shop) {
        this.shop = shop;
    }

    @Test
    void productRules_burstPerProduct_limitEachKeyAndAllowMoreForHotProduct() {
        BurstLoad tent = new BurstLoad(shop, 15, "GET /products/tent").repeatUntil("429 rate product");
        assertThat(tent.countSuccesses()).isBetween(10L, tent.getStopwatch().computeMaxAdmissions(10));
        assertThat(shop.sendBurst(10, "GET /products/kettle")).allMatch(ShopResponse::isSuccessful);

        BurstLoad lantern = new BurstLoad(shop, 50, "GET /products/lantern").repeatUntil("429 rate hot-product");
        assertThat(lantern.countSuccesses())
                .isBetween(40L, lantern.getStopwatch().computeMaxAdmissions(40));
    }

    @Test
    void crawlerRules_mixedClients_limitBotsDenyScrapersAndAdmitCustomers() {
        BurstLoad bot =
                new BurstLoad(shop, 5, "GET /catalog", "User-Agent", "ExampleBOT/2.1").repeatUntil("429 rate crawlers");

        assertThat(bot.countSuccesses()).isBetween(2L, bot.getStopwatch().computeMaxAdmissions(2));
        assertThat(shop.sendRequest("GET /catalog", "X-Forwarded-For", "203.0.113.9")
                        .describeResult())
                .isEqualTo("403 denied");
        assertThat(shop.sendBurst(20, "GET /catalog")).allMatch(ShopResponse::isSuccessful);
    }

    @Test
    void priceList_unsolvedChallenge_rejects() {
        String[] scraper = {"X-Forwarded-For", "198.51.100.7"};
        assertThat(shop.sendBurst(3, "GET /prices", scraper)).allMatch(ShopResponse::isSuccessful);
        String challenge =
                shop.sendRequest("GET /prices", scraper).getField("challenge").getAsString();

        for (String proof : List.of("", "x", challenge, challenge + ":")) {
            assertThat(shop.sendRequest("GET /prices", scraper[0], scraper[1], "X-Proof", proof)
                            .getStatus())
                    .isEqualTo(429);
        }
    }

    @Test
    void reports_ordersInFlight_yieldAndRunOnOwnPool() {
        List<CompletableFuture<ShopResponse>> orders = new ArrayList<>();
        Stopwatch.waitUntil("a report yields", () -> {
            orders.addAll(shop.startRequests(3, "POST /orders?items=150"));
            return shop.sendRequest("GET /reports/sales").describeResult().endsWith(" orders-first");
        });
        ShopClient.joinAll(orders);

        Stopwatch.waitUntil(
                "a report runs", () -> shop.sendRequest("GET /reports/sales").isSuccessful());
        assertThat(shop.sendRequest("GET /reports/sales").getField("thread").getAsString())
                .contains("reports");
    }

    @Test
    void liveRoom_viewerLeavesOrIdles_releasesPermit() {
        List<String> sessionIds = new ArrayList<>();
        Stopwatch.waitUntil("the room is full", () -> {
            List<ShopResponse> joins = shop.sendBurst(101, "POST /room");
            joins.stream()
                    .filter(ShopResponse::isSuccessful)
                    .forEach(join -> sessionIds.add(join.getField("id").getAsString()));
            return joins.stream().anyMatch(join -> join.describeResult().equals("503 concurrency live-room"));
        });
        assertThat(sessionIds).hasSizeGreaterThanOrEqualTo(100);
        assertThat(shop.readMetric("/room", "watching")).isLessThanOrEqualTo(100);

        assertThat(shop.sendRequest("DELETE /room/" + sessionIds.getLast()).describeResult())
                .isEqualTo("served");
        String activeSessionId = shop.sendRequest("POST /room").getField("id").getAsString();

        Stopwatch.waitUntil("only the active viewer remains", () -> {
            assertThat(shop.sendRequest("PUT /room/" + activeSessionId).describeResult())
                    .isEqualTo("served");
            return shop.readMetric("/room", "watching") == 1;
        });
        assertThat(shop.sendRequest("PUT /room/" + sessionIds.getFirst()).getStatus())
                .isEqualTo(404);
    }

    @Test
    void feedRate_atNight_isRaisedByScheduledJob() {
        shop.setToggle("clock/midnight");
        waitForProperty("sluice.rule.feed.rate=40/s");
        new BurstLoad(shop, 20, "GET /feed").repeatUntilRateExceeds(5);

        shop.setToggle("clock/noon");
        waitForProperty("sluice.rule.feed.rate=5/s");
        BurstLoad day = new BurstLoad(shop, 20, "GET /feed").repeatUntil("429 rate feed");
        assertThat(day.countSuccesses()).isLessThanOrEqualTo(day.getStopwatch().computeMaxAdmissions(5));
    }

    private void waitForProperty(String property) {
        Stopwatch.waitUntil(
                property,
                () -> shop.sendRequest("GET /scenarios/rules").getBody().contains(property));
    }
}
