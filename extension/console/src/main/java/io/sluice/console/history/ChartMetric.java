package io.sluice.console.history;

/**
 * The metrics sampled for each resource. A data point is a {@code float[]} in this order, with NaN for a missing value.
 * Rates are in calls per second, and latencies in milliseconds.
 */
public enum ChartMetric {
    ADMITTED("admitted"),
    REJECTED("refused"),
    SHADOW_REJECTED("wouldRefuse"),
    FAILED("failed"),
    MEDIAN_LATENCY("median"),
    P99_LATENCY("p99"),
    IN_FLIGHT("inFlight"),
    WAITING("waiting"),
    RATE_LIMIT("rateLimit"),
    CONCURRENCY_LIMIT("concurrencyLimit");

    static final int COUNT = values().length;

    private final String jsonName;

    ChartMetric(String jsonName) {
        this.jsonName = jsonName;
    }

    /** Returns the metric's field name in the API. */
    public String getJsonName() {
        return jsonName;
    }

    /** Returns the metric's value in a sample without traffic. */
    float getIdleValue() {
        return switch (this) {
            case MEDIAN_LATENCY, P99_LATENCY, RATE_LIMIT, CONCURRENCY_LIMIT -> Float.NaN;
            case ADMITTED, REJECTED, SHADOW_REJECTED, FAILED, IN_FLIGHT, WAITING -> 0;
        };
    }

    @SuppressWarnings("EnumOrdinal") // Data points are never persisted, so the order may change.
    int getIndex() {
        return ordinal();
    }
}
