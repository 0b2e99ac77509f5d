package io.sluice.internal.limit;

import io.sluice.rule.Rate;
import io.sluice.rule.Rule.Algorithm;
import io.sluice.rule.Rule.RateConfig;

/** Selects the {@link RateLimit} for a rule's {@code algorithm}, {@code burst}, {@code warm-up} and {@code counts}. */
public final class RateLimits {
    private RateLimits() {}

    /**
     * Creates the limit for one of the rates in {@code config}.
     *
     * @param startEpochNanos the engine's start time, in nanoseconds since 1970-01-01 UTC
     */
    public static RateLimit create(
            RateConfig config, Rate rate, long nowNanos, long startEpochNanos, LimitLayout layout) {
        if (!config.failuresOnly()) {
            return addWarmUp(config, createAlgorithm(config, rate, startEpochNanos, layout), nowNanos, layout);
        }
        int inFlightCostSlot = layout.allocateSlots(1);
        // A refund uncovers older entries, which an inline window would have overwritten.
        RateLimit allCalls = config.algorithm() == Algorithm.SLIDING_WINDOW && rate.count() > 0
                ? new RingWindowLimit(rate, layout, inFlightCostSlot)
                : createAlgorithm(config, rate, startEpochNanos, layout);
        RateLimit failedCalls = createAlgorithm(config, rate, startEpochNanos, layout);
        return new FailureRateLimit(
                rate, addWarmUp(config, allCalls, nowNanos, layout), failedCalls, inFlightCostSlot, layout);
    }

    private static RateLimit createAlgorithm(RateConfig config, Rate rate, long startEpochNanos, LimitLayout layout) {
        if (rate.count() == 0) {
            return new ZeroRateLimit(rate);
        }
        return switch (config.algorithm()) {
            case SLIDING_WINDOW ->
                rate.count() <= InlineWindowLimit.MAX_COUNT
                        ? new InlineWindowLimit(rate, layout)
                        : new RingWindowLimit(rate, layout);
            case TOKEN_BUCKET -> new TokenBucketLimit(rate, config.burst() > 0 ? config.burst() : rate.count(), layout);
            case LEAKY_BUCKET -> new LeakyBucketLimit(rate, layout);
            case FIXED_WINDOW -> new FixedWindowLimit(rate, startEpochNanos, layout);
        };
    }

    private static RateLimit addWarmUp(RateConfig config, RateLimit algorithm, long nowNanos, LimitLayout layout) {
        return config.warmUp().isPositive() && algorithm.count > 0
                ? new WarmUpLimit(algorithm, config.warmUp().toNanos(), nowNanos, layout)
                : algorithm;
    }
}
