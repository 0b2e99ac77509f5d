package io.sluice.internal.cluster;

import io.sluice.Quota;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.PermitResponse.RateUsage;
import io.sluice.stats.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reports the cluster-wide usage in the store's last response. The caller holds the lock of the limiter state. */
final class ClusterUsageReader {
    /** How long the other nodes' slot count in a response is reported. */
    private static final long SLOT_COUNT_TTL_NANOS = 1_000_000_000L;

    private ClusterUsageReader() {}

    static List<Quota> readQuotas(ResponseCache cache, long nowNanos) {
        Rule.RateConfig config = cache.getRule().rateConfig();
        long banNanos = cache.getRemainingBanNanos(nowNanos);
        List<Quota> quotas = new ArrayList<>();
        for (int i = 0; config != null && i < config.rates().size(); i++) {
            RateUsage usage = getRateUsage(cache, config, i, nowNanos);
            long remaining = banNanos > 0 ? 0 : usage.capacity() - usage.consumed();
            long resetNanos = Math.max(banNanos, cache.getReceivedAtNanos() + usage.resetNanos() - nowNanos);
            Duration period = Duration.ofNanos(config.rates().get(i).periodNanos());
            quotas.add(new Quota(cache.getRule().id(), usage.count(), period, remaining, Duration.ofNanos(resetNanos)));
        }
        return quotas;
    }

    static Usage readConcurrencyUsage(ResponseCache cache, long nowNanos, long localInFlight, int maxInFlight) {
        long remoteInFlight = nowNanos - cache.getReceivedAtNanos() < SLOT_COUNT_TTL_NANOS
                ? Math.max(0, cache.getResponse().heldSlotCount() - cache.getInFlightAtReceipt())
                : 0;
        return new Usage("concurrency", (double) (remoteInFlight + localInFlight), maxInFlight, Duration.ZERO);
    }

    /** Returns the usage of the rate with the highest utilization. */
    static Usage readRateUsage(ResponseCache cache, long nowNanos) {
        Rule.RateConfig config = cache.getRule().rateConfig();
        Usage highest = new Usage("rate", 0, 0, Duration.ZERO);
        for (int i = 0; config != null && i < config.rates().size(); i++) {
            RateUsage usage = getRateUsage(cache, config, i, nowNanos);
            boolean paced = config.algorithm() == Rule.Algorithm.LEAKY_BUCKET;
            double limit = (double) (paced ? usage.count() : usage.capacity());
            double used = limit * (double) usage.consumed() / (double) Math.max(1, usage.capacity());
            if (used * highest.limit() >= highest.used() * limit) {
                highest = new Usage(
                        "rate",
                        used,
                        limit,
                        Duration.ofNanos(config.rates().get(i).periodNanos()));
            }
        }
        return highest;
    }

    /** A rate counts as unused if the last response is more than one period old. */
    private static RateUsage getRateUsage(ResponseCache cache, Rule.RateConfig config, int rateIndex, long nowNanos) {
        Rate rate = config.rates().get(rateIndex);
        List<RateUsage> reported = cache.getResponse().rateUsages();
        if (rateIndex < reported.size() && nowNanos - cache.getReceivedAtNanos() < rate.periodNanos()) {
            return reported.get(rateIndex);
        }
        return new RateUsage(rate.count(), config.burst() > 0 ? config.burst() : rate.count(), 0, 0);
    }
}
