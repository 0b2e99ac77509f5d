package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.Refundable;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes the position of a {@link ClusterLimit} during an outage, and enforces the store's last response for the key: its
 * ban and, under {@code on-outage=split}, its {@link KnownUsage}. It starts no ban.
 */
@GuardedByLock("the LimiterState")
public final class OutageLimit extends Limit implements Refundable {
    private static final int ESTIMATED_CACHE_BYTES = 300;

    private final Rule rule;
    private final ClusterSnapshot scope;

    /** Null if the key has had no request since this node began to track it. */
    private @Nullable ResponseCache cache;

    private @Nullable PendingImport pendingImport;

    /** {@code rule} has a rate. */
    OutageLimit(Rule rule, ClusterSnapshot scope) {
        this.rule = rule;
        this.scope = scope;
    }

    /** Returns the remainder of the ban in the store's last response, for at most the rule's current {@code ban}. */
    public long getRemainingBanNanos(long nowNanos) {
        if (cache == null) {
            return 0;
        }
        long maxEndNanos =
                cache.getReceivedAtNanos() + getRateConfig().banDuration().toNanos();
        return Math.max(0, Math.min(cache.getRemainingBanNanos(nowNanos), maxEndNanos - nowNanos));
    }

    /** Returns how long the last response blocks calls with a total of {@code cost}. */
    public long computeDelayNanos(long nowNanos, long cost) {
        long delayNanos = getRemainingBanNanos(nowNanos);
        if (cache != null && rule.sharedScope() == Rule.SharedScope.CLUSTER_OR_SPLIT) {
            long availableAtNanos = KnownUsage.estimateAvailabilityNanos(cache, getRateConfig(), scope, cost);
            delayNanos = Math.max(delayNanos, availableAtNanos - nowNanos);
        }
        return delayNanos;
    }

    /** Returns the highest cost up to {@code maxCost} that the last response does not block. */
    public long countAvailablePermits(long nowNanos, long maxCost) {
        long available = 0;
        for (long step = Long.highestOneBit(maxCost); step > 0; step /= 2) {
            if (available + step <= maxCost && computeDelayNanos(nowNanos, available + step) == 0) {
                available += step;
            }
        }
        return available;
    }

    @Override
    public Kind getKind() {
        return Kind.RATE;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return computeDelayNanos(nowNanos, reservedCost + cost);
    }

    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        if (cache != null) {
            cache.addCostSinceResponse(cost);
        }
    }

    @Override
    public void settlePermits(LimitData data, CallCompletion completion, long cost, boolean refund) {
        if (refund && cache != null) {
            cache.addCostSinceResponse(-cost);
        }
    }

    @Override
    public @Nullable Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return null;
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return computeDelayNanos(nowNanos, 1) > 0 ? 1 : 0;
    }

    @Override
    public boolean isBanned(LimitData data, long nowNanos) {
        return getRemainingBanNanos(nowNanos) > 0;
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return cache == null
                ? 0
                : cache.getReceivedAtNanos()
                        + Math.max(
                                cache.getResponse().remainingBanNanos(),
                                UsageLog.computeRetentionNanos(getRateConfig()));
    }

    @Override
    public int estimateRetainedBytes() {
        return super.estimateRetainedBytes() + (cache == null ? 0 : ESTIMATED_CACHE_BYTES);
    }

    @Nullable
    ResponseCache findCache() {
        return cache;
    }

    @Nullable
    PendingImport findPendingImport() {
        return pendingImport;
    }

    /** Keeps both arguments for the {@link ClusterLimit} that follows the outage. */
    void inheritState(@Nullable ResponseCache previousCache, @Nullable PendingImport previousImport) {
        cache = previousCache == null ? null : previousCache.getLastUpdatedCache();
        pendingImport = previousImport;
    }

    private Rule.RateConfig getRateConfig() {
        return Objects.requireNonNull(rule.rateConfig());
    }
}
