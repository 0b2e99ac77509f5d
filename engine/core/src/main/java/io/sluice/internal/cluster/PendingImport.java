package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LimitLayout;
import io.sluice.internal.limit.RateLimit;
import io.sluice.internal.limit.RateLimits;
import io.sluice.internal.limit.RateMigration;
import io.sluice.rule.Rule;
import io.sluice.spi.LocalUsage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The local limits of a key from before its rule had {@code scope=cluster}, until their usage is sent to the store.
 *
 * <p>Requests are sent with no spin lock held. So every request that is prepared before the import has been sent includes
 * it, and none can overtake it. A repeated import is harmless, because it only sets a lower bound.
 */
final class PendingImport {
    @GuardedByLock("the LimiterState")
    private final LimitChain localChain;

    /** The fraction of the cluster's total that {@link #localChain} enforced. */
    private final double shareRatio;

    private volatile boolean sent;

    PendingImport(LimitChain localChain, double shareRatio) {
        this.localChain = localChain;
        this.shareRatio = shareRatio;
    }

    boolean isSent() {
        return sent;
    }

    void markSent() {
        sent = true;
    }

    @GuardedByLock("the LimiterState")
    double getUtilization(long nowNanos) {
        return localChain.getUtilization(nowNanos);
    }

    /** Returns the local usage in terms of {@code config}, scaled to the cluster's total, or null if there is none. */
    @GuardedByLock("the LimiterState")
    @Nullable
    LocalUsage computeUsage(Rule.@Nullable RateConfig config, long nowNanos, long startEpochNanos) {
        if (config == null) {
            return null;
        }
        List<Long> consumed = config.rates().stream()
                .map(rate -> {
                    LimitLayout layout = new LimitLayout();
                    RateLimit converted = RateLimits.create(config, rate, nowNanos, startEpochNanos, layout);
                    LimitData data = LimitData.createEmpty(layout.getSlotCount());
                    RateMigration.migrateRates(new LimitChain(converted, data), localChain, nowNanos);
                    return Math.round((double) converted.getUsedPermits(data, nowNanos) / shareRatio);
                })
                .toList();
        long banNanos = localChain.findFirst(BanLimit.class) instanceof BanLimit ban
                ? ban.getRemainingNanos(localChain.data(), nowNanos)
                : 0;
        return banNanos > 0 || consumed.stream().anyMatch(amount -> amount > 0)
                ? new LocalUsage(consumed, banNanos)
                : null;
    }
}
