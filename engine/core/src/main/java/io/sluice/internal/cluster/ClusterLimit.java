package io.sluice.internal.cluster;

import io.sluice.Quota;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.Refundable;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import io.sluice.spi.PermitResponse.Constraint;
import io.sluice.stats.Usage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The local proxy of the limits that the cluster store enforces for one limiter state.
 *
 * <p>It blocks a call only with a cached delay that is still valid. A delay of zero does not admit the call: unless
 * {@link #canDecideLocally} is true, the call also needs a grant from a {@link RemoteAcquisition}.
 */
@GuardedByLock("the LimiterState")
public final class ClusterLimit extends Limit implements Refundable {
    /** How long a key is kept after its last request, for the response, a lease and the statistics. */
    private static final long MIN_RETENTION_NANOS = 10_000_000_000L;

    private static final int ESTIMATED_BYTES = 400;

    private final Rule rule;
    private final Rule.@Nullable RateConfig rateConfig;
    private final ClusterSnapshot scope;
    private final ResponseCache cache;
    private final @Nullable ClusterLease lease;

    /** A rate of zero is enforced locally, so that the store keeps the usage from before the pause. */
    private final boolean paused;

    /** The limits of the last outage, so that a flapping store does not give the node a new share in each outage. */
    private @Nullable LimitChain outageChain;

    private @Nullable PendingImport pendingImport;

    /** Whether the call that is being evaluated has a grant. It is false outside that critical section. */
    private boolean grantAvailable;

    /** Whether {@link #consumePermits} has run since the grant became available. */
    private boolean grantCharged;

    ClusterLimit(Rule rule, ClusterSnapshot scope) {
        this.rule = rule;
        this.scope = scope;
        rateConfig = rule.rateConfig();
        cache = new ResponseCache(rule);
        lease = ClusterLease.createIfLeasable(rule);
        paused = rateConfig != null && rateConfig.rates().stream().anyMatch(rate -> rate.count() == 0);
    }

    /** Returns the limit of {@code state}, or null if the store does not currently enforce its rule. */
    public static @Nullable ClusterLimit findLimit(LimiterState state) {
        return state.getBoundRule().isEnforcedRemotely() ? findFirst(state.getLimits(), ClusterLimit.class) : null;
    }

    /** Returns the remainder of the ban in the store's last response. */
    public long getRemainingBanNanos(long nowNanos) {
        return cache.getRemainingBanNanos(nowNanos);
    }

    /** Returns the remaining capacity of each rate in the store's last response. */
    public List<Quota> getQuotas(long nowNanos) {
        return ClusterUsageReader.readQuotas(cache, nowNanos);
    }

    @Override
    public Kind getKind() {
        if (!isConcurrencyBound()) {
            return Kind.RATE;
        }
        // Without a queue, the store withholds a free slot only while it waits for nodes to reconnect.
        return cache.getResponse().constraint() == Constraint.CONCURRENCY
                        && rule.queueing() == null
                        && rule.concurrency() instanceof Rule.Concurrency.Fixed(int maxInFlight)
                        && cache.getResponse().heldSlotCount() < maxInFlight
                ? Kind.OVERLOAD
                : Kind.CONCURRENCY;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        if (paused) {
            return INFINITE_DELAY;
        }
        if (reservedCost > 0) {
            return estimateQueueDelayNanos(
                    nowNanos, reservedCost + cache.getResponse().remoteQueuedCost());
        }
        if (isCoveredByLease(nowNanos, cost) || !cache.blocksCall(nowNanos, cost, inFlight)) {
            return 0;
        }
        return cache.getResponse().constraint() == Constraint.CONCURRENCY
                ? UNKNOWN_DELAY
                : cache.getRemainingDelayNanos(nowNanos, cost);
    }

    /** Charges the available grant, or else the lease. A shadow rule invokes it for a queued call when that is due. */
    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        grantCharged = grantAvailable;
        if (lease != null) {
            lease.recordAdmission(cost, !grantAvailable && lease.coversCost(nowNanos, cost));
        }
    }

    @Override
    public boolean isDelayStable() {
        return false;
    }

    @Override
    public long getRetryAfterNanos() {
        return rateConfig == null || isConcurrencyBound()
                ? DEFAULT_RETRY_AFTER_NANOS
                : rateConfig.rates().getFirst().periodNanos();
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return rule.concurrency() instanceof Rule.Concurrency.Fixed(int maxInFlight) && isConcurrencyBound()
                ? ClusterUsageReader.readConcurrencyUsage(cache, nowNanos, inFlight, maxInFlight)
                : ClusterUsageReader.readRateUsage(cache, nowNanos);
    }

    /** The store keeps the usage of an evicted key, so only a cached delay or a pending import counts here. */
    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        if (nowNanos < cache.getLastUpdatedCache().getBlockedUntilNanos()) {
            return 1;
        }
        return findPendingImport() instanceof PendingImport pending ? pending.getUtilization(nowNanos) : 0;
    }

    /** An outage enforces the ban in the last response, even if that preceded a reload. */
    @Override
    public boolean isBanned(LimitData data, long nowNanos) {
        return cache.getLastUpdatedCache().getRemainingBanNanos(nowNanos) > 0;
    }

    /** The permit's {@link RemoteGrant} has already sent the refund to the store. */
    @Override
    public void settlePermits(LimitData data, CallCompletion completion, long cost, boolean refund) {
        if (refund) {
            cache.recordRefund();
            cache.getLastUpdatedCache().addCostSinceResponse(-cost);
        }
    }

    /** The last response describes the store's state of the key for up to a period, or until its ban ends. */
    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        ResponseCache updated = cache.getLastUpdatedCache();
        long retentionNanos =
                Math.max(MIN_RETENTION_NANOS, updated.getResponse().remainingBanNanos());
        for (int i = 0; rateConfig != null && i < rateConfig.rates().size(); i++) {
            retentionNanos = Math.max(retentionNanos, rateConfig.rates().get(i).periodNanos());
        }
        long expiryNanos = Math.max(cache.getRequestedAtNanos(), updated.getReceivedAtNanos()) + retentionNanos;
        if (outageChain != null) {
            expiryNanos = Math.max(expiryNanos, outageChain.getExpiryNanos(nowNanos));
        }
        return expiryNanos;
    }

    @Override
    public int estimateRetainedBytes() {
        return ESTIMATED_BYTES;
    }

    ClusterSnapshot getScope() {
        return scope;
    }

    ResponseCache getCache() {
        return cache;
    }

    @Nullable
    ClusterLease findLease() {
        return lease;
    }

    void setGrantAvailable(boolean available) {
        grantAvailable = available;
        grantCharged = false;
    }

    boolean isGrantCharged() {
        return grantCharged;
    }

    boolean isPaused() {
        return paused;
    }

    @Nullable
    LimitChain findOutageChain() {
        return outageChain;
    }

    void setOutageChain(@Nullable LimitChain outageChain) {
        this.outageChain = outageChain;
    }

    /** Discards the last outage's limits if they have a ban that the store has lifted, as a reset of the key does. */
    void discardLiftedBan(long nowNanos) {
        if (outageChain != null
                && cache.getRemainingBanNanos(nowNanos) == 0
                && outageChain.findFirst(BanLimit.class) instanceof BanLimit ban
                && ban.getRemainingNanos(outageChain.data(), nowNanos) > 0) {
            outageChain = null;
        }
    }

    /** Returns the local usage from before a change of {@code scope}, or null once it has been sent to the store. */
    @Nullable
    PendingImport findPendingImport() {
        if (pendingImport != null && pendingImport.isSent()) {
            pendingImport = null;
        }
        return pendingImport;
    }

    void setPendingImport(@Nullable PendingImport pendingImport) {
        this.pendingImport = pendingImport;
    }

    /** Returns whether the call can be admitted or blocked without a request. */
    boolean canDecideLocally(long nowNanos, long cost, long inFlight) {
        return paused || isCoveredByLease(nowNanos, cost) || cache.blocksCall(nowNanos, cost, inFlight);
    }

    /** Returns whether the store may know a delay that this node does not, and this key may send a dry run. */
    boolean isDryRunUseful(long nowNanos, long cost, long inFlight) {
        return rateConfig != null
                && !cache.isDryRunThrottled(nowNanos, cost)
                && !canDecideLocally(nowNanos, cost, inFlight);
    }

    /** Returns the remainder of the store's last delay for {@code cost}, even if it is no longer valid. */
    long getLastKnownDelayNanos(long nowNanos, long cost) {
        return isCoveredByLease(nowNanos, cost) ? 0 : cache.getRemainingDelayNanos(nowNanos, cost);
    }

    private boolean isConcurrencyBound() {
        return rateConfig == null || cache.getResponse().constraint() == Constraint.CONCURRENCY;
    }

    private boolean isCoveredByLease(long nowNanos, long cost) {
        return lease != null && lease.coversCost(nowNanos, cost);
    }

    /** Returns a lower bound for the delay behind waiters with {@code costAhead}, whose head has queried the store. */
    private long estimateQueueDelayNanos(long nowNanos, long costAhead) {
        Constraint constraint = cache.getResponse().constraint();
        if (constraint == Constraint.CONCURRENCY || rateConfig == null) {
            return UNKNOWN_DELAY;
        }
        boolean refillsContinuously = rateConfig.algorithm() == Rule.Algorithm.LEAKY_BUCKET
                || (rateConfig.algorithm() == Rule.Algorithm.TOKEN_BUCKET && constraint != Constraint.NONE);
        double maxDelayNanos = 0;
        for (Rate rate : rateConfig.rates()) {
            double periods = (double) costAhead / (double) Math.max(1, rate.count());
            double delayNanos = (refillsContinuously ? periods : Math.floor(periods)) * (double) rate.periodNanos();
            maxDelayNanos = Math.max(maxDelayNanos, delayNanos);
        }
        long blockedUntilNanos = cache.getBlockedUntilNanos();
        long headDelayNanos = blockedUntilNanos == INFINITE_DELAY ? 0 : Math.max(0, blockedUntilNanos - nowNanos);
        return headDelayNanos + Math.min(Rate.MAX_NANOS, (long) maxDelayNanos);
    }
}
