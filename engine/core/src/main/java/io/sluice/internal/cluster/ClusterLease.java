package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.RateLease;
import org.jspecify.annotations.Nullable;

/**
 * The {@link RateLease} that one limiter state holds from the cluster store, and the size of the next one.
 *
 * <p>A lease follows the node's recent traffic, is at most 1% of a period's calls, and is reconciled within a 50th of the
 * period. The store consumes a lease only then, so those two bounds limit the capacity that leasing leaves unused.
 */
@GuardedByLock("the LimiterState")
final class ClusterLease {
    private static final long MAX_HOLD_NANOS = 20_000_000;

    /** A rate with at least this period is a quota, and is never leased. */
    private static final long QUOTA_PERIOD_NANOS = 60_000_000_000L;

    /** Only rates above 1,000 calls per second are leased. */
    private static final double MIN_CALLS_PER_NANO = 1e-6;

    /** Leaves a margin for a local clock that is slower than the store's. */
    private static final long SAFE_TTL_NANOS = RateLease.TTL_NANOS / 10 * 9;

    private final long holdNanos;
    private final long maxAmount;
    private RateLease lease = RateLease.NONE;
    private long consumed;
    private long validUntilNanos;
    private long recentCost;
    private long recentCostSinceNanos;
    private long requestPendingUntilNanos;

    private ClusterLease(long holdNanos, long maxAmount) {
        this.holdNanos = holdNanos;
        this.maxAmount = maxAmount;
    }

    /** Returns null for a rule that is never leased: a low rate, a quota, or one whose every call the store must see. */
    static @Nullable ClusterLease createIfLeasable(Rule rule) {
        Rule.RateConfig config = rule.rateConfig();
        if (config == null
                || rule.concurrency() != null
                || config.failuresOnly()
                || config.banDuration().isPositive()) {
            return null;
        }
        long holdNanos = MAX_HOLD_NANOS;
        double minCallsPerNano = Double.MAX_VALUE;
        for (Rate rate : config.rates()) {
            double callsPerNano = (double) rate.count() / (double) rate.periodNanos();
            if (callsPerNano <= MIN_CALLS_PER_NANO || rate.periodNanos() >= QUOTA_PERIOD_NANOS) {
                return null;
            }
            minCallsPerNano = Math.min(minCallsPerNano, callsPerNano);
            holdNanos = Math.min(holdNanos, rate.periodNanos() / 50);
            if (config.burst() != 0) {
                holdNanos = Math.min(holdNanos, (long) ((double) config.burst() / callsPerNano / 2));
            }
        }
        long maxAmount = (long) (minCallsPerNano * (double) holdNanos / 2);
        return maxAmount == 0 ? null : new ClusterLease(holdNanos, maxAmount);
    }

    /** Returns how long the node may hold a lease. It needs no lock. */
    long getHoldNanos() {
        return holdNanos;
    }

    boolean coversCost(long nowNanos, long cost) {
        return nowNanos < validUntilNanos && consumed + cost <= lease.amount();
    }

    /** Records an admitted call. {@code fromLease} is false if the store granted the call separately. */
    void recordAdmission(long cost, boolean fromLease) {
        recentCost += cost;
        consumed += fromLease ? cost : 0;
    }

    /** Returns the amount to request: twice the recent traffic, or 0 while another call's request is pending. */
    long startRequest(long nowNanos) {
        if (nowNanos < requestPendingUntilNanos) {
            return 0;
        }
        long elapsedNanos = Math.max(nowNanos - recentCostSinceNanos, holdNanos);
        long amount =
                Math.min(maxAmount, (long) (2.0 * (double) recentCost * (double) holdNanos / (double) elapsedNanos));
        recentCost = 0;
        recentCostSinceNanos = nowNanos;
        requestPendingUntilNanos = amount < 2 ? nowNanos : nowNanos + holdNanos;
        return amount < 2 ? 0 : amount;
    }

    /** Takes {@code granted} unless it is empty or a lease is already held, and returns whether it did. */
    boolean tryAcceptLease(RateLease granted, long requestedAtNanos, long nowNanos) {
        requestPendingUntilNanos = nowNanos;
        if (granted.amount() == 0 || lease.amount() > 0) {
            return false;
        }
        lease = granted;
        validUntilNanos = Math.min(nowNanos + holdNanos, requestedAtNanos + SAFE_TTL_NANOS);
        return true;
    }

    boolean holdsLease(RateLease candidate) {
        return lease.id() == candidate.id();
    }

    /** Ends the current lease, and returns it with its final consumption, to be reconciled with the store. */
    RateLease closeLease() {
        RateLease closed = new RateLease(lease.id(), lease.amount(), consumed);
        lease = RateLease.NONE;
        consumed = 0;
        return closed;
    }
}
