package io.sluice.shop;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Repeats bursts of one request until a condition holds. */
final class BurstLoad {
    private final Stopwatch stopwatch = Stopwatch.start();
    private final List<ShopResponse> responses = new ArrayList<>();
    private final Runnable burst;

    BurstLoad(ShopClient shop, int burstSize, String request, String... headers) {
        burst = () -> responses.addAll(shop.sendBurst(burstSize, request, headers));
    }

    BurstLoad repeatUntil(String description, Predicate<BurstLoad> condition) {
        Stopwatch.waitUntil(description, () -> {
            burst.run();
            return condition.test(this);
        });
        return this;
    }

    BurstLoad repeatUntil(String expectedResult) {
        return repeatUntil("a call gets " + expectedResult, _ -> listResults().contains(expectedResult));
    }

    /** Repeats until more requests have succeeded than a limit of {@code ratePerSecond} would have admitted. */
    BurstLoad repeatUntilRateExceeds(int ratePerSecond) {
        return repeatUntil(
                "over " + ratePerSecond + " a second are served",
                _ -> countSuccesses() > stopwatch.computeMaxAdmissions(ratePerSecond));
    }

    List<String> listResults() {
        return responses.stream().map(ShopResponse::describeResult).distinct().toList();
    }

    long countSuccesses() {
        return responses.stream().filter(ShopResponse::isSuccessful).count();
    }

    Stopwatch getStopwatch() {
        return stopwatch;
    }
}
