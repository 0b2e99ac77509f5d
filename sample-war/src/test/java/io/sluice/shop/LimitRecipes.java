package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

abstract class LimitRecipes {
    private final ShopClient shop;

    LimitRecipes(ShopClient shop) {
        this.shop = shop;
    }

    @Test
    void search_burstExceeded_rejectsWith429() {
        // A busy test machine cannot send 500 calls a second, so the console slows the refill.
        assertThat(shop.sendConsoleRequest("PATCH", "api/rules/search", "{\"rate\": \"500/h\"}")
                        .describeResult())
                .isEqualTo("served");

        BurstLoad load = new BurstLoad(shop, 40, "GET /search?q=tent").repeatUntil("429 rate search");

        assertThat(load.listResults()).containsOnly("served", "429 rate search");
        assertThat(load.countSuccesses())
                .isBetween(150L, 151 + (long) (load.getStopwatch().getElapsedSeconds() * 500 / 3600));
        shop.sendConsoleRequest("DELETE", "api/rules/search", "");
        new BurstLoad(shop, 1, "GET /search?q=tent").repeatUntil("served");
    }

    @Test
    void quotes_slowCarrier_holdAtMost116ThreadsWhileCatalogResponds() {
        List<CompletableFuture<ShopResponse>> quotes = new ArrayList<>();
        Stopwatch.waitUntil("a quote is rejected", () -> {
            quotes.addAll(shop.startRequests(30, "GET /shipping/quote"));
            assertThat(shop.sendRequest("GET /catalog").describeResult()).isEqualTo("served");
            return quotes.stream()
                    .anyMatch(quote -> quote.isDone() && !quote.join().isSuccessful());
        });

        assertThat(ShopClient.joinAll(quotes))
                .extracting(ShopResponse::describeResult)
                .containsOnly("served", "503 concurrency quotes");
        assertThat(shop.readMetric("/shipping", "maximum in flight")).isBetween(100L, 116L);
    }

    @Test
    void orders_eitherLimitExceeded_rejectionNamesReason() {
        new BurstLoad(shop, 12, "POST /orders?items=100").repeatUntil("503 concurrency orders");
        BurstLoad smallOrders = new BurstLoad(shop, 8, "POST /orders?items=1").repeatUntil("429 rate orders");

        assertThat(smallOrders.countSuccesses())
                .isLessThanOrEqualTo(smallOrders.getStopwatch().computeMaxAdmissions(20));
    }

    @Test
    void warmUp_coldStart_beginsAtOneThirdAndIncreases() {
        BurstLoad load = new BurstLoad(shop, 10, "GET /deals").repeatUntil("429 rate deals");
        int maxCurrentRate = 11 + (int) (load.getStopwatch().getElapsedSeconds() / 3);
        assertThat(load.countSuccesses())
                .isLessThanOrEqualTo(load.getStopwatch().computeMaxAdmissions(maxCurrentRate));

        load.repeatUntilRateExceeds(10);
    }

    @Test
    void labels_burst_arePacedAndRejectedPastMaxWait() {
        BurstLoad load = new BurstLoad(shop, 20, "POST /shipping/labels").repeatUntil("429 rate labels");

        assertThat(load.listResults()).containsOnly("served", "429 rate labels");
        assertThat(load.countSuccesses())
                .isBetween(5L, 1 + (long) (load.getStopwatch().getElapsedSeconds() * 10));
    }

    @Test
    void mailer_backlog_drainsAtConfiguredRateWithoutLoss() {
        Stopwatch stopwatch = Stopwatch.start();
        assertThat(shop.sendBurst(40, "POST /newsletters/reader")).allMatch(ShopResponse::isSuccessful);

        Stopwatch.waitUntil("all are sent", () -> shop.readMetric("/newsletters", "sent") == 40);

        assertThat(stopwatch.getElapsedSeconds()).isGreaterThanOrEqualTo(39 / 20.0);
    }
}
