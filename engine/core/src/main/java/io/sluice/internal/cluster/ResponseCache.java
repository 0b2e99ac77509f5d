package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.Limit;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.PermitResponse.Constraint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The cluster store's last response for one limiter state, and how long its delay may block calls without a new request.
 */
@GuardedByLock("the LimiterState")
final class ResponseCache {
    /** How long a delay is valid if another node may still refund. It is also the polling interval of a waiter. */
    private static final long RATE_TTL_NANOS = 100_000_000;

    /** The same for a concurrency slot, which may be released at any time. */
    private static final long SLOT_TTL_NANOS = 5_000_000;

    /** After this many dry runs with no admission request between them, there is one for each rate TTL. */
    private static final int DRY_RUN_BURST = 8;

    private static final PermitResponse NO_RESPONSE =
            new PermitResponse(null, Constraint.NONE, 0, false, 0, 0, 0, List.of());

    private final Rule rule;

    /** The cache of an earlier version of the rule, which has the last response until this one receives its own. */
    private @Nullable ResponseCache predecessor;

    private PermitResponse response = NO_RESPONSE;
    private long requestedAtNanos;
    private long receivedAtNanos;
    private long requestCost;
    private long inFlightAtReceipt;
    private long blockedUntilNanos;
    private long validUntilNanos;

    /** The theoretical arrival time of the next dry run, as in the generic cell rate algorithm. */
    private long nextDryRunNanos;

    private int refundCount;

    /** The cost that this node has admitted in outages since the response, minus the cost that it has refunded. */
    private long costSinceResponse;

    /** The {@link RemoteAcquisition} number of {@link #response}. A higher number reached the store later. */
    private long requestNumber;

    /** A newer response, saved while a call that is late to commit is evaluated with its own. */
    private @Nullable SavedResponse savedNewerResponse;

    private record SavedResponse(
            @Nullable ResponseCache predecessor,
            PermitResponse response,
            long requestNumber,
            long receivedAtNanos,
            long requestCost,
            long inFlightAtReceipt,
            long blockedUntilNanos,
            long validUntilNanos) {}

    ResponseCache(Rule rule) {
        this.rule = rule;
    }

    Rule getRule() {
        return rule;
    }

    PermitResponse getResponse() {
        return response;
    }

    long getRequestedAtNanos() {
        return requestedAtNanos;
    }

    long getReceivedAtNanos() {
        return receivedAtNanos;
    }

    /** Returns this node's calls in flight when the response was applied. */
    long getInFlightAtReceipt() {
        return inFlightAtReceipt;
    }

    /** Returns when the cached delay ends, which may be {@link Limit#INFINITE_DELAY}. */
    long getBlockedUntilNanos() {
        return blockedUntilNanos;
    }

    long getValidUntilNanos() {
        return validUntilNanos;
    }

    /** Returns the number of this node's refunds. A delay that was requested before a refund is not kept. */
    int getRefundCount() {
        return refundCount;
    }

    long getRequestCost() {
        return requestCost;
    }

    long getCostSinceResponse() {
        return costSinceResponse;
    }

    /** {@code cost} is negative for a refund. */
    void addCostSinceResponse(long cost) {
        costSinceResponse = Math.clamp(costSinceResponse + cost, -Rate.MAX_COUNT, Rate.MAX_COUNT);
    }

    long getRemainingBanNanos(long nowNanos) {
        return Math.max(0, receivedAtNanos + response.remainingBanNanos() - nowNanos);
    }

    /** Returns the remainder of the cached delay for {@code cost}, whether or not it is still valid. */
    long getRemainingDelayNanos(long nowNanos, long cost) {
        if (cost != requestCost) {
            return 0;
        }
        return blockedUntilNanos == Limit.INFINITE_DELAY
                ? Limit.INFINITE_DELAY
                : Math.max(0, blockedUntilNanos - nowNanos);
    }

    /** Returns whether the cached delay is valid for this call, so that the call needs no request. */
    boolean blocksCall(long nowNanos, long cost, long inFlight) {
        return nowNanos < validUntilNanos
                && (response.constraint() == Constraint.CONCURRENCY
                        ? inFlight >= inFlightAtReceipt && cost <= requestCost
                        : cost == requestCost && (inFlight >= inFlightAtReceipt || !countsFailuresOnly()));
    }

    boolean isDryRunThrottled(long nowNanos, long cost) {
        return cost == requestCost && nextDryRunNanos - nowNanos >= DRY_RUN_BURST * RATE_TTL_NANOS;
    }

    /** Extends the validity of a running delay, so that calls that arrive during this request send none themselves. */
    void recordRequest(long nowNanos, boolean dryRun) {
        requestedAtNanos = nowNanos;
        nextDryRunNanos = dryRun ? Math.max(nextDryRunNanos, nowNanos) + RATE_TTL_NANOS : 0;
        if (validUntilNanos > 0 && nowNanos < blockedUntilNanos) {
            validUntilNanos = Math.min(blockedUntilNanos, nowNanos + RATE_TTL_NANOS);
        }
    }

    /**
     * Replaces the cached response. Its delay blocks no call until {@link #activateDelay}. If it is older than the cached
     * one, it lasts only until {@link #restoreNewestResponse}, in the same critical section.
     */
    void storeResponse(PermitRequest request, long number, PermitResponse received, long nowNanos, long inFlight) {
        if (number < requestNumber) {
            savedNewerResponse = new SavedResponse(
                    predecessor,
                    response,
                    requestNumber,
                    receivedAtNanos,
                    requestCost,
                    inFlightAtReceipt,
                    blockedUntilNanos,
                    validUntilNanos);
        } else {
            costSinceResponse = 0;
        }
        requestNumber = number;
        predecessor = null;
        response = received;
        receivedAtNanos = nowNanos;
        requestCost = request.cost();
        inFlightAtReceipt = inFlight;
        blockedUntilNanos = 0;
        validUntilNanos = 0;
    }

    /**
     * Lets the stored response to {@code request} block calls. The delay of a grant applies to the next call, so it is
     * activated only after the grant is consumed.
     */
    void activateDelay(PermitRequest request, @Nullable ClusterLease lease) {
        PermitResponse.Grant grant = response.grant();
        Rule.RateConfig config = rule.rateConfig();
        long delayNanos = response.delayNanos();
        long ttlNanos = response.delayFinal() && rule.queueing() == null ? Long.MAX_VALUE : computeRateTtlNanos();
        if (lease != null && config != null && config.algorithm() != Rule.Algorithm.LEAKY_BUCKET) {
            ttlNanos = response.delayFinal() ? ttlNanos : Math.min(ttlNanos, lease.getHoldNanos());
            // An exhausted limit gets time to refill. Otherwise each round trip would be granted a single call.
            boolean exhausted =
                    grant == null ? delayNanos > 0 : grant.lease().amount() < request.requestedLeaseAmount();
            delayNanos = exhausted ? Math.max(delayNanos, lease.getHoldNanos() / 10) : delayNanos;
        }
        ttlNanos = switch (response.constraint()) {
            case CONCURRENCY -> SLOT_TTL_NANOS;
            case BAN -> Math.min(ttlNanos, response.remainingBanNanos());
            case RATE, NONE -> Math.min(ttlNanos, delayNanos);
        };
        // After a grant, the next call must reach the store if it would start a ban or enter the queue there,
        // or if its delay depends on the outcome of the granted call.
        boolean nextCallNeedsStore = grant != null
                && (rule.queueing() != null
                        || countsFailuresOnly()
                        || (config != null && config.banDuration().isPositive()));
        blockedUntilNanos = addToReceiptTime(delayNanos);
        validUntilNanos = nextCallNeedsStore ? 0 : addToReceiptTime(ttlNanos);
    }

    /** Undoes the storing of an older response. {@code admitted} indicates whether that response admitted its call. */
    void restoreNewestResponse(boolean admitted) {
        if (savedNewerResponse instanceof SavedResponse saved) {
            savedNewerResponse = null;
            predecessor = saved.predecessor;
            response = saved.response;
            requestNumber = saved.requestNumber;
            receivedAtNanos = saved.receivedAtNanos;
            requestCost = saved.requestCost;
            // The store had already counted that call when it sent the newer response.
            inFlightAtReceipt = saved.inFlightAtReceipt + (admitted ? 1 : 0);
            blockedUntilNanos = saved.blockedUntilNanos;
            validUntilNanos = saved.validUntilNanos;
        }
    }

    /** Records that this node has returned capacity to the store, which invalidates the cached delay. */
    void recordRefund() {
        refundCount++;
        invalidateDelay();
    }

    void invalidateDelay() {
        validUntilNanos = 0;
        blockedUntilNanos = 0;
        nextDryRunNanos = 0;
    }

    void inheritFrom(ResponseCache previous) {
        predecessor = previous.getLastUpdatedCache();
        requestNumber = previous.requestNumber;
    }

    /** Returns this cache or, if it has received nothing since a reload, the predecessor with the last response. */
    ResponseCache getLastUpdatedCache() {
        return predecessor == null ? this : predecessor;
    }

    /** If true, a delay changes when a call in flight ends, even if that call is not refunded. */
    private boolean countsFailuresOnly() {
        return rule.rateConfig() instanceof Rule.RateConfig config && config.failuresOnly();
    }

    private long addToReceiptTime(long durationNanos) {
        return durationNanos == Long.MAX_VALUE ? Long.MAX_VALUE : receivedAtNanos + durationNanos;
    }

    /** Under a warm-up, the TTL is at most the time in which the limit grows by one call. */
    private long computeRateTtlNanos() {
        Rule.RateConfig config = rule.rateConfig();
        if (config == null || config.warmUp().isZero()) {
            return RATE_TTL_NANOS;
        }
        long nanosPerCall = config.warmUp().toNanos()
                / Math.max(1, config.rates().getFirst().count());
        return Math.clamp(nanosPerCall, SLOT_TTL_NANOS, RATE_TTL_NANOS);
    }
}
