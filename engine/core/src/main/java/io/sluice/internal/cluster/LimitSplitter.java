package io.sluice.internal.cluster;

import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.NodeShare;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/** Computes one node's share of a rule's limits. The shares of all nodes add up to the configured limit. */
final class LimitSplitter {
    private LimitSplitter() {}

    static Rule.@Nullable RateConfig splitRates(Rule.@Nullable RateConfig total, NodeShare share) {
        if (total == null) {
            return null;
        }
        return new Rule.RateConfig(
                total.rates().stream().map(rate -> splitRate(rate, share)).toList(),
                total.algorithm(),
                total.burst() == 0 ? 0 : Math.max(1, splitCount(total.burst(), share)),
                total.warmUp(),
                total.banDuration(),
                total.costAttribute(),
                total.failuresOnly());
    }

    static Rule.@Nullable Concurrency splitConcurrency(Rule.@Nullable Concurrency total, NodeShare share) {
        return total instanceof Rule.Concurrency.Fixed(int limit)
                ? new Rule.Concurrency.Fixed((int) splitCount(limit, share))
                : total;
    }

    /** A share of less than one call per period becomes one call per longer period, so that no node gets zero. */
    private static Rate splitRate(Rate total, NodeShare share) {
        if (total.count() == 0 || scaleCount(total.count(), share.weight(), share) > 0) {
            return new Rate(splitCount(total.count(), share), total.periodNanos());
        }
        double periodFactor = (double) share.totalWeight() / (double) (total.count() * share.weight());
        return new Rate(1, Math.min(Rate.MAX_NANOS, (long) Math.ceil((double) total.periodNanos() * periodFactor)));
    }

    private static long splitCount(long total, NodeShare share) {
        return scaleCount(total, share.precedingWeight() + share.weight(), share)
                - scaleCount(total, share.precedingWeight(), share);
    }

    /** Returns {@code ⌊total × weight / totalWeight⌋} without overflow. */
    private static long scaleCount(long total, long weight, NodeShare share) {
        return BigInteger.valueOf(total)
                .multiply(BigInteger.valueOf(weight))
                .divide(BigInteger.valueOf(share.totalWeight()))
                .longValue();
    }
}
