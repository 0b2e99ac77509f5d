package io.sluice.internal.cluster;

import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LimitLayout;
import io.sluice.internal.limit.RateLimit;
import io.sluice.internal.limit.RateLimits;
import io.sluice.rule.Rule;
import io.sluice.spi.PermitResponse;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Moves a key's rate usage and ban between this node and the cluster store, when the rule's {@code scope} changes or an
 * outage begins. The caller holds the lock of the limiter state.
 */
final class UsageMigration {
    private UsageMigration() {}

    /** Returns the usage that a successor starts with, which enforces {@code shareRatio} of its limits locally. */
    static LimitChain exportRateUsage(
            LimitChain chain, boolean successorClustered, double shareRatio, long startEpochNanos) {
        ClusterLimit limit = chain.findFirst(ClusterLimit.class);
        if (limit == null) {
            return chain;
        }
        if (limit.findPendingImport() == null && !successorClustered) {
            ResponseCache cache = limit.getCache().getLastUpdatedCache();
            return cache.getRule().rateConfig() instanceof Rule.RateConfig config
                    ? createLocalChain(config, cache, shareRatio, startEpochNanos)
                    : chain;
        }
        return Objects.requireNonNullElse(limit.findOutageChain(), chain);
    }

    /** Keeps what the next outage, a later change of {@code scope} or the next request needs of {@code previous}. */
    static void importRateUsage(
            LimitChain chain, LimitChain previous, boolean predecessorClustered, double previousShareRatio) {
        ClusterLimit previousLimit = previous.findFirst(ClusterLimit.class);
        ResponseCache cache = null;
        PendingImport pendingImport = null;
        if (previousLimit != null) {
            cache = previousLimit.getCache();
            pendingImport = previousLimit.findPendingImport();
        } else if (previous.findFirst(OutageLimit.class) instanceof OutageLimit previousOutageLimit) {
            cache = previousOutageLimit.findCache();
            pendingImport = previousOutageLimit.findPendingImport();
        } else if (!predecessorClustered && previous.head() != null) {
            pendingImport = new PendingImport(previous, previousShareRatio);
        }
        if (chain.findFirst(OutageLimit.class) instanceof OutageLimit outageLimit) {
            outageLimit.inheritState(cache, pendingImport);
        } else if (chain.findFirst(ClusterLimit.class) instanceof ClusterLimit limit && previous.head() != null) {
            if (cache != null) {
                limit.getCache().inheritFrom(cache);
            }
            limit.setPendingImport(pendingImport);
            limit.setOutageChain(previousLimit == null ? previous : previousLimit.findOutageChain());
        }
    }

    /** Creates local limits that have the ban and {@code shareRatio} of the usage in the store's last response. */
    private static LimitChain createLocalChain(
            Rule.RateConfig config, ResponseCache cache, double shareRatio, long startEpochNanos) {
        PermitResponse response = cache.getResponse();
        long timestampNanos = cache.getReceivedAtNanos();
        LimitLayout layout = new LimitLayout();
        BanLimit ban = new BanLimit(Duration.ofNanos(response.remainingBanNanos()), layout);
        List<RateLimit> rates = config.rates().stream()
                .limit(response.rateUsages().size())
                .map(rate -> RateLimits.create(config, rate, timestampNanos, startEpochNanos, layout))
                .toList();
        LimitData data = LimitData.createEmpty(layout.getSlotCount());
        ban.tryStart(data, timestampNanos);
        Limit head = ban;
        for (int i = 0; i < rates.size(); i++) {
            head = rates.get(i).prependTo(head);
            long consumed = (long)
                    Math.ceil(shareRatio * (double) response.rateUsages().get(i).consumed());
            if (consumed > 0) {
                rates.get(i).addSettledUsage(data, timestampNanos, consumed);
            }
        }
        return new LimitChain(head, data);
    }
}
