package io.sluice.shop.scenario;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Counts the results of one workload, by second and by result. */
public final class ResultCounter {
    /** The number and total latency of the requests that were sent in {@code second} and had the same result. */
    public record Count(long second, String kind, String detail, long requestCount, long totalMillis) {}

    private record CountKey(long second, RequestResult result) {}

    private final Map<CountKey, Count> counts = new HashMap<>();

    synchronized void recordResult(long second, RequestResult result, Duration latency) {
        String kind = result.kind().name().toLowerCase(Locale.ROOT);
        counts.merge(
                new CountKey(second, result),
                new Count(second, kind, result.detail(), 1, latency.toMillis()),
                (sum, increment) -> new Count(
                        second, kind, result.detail(), sum.requestCount + 1, sum.totalMillis + increment.totalMillis));
    }

    synchronized List<Count> getCounts() {
        return List.copyOf(counts.values());
    }
}
