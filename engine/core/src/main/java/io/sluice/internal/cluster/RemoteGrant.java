package io.sluice.internal.cluster;

import io.sluice.Outcome;
import io.sluice.internal.admission.CompletionCallback;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.PermitResponse;
import org.jspecify.annotations.Nullable;

/**
 * What an admitted call sends to the cluster store, even if a reload has replaced its rule: the release of a concurrency
 * slot, its outcome under {@code counts=failures}, and its cost if it was admitted in an outage. The grants of one call
 * form a linked list.
 */
final class RemoteGrant implements CompletionCallback {
    private final BoundRule rule;
    private final ClusterSnapshot scope;
    private final LimiterKey limiterKey;
    private final long cost;
    private final long admittedAtNanos;
    private final @Nullable RemoteGrant next;

    /** Null if the call was admitted without the store's grant, as in an outage. */
    private final PermitResponse.@Nullable Grant grant;

    /** Written before the permit is published. */
    private ClusterStore.@Nullable ConcurrencySlot slot;

    /** {@code state} is locked, and its rule has {@code scope=cluster}. */
    RemoteGrant(
            LimiterState state,
            long cost,
            long admittedAtNanos,
            PermitResponse.@Nullable Grant grant,
            @Nullable RemoteGrant next) {
        rule = state.getBoundRule();
        scope = (ClusterSnapshot) rule.getScope();
        limiterKey = PermitExchange.createLimiterKey(state);
        slot = grant == null ? null : grant.slot();
        this.cost = cost;
        this.admittedAtNanos = admittedAtNanos;
        this.grant = grant;
        this.next = next;
    }

    /** Returns whether a call that {@code rule} admits has anything to send to the store. */
    static boolean isRequiredBy(BoundRule rule) {
        return rule.isClustered()
                && (rule.getRule().concurrency() != null || rule.refundsSuccesses() || isChargedLater(rule));
    }

    /** Records the slot and the cost for each rule that admitted the call without a grant. No spin lock is held. */
    void registerUngrantedUsage() {
        if (grant == null && rule.getRule().concurrency() != null) {
            slot = scope.store().registerSlot(limiterKey);
        }
        if (isChargedLater(rule) && !countsFailuresOnly()) {
            scope.reporter().recordCall(limiterKey, admittedAtNanos, cost);
        }
        if (next != null) {
            next.registerUngrantedUsage();
        }
    }

    @Override
    public void handleCompletion(@Nullable Outcome outcome, boolean release) {
        try {
            if (outcome != null && countsFailuresOnly()) {
                reportOutcome(rule.isSuccess(outcome));
            }
        } finally {
            if (slot != null && release) {
                slot.release();
            }
            if (next != null) {
                next.handleCompletion(outcome, release);
            }
        }
    }

    private static boolean isChargedLater(BoundRule rule) {
        return !rule.isEnforcedRemotely() && rule.getRule().rateConfig() != null;
    }

    private boolean countsFailuresOnly() {
        return rule.getRule().rateConfig() instanceof Rule.RateConfig config && config.failuresOnly();
    }

    private void reportOutcome(boolean success) {
        UsageReporter reporter = scope.reporter();
        if (grant != null) {
            long timestamp = grant.timestamp();
            reporter.sendUpdate(
                    limiterKey,
                    success
                            ? store -> store.refundCost(limiterKey, timestamp, cost)
                            : store -> store.confirmCost(limiterKey, timestamp, cost));
        } else if (!success && isChargedLater(rule)) {
            reporter.recordCall(limiterKey, admittedAtNanos, cost);
        }
    }
}
