package io.sluice.internal.cluster;

import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import io.sluice.spi.NodeShare;
import io.sluice.stats.Usage;
import org.jspecify.annotations.Nullable;

/**
 * Under {@code on-outage=split}, reports overload for a call that fits the rule's limits but can never fit this node's
 * share. It precedes the share's limits, which block that call with the same delay, so it names the reason.
 */
final class InsufficientShareLimit extends Limit {
    private final long maxShareCost;
    private final long maxTotalCost;
    private final boolean concurrencyShareZero;

    private InsufficientShareLimit(long maxShareCost, long maxTotalCost, boolean concurrencyShareZero) {
        this.maxShareCost = maxShareCost;
        this.maxTotalCost = maxTotalCost;
        this.concurrencyShareZero = concurrencyShareZero;
    }

    /** Returns {@code chain}, with an instance in front if {@code share} can be too small for a call. */
    static @Nullable Limit prependIfNeeded(Rule rule, NodeShare share, @Nullable Limit chain) {
        Rule.Concurrency zero = new Rule.Concurrency.Fixed(0);
        boolean concurrencyShareZero = !zero.equals(rule.concurrency())
                && zero.equals(LimitSplitter.splitConcurrency(rule.concurrency(), share));
        Rule.RateConfig config =
                rule.rateConfig() instanceof Rule.RateConfig rates && rates.costAttribute() != null ? rates : null;
        if (config == null && !concurrencyShareZero) {
            return chain;
        }
        return new InsufficientShareLimit(
                        computeMaxCost(LimitSplitter.splitRates(config, share)),
                        computeMaxCost(config),
                        concurrencyShareZero)
                .prependTo(chain);
    }

    @Override
    public Kind getKind() {
        return Kind.OVERLOAD;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        if (cost > maxShareCost && cost <= maxTotalCost) {
            return INFINITE_DELAY;
        }
        return concurrencyShareZero ? UNKNOWN_DELAY : 0;
    }

    @Override
    public boolean isShareable() {
        return true;
    }

    @Override
    public @Nullable Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return null;
    }

    /** Returns the highest cost that {@code config} can admit. */
    private static long computeMaxCost(Rule.@Nullable RateConfig config) {
        if (config == null) {
            return Long.MAX_VALUE;
        }
        return config.burst() > 0
                ? config.burst()
                : config.rates().stream().mapToLong(Rate::count).min().orElseThrow();
    }
}
