package io.sluice.internal.cluster;

import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Algorithm;
import io.sluice.spi.PermitResponse;

/**
 * Estimates a key's cluster-wide usage during an outage, from the store's last response. A node may admit its share,
 * rounded up, of the capacity that remained then or has been released since.
 *
 * <p>For an exhausted rate, the response has the time of the first release. The other usage is released at the end of a
 * fixed window, at the refill rate of a bucket, or evenly over one period of a sliding window.
 */
final class KnownUsage {
    private KnownUsage() {}

    /**
     * Returns when this node can admit {@code cost} more, or 0 if the response does not block it.
     *
     * @param config the current rates, which may differ from those of the response
     */
    static long estimateAvailabilityNanos(
            ResponseCache cache, Rule.RateConfig config, ClusterSnapshot scope, long cost) {
        PermitResponse response = cache.getResponse();
        Rule.RateConfig responseConfig = cache.getRule().rateConfig();
        long localCost = cache.getCostSinceResponse() + cost;
        if (responseConfig == null || localCost <= 0) {
            return 0;
        }
        // The least capacity of which this node's share is localCost.
        double requiredCapacity = Math.floor((double) (localCost - 1)
                        * (double) scope.share().totalWeight()
                        / (double) scope.share().weight())
                + 1;
        long availableAtNanos = 0;
        for (int i = 0; i < response.rateUsages().size(); i++) {
            for (Rate rate : config.rates()) {
                if (rate.periodNanos() == responseConfig.rates().get(i).periodNanos()) {
                    long consumed = response.rateUsages().get(i).consumed();
                    availableAtNanos = Math.max(
                            availableAtNanos,
                            estimateReleaseNanos(cache, config, rate, consumed, requiredCapacity, scope));
                }
            }
        }
        return availableAtNanos;
    }

    private static long estimateReleaseNanos(
            ResponseCache cache,
            Rule.RateConfig config,
            Rate rate,
            long consumed,
            double requiredCapacity,
            ClusterSnapshot scope) {
        long responseNanos = cache.getReceivedAtNanos();
        long delayNanos = cache.getResponse().delayNanos();
        boolean delayApplies = config.equals(cache.getRule().rateConfig()) && delayNanos != Long.MAX_VALUE;
        if (config.algorithm() == Algorithm.LEAKY_BUCKET) {
            return delayApplies && consumed > 0 ? responseNanos + delayNanos : 0;
        }
        long remaining = (config.burst() > 0 ? config.burst() : rate.count()) - consumed;
        double requiredRelease = Math.min((double) consumed, requiredCapacity - (double) remaining);
        if (requiredRelease <= 0) {
            return 0;
        }
        long firstRelease = delayApplies && delayNanos > 0 ? Math.max(0, cache.getRequestCost() - remaining) : 0;
        long firstReleaseNanos = firstRelease > 0 ? delayNanos : 0;
        if (requiredRelease <= (double) firstRelease
                || (firstRelease > 0 && config.algorithm() == Algorithm.FIXED_WINDOW)) {
            return responseNanos + firstReleaseNanos;
        }
        if (config.algorithm() == Algorithm.FIXED_WINDOW) {
            long epochNanos = scope.reporter().getClock().getStartEpochNanos() + responseNanos;
            return responseNanos + rate.periodNanos() - Math.floorMod(epochNanos, rate.periodNanos());
        }
        double periodCount = config.algorithm() == Algorithm.TOKEN_BUCKET
                ? (double) consumed / (double) Math.max(1, rate.count())
                : 1;
        double releaseDurationNanos =
                Math.max(0, periodCount * (double) rate.periodNanos() - (double) firstReleaseNanos);
        double fraction = (requiredRelease - (double) firstRelease) / (double) (consumed - firstRelease);
        return responseNanos + firstReleaseNanos + Math.min(Rate.MAX_NANOS, (long) (fraction * releaseDurationNanos));
    }
}
