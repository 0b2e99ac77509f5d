package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.LocalUsage;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.RateLease;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The request of one call for one limiter key, and the use that the call made of the response. */
final class PermitExchange {
    private final ClusterSnapshot scope;
    private final ClusterStore store;
    private final LimiterState requestState;
    private final Object sendMonitor;
    private final PermitRequest request;
    private final long requestedAtNanos;
    private final int refundCountAtRequest;
    private final @Nullable PendingImport pendingImport;
    private final @Nullable LocalUsage importedUsage;

    // Set when the response is applied. A reload or an eviction may have replaced the state of the request by then.
    private @Nullable LimiterState appliedState;
    private @Nullable ClusterLimit appliedLimit;
    private PermitResponse.@Nullable Grant grant;
    private boolean grantConsumed;
    private boolean leaseAccepted;

    /** Prepares the request for {@code state}, which is locked. The request also returns the state's current lease. */
    PermitExchange(
            LimiterState state, ClusterLimit limit, long cost, boolean dryRun, WaitStatus waitStatus, long nowNanos) {
        BoundRule rule = state.getBoundRule();
        ClusterLease lease = limit.findLease();
        long leaseAmount = lease == null || dryRun ? 0 : lease.startRequest(nowNanos);
        RateLease returnedLease = lease == null ? RateLease.NONE : lease.closeLease();
        scope = limit.getScope();
        store = scope.store();
        requestState = state;
        sendMonitor = limit;
        request = new PermitRequest(
                createLimiterKey(state),
                cost,
                dryRun,
                leaseAmount,
                returnedLease,
                waitStatus.toQueueState(state, cost));
        requestedAtNanos = nowNanos;
        refundCountAtRequest = limit.getCache().getRefundCount();
        limit.getCache().recordRequest(nowNanos, dryRun);
        pendingImport = limit.findPendingImport();
        importedUsage = pendingImport == null
                ? null
                : pendingImport.computeUsage(rule.getRateConfig(), nowNanos, rule.getStartEpochNanos());
    }

    /** Returns the name of {@code state}, which is locked, in the store. */
    static LimiterKey createLimiterKey(LimiterState state) {
        return new LimiterKey(state.getBoundRule().getRule(), state.getKey());
    }

    ClusterSnapshot getScope() {
        return scope;
    }

    /** Returns the monitor that orders the requests for this limiter key. It guards no field. */
    Object getSendMonitor() {
        return sendMonitor;
    }

    PermitRequest getRequest() {
        return request;
    }

    /** Sends the usage that must reach the store before the request. No spin lock is held. */
    void sendPendingUsage() {
        if (importedUsage != null) {
            store.importUsage(request.limiterKey(), importedUsage);
        }
        if (pendingImport != null) {
            pendingImport.markSent();
        }
        scope.reporter().flushKey(request.limiterKey());
    }

    /** Reconciles the lease that the request returns, because the request will not be sent. No spin lock is held. */
    void reconcileReturnedLease() {
        if (request.returnedLease().amount() > 0) {
            store.reconcileLease(request.limiterKey(), request.returnedLease());
        }
    }

    /** Returns whether {@code response} blocks the call for no longer than the call may wait. */
    boolean requiresWait(PermitResponse response) {
        long maxWaitNanos = request.queueState().maxWaitNanos();
        return response.grant() == null
                && response.constraint() != PermitResponse.Constraint.NONE
                && request.limiterKey().rule().mode() != Rule.Mode.SHADOW
                && maxWaitNanos > 0
                && response.delayNanos() <= maxWaitNanos;
    }

    /** Applies {@code response} to {@code state}, which is locked, if the request is valid for that state and cost. */
    void applyResponse(
            PermitResponse response,
            long requestNumber,
            LimiterState state,
            ClusterLimit limit,
            long cost,
            long nowNanos) {
        if (request.cost() != cost
                || !request.limiterKey().equals(createLimiterKey(state))
                || !store.equals(limit.getScope().store())) {
            return;
        }
        appliedState = state;
        appliedLimit = limit;
        grant = response.grant();
        limit.setGrantAvailable(grant != null);
        ClusterLease lease = limit.findLease();
        limit.getCache().storeResponse(request, requestNumber, response, nowNanos, state.getInFlight());
        limit.discardLiftedBan(nowNanos);
        if (grant == null) {
            limit.getCache().activateDelay(request, lease);
        }
        if (lease != null && request.requestedLeaseAmount() > 0) {
            leaseAccepted =
                    lease.tryAcceptLease(grant == null ? RateLease.NONE : grant.lease(), requestedAtNanos, nowNanos);
        }
    }

    boolean hasGrantFor(ClusterLimit limit) {
        return grant != null && appliedLimit == limit;
    }

    /** Marks the grant as used by an admitted call, and returns it. The state is locked. */
    PermitResponse.Grant consumeGrant() {
        ClusterLimit limit = Objects.requireNonNull(appliedLimit);
        grantConsumed = true;
        limit.getCache().activateDelay(request, limit.findLease());
        return Objects.requireNonNull(grant);
    }

    /** Undoes {@link #consumeGrant}, so that the grant is refunded. The state is locked. */
    void restoreGrant() {
        grantConsumed = false;
    }

    /** Invalidates the cached delay if a refund makes it obsolete. The call is evaluated, and the state still locked. */
    void finishEvaluation() {
        if (appliedLimit == null) {
            return;
        }
        appliedLimit.setGrantAvailable(false);
        ResponseCache cache = appliedLimit.getCache();
        cache.restoreNewestResponse(grantConsumed);
        if (grant != null && !grantConsumed) {
            cache.recordRefund();
            cache.addCostSinceResponse(-request.cost());
        } else if (cache.getRefundCount() != refundCountAtRequest) {
            cache.invalidateDelay();
        }
    }

    /** Returns the unused parts of {@code received} to the store. No spin lock is held. */
    void releaseUnusedGrant(PermitResponse.Grant received, EngineExecutors executors) {
        if (!grantConsumed) {
            refundGrant(received);
        }
        RateLease grantedLease = received.lease();
        if (leaseAccepted) {
            LimiterState state = Objects.requireNonNull(appliedState);
            ClusterLease clusterLease =
                    Objects.requireNonNull(Objects.requireNonNull(appliedLimit).findLease());
            var _ = executors.schedule(
                    () -> expireLease(state, clusterLease, grantedLease), clusterLease.getHoldNanos());
        } else if (grantedLease.amount() > 0) {
            store.reconcileLease(request.limiterKey(), grantedLease);
        }
    }

    private void refundGrant(PermitResponse.Grant received) {
        LimiterKey limiterKey = request.limiterKey();
        if (limiterKey.rule().rateConfig() != null) {
            long cost = request.cost();
            scope.reporter()
                    .sendUpdate(limiterKey, target -> target.refundCost(limiterKey, received.timestamp(), cost));
        }
        if (received.slot() instanceof ClusterStore.ConcurrencySlot slot) {
            slot.release();
        }
        // Another call's request may have overtaken this refund, so its delay must not stay cached. The response of an
        // aborted call was never applied.
        LimiterState state = Objects.requireNonNullElse(appliedState, requestState);
        state.runLocked(() -> {
            if (ClusterLimit.findLimit(state) instanceof ClusterLimit limit) {
                limit.getCache().recordRefund();
            }
        });
    }

    /** Reconciles a lease that no later request has returned, so that an idle node holds no capacity. */
    private void expireLease(LimiterState state, ClusterLease clusterLease, RateLease grantedLease) {
        RateLease closed;
        state.lock();
        try {
            closed = clusterLease.holdsLease(grantedLease) ? clusterLease.closeLease() : null;
        } finally {
            state.unlock();
        }
        if (closed != null) {
            store.reconcileLease(request.limiterKey(), closed);
        }
    }
}
