package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

abstract class FailureRecipes {
    private final ShopClient shop;

    FailureRecipes(ShopClient shop) {
        this.shop = shop;
    }

    @ParameterizedTest
    @ValueSource(strings = {"failing", "slow"})
    void breaker_unhealthyService_opensAndClosesAfterRecovery(String health) {
        shop.setToggle("reviews/" + health);
        Stopwatch.waitUntil("the fallback responds and the service gets no calls", () -> {
            long callCountBefore = readReviewCallCount();
            List<ShopResponse> responses = shop.sendBurst(12, "GET /reviews/tent");
            assertThat(responses).allMatch(ShopResponse::isSuccessful);
            return responses.stream().allMatch(ShopResponse::isFallback) && readReviewCallCount() == callCountBefore;
        });

        shop.setToggle("reviews/healthy");
        Stopwatch.waitUntil(
                "the breaker closes",
                () -> shop.sendBurst(5, "GET /reviews/tent").stream().noneMatch(ShopResponse::isFallback));
    }

    @Test
    void featureToggle_partialOrFullRatio_servesFallbackToStableUserSet() {
        assertThat(listUsersWithFallback()).isEmpty();

        shop.setToggle("recommendations/some");
        assertThat(listUsersWithFallback()).hasSizeBetween(4, 22).isEqualTo(listUsersWithFallback());

        shop.setToggle("recommendations/off");
        assertThat(listUsersWithFallback()).hasSize(40);

        shop.setToggle("recommendations/on");
        assertThat(listUsersWithFallback()).isEmpty();
    }

    @Test
    void readOnlyRule_enforced_rejectsWritesAndAdmitsReads() {
        long saved = shop.readMetric("/wishes", "saved");
        shop.setToggle("writes/banned");

        assertThat(shop.sendRequest("POST /wishes/canoe").describeResult()).isEqualTo("503 manual read-only");
        assertThat(shop.readMetric("/wishes", "saved")).isEqualTo(saved);

        shop.setToggle("writes/open");
        assertThat(shop.sendRequest("POST /wishes/canoe").getStatus()).isEqualTo(204);
    }

    @Test
    void queuedWrites_databaseRecovers_areSaved() {
        long saved = shop.readMetric("/wishes", "saved");
        shop.setToggle("writes/queued");

        assertThat(shop.sendBurst(7, "POST /wishes/canoe"))
                .extracting(ShopResponse::getStatus)
                .containsOnly(202);
        assertThat(shop.sendRequest("POST /wishes/no-such-product").getStatus()).isEqualTo(404);
        assertThat(shop.readMetric("/wishes", "saved")).isEqualTo(saved);

        shop.setToggle("writes/open");
        Stopwatch.waitUntil("the queue is empty", () -> shop.readMetric("/wishes", "queued") == 0);
        assertThat(shop.readMetric("/wishes", "saved")).isEqualTo(saved + 7);
    }

    @Test
    void overload_eachMode_isShedOnlyWhenEnforced() {
        for (String toggleValue : List.of("unguarded", "shadow")) {
            String results = runSaleScenario(
                    toggleValue,
                    partialResults -> partialResults.contains("admitted") && readWarehouseQueueLength() > 200);
            assertThat(results).contains("admitted").doesNotContain("rejected");
        }
        runSaleScenario("auto", results -> results.contains("rule sale"));

        Stopwatch.waitUntil(
                "checkout is served",
                () -> shop.sendRequest("POST /sale/checkout").isSuccessful());
    }

    /** Sends three times the capacity until the results satisfy {@code condition}, and returns the results as JSON. */
    private String runSaleScenario(String toggleValue, Predicate<String> condition) {
        shop.setToggle("sale/" + toggleValue);
        try {
            Stopwatch.waitUntil("the results match the toggle value " + toggleValue, () -> {
                if (!shop.sendRequest("GET /scenarios").getField("running").getAsBoolean()) {
                    shop.sendRequest("PUT /scenarios/sale");
                }
                return condition.test(shop.sendRequest("GET /scenarios").getBody());
            });
        } finally {
            shop.sendRequest("DELETE /scenarios");
        }
        Stopwatch.waitUntil("the warehouse queue is empty", () -> readWarehouseQueueLength() == 0);
        return shop.sendRequest("GET /scenarios").getBody();
    }

    private long readWarehouseQueueLength() {
        return shop.readMetric("/sale", "queued at the warehouse");
    }

    private long readReviewCallCount() {
        return shop.readMetric("/reviews", "calls that reached the service");
    }

    private List<Integer> listUsersWithFallback() {
        return IntStream.range(0, 40)
                .filter(user ->
                        shop.sendRequest("GET /recommendations/user-" + user).isFallback())
                .boxed()
                .toList();
    }
}
