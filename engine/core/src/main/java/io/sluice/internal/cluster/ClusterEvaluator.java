package io.sluice.internal.cluster;

import io.sluice.internal.admission.AdmissionCommitter;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.FailClosedLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.PermitResponse;
import org.jspecify.annotations.Nullable;

/** The steps that cluster rules add to evaluation and admission. The path is resolved and locked. */
final class ClusterEvaluator {
    /** The limit that rejects a call for which the store has made no decision. */
    private static final Limit NO_RESPONSE_LIMIT = new FailClosedLimit();

    private ClusterEvaluator() {}

    /**
     * Returns a violation for a rule that needs a request, or null if none does. It names a shadow rule only if
     * no enforced rule needs one. Its reason is overload, which the caller receives if no response decides the call.
     *
     * @param acquisition the round trip whose responses are applied to {@code path}, or null
     */
    static @Nullable LimitViolation findUndecidedLimit(
            AdmissionPath path, @Nullable RemoteAcquisition acquisition, long nowNanos) {
        LimitViolation violation = null;
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (ClusterLimit.findLimit(state) instanceof ClusterLimit limit
                    && !limit.canDecideLocally(nowNanos, path.getCost(i), state.getInFlight())
                    && (acquisition == null || acquisition.findGrant(limit) == null)) {
                violation = new LimitViolation(nowNanos, path.getRule(i), state);
                violation.addLimit(path.getRule(i), state, NO_RESPONSE_LIMIT, Limit.UNKNOWN_DELAY);
                if (path.getRule(i).isEnforced()) {
                    break;
                }
            }
        }
        return violation;
    }

    /**
     * Consumes the grants in {@code acquisition} that an admitted call was charged to. The others are refunded later, as
     * is the grant of a call that a shadow rule has only queued.
     *
     * @param skippedRules the result of {@link AdmissionCommitter#consumePermits}
     * @return what the call must send to the store, or null if there is nothing
     */
    static @Nullable RemoteGrant consumeGrants(
            AdmissionPath path,
            @Nullable RemoteAcquisition acquisition,
            boolean @Nullable [] skippedRules,
            long nowNanos) {
        try {
            return createGrants(path, acquisition, skippedRules, nowNanos);
        } catch (Throwable failure) {
            AdmissionCommitter.cancelAdmission(path, null, skippedRules);
            throw failure;
        }
    }

    private static @Nullable RemoteGrant createGrants(
            AdmissionPath path,
            @Nullable RemoteAcquisition acquisition,
            boolean @Nullable [] skippedRules,
            long nowNanos) {
        RemoteGrant grants = null;
        for (int i = 0; i < path.getRuleCount(); i++) {
            if (skippedRules != null && skippedRules[i]) {
                continue;
            }
            LimiterState state = path.getState(i);
            PermitResponse.Grant grant = null;
            if (ClusterLimit.findLimit(state) instanceof ClusterLimit limit && limit.isGrantCharged()) {
                PermitExchange exchange = acquisition == null ? null : acquisition.findGrant(limit);
                grant = exchange == null ? null : exchange.consumeGrant();
            }
            if (RemoteGrant.isRequiredBy(state.getBoundRule())) {
                grants = new RemoteGrant(state, path.getCost(i), nowNanos, grant, grants);
            }
        }
        return grants;
    }

    /** Adds the store's last delays to a rejection that is made without a request, so that it reports the longest. */
    static void addLastKnownDelays(AdmissionPath path, LimitViolation violation, long nowNanos) {
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (path.getRule(i).isEnforced() && ClusterLimit.findLimit(state) instanceof ClusterLimit limit) {
                long delayNanos = limit.getLastKnownDelayNanos(nowNanos, path.getCost(i));
                if (delayNanos > 0) {
                    violation.addLimit(path.getRule(i), state, limit, delayNanos);
                }
            }
        }
    }

    /**
     * Returns an action that records the bans that the rejection at {@code nowNanos} has started during an outage, or
     * null if there are none. A key that has exceeded only a share of its rate may be within the whole rate, so its ban
     * stays local. The action must run after the unlock.
     */
    static @Nullable Runnable findOutageBans(AdmissionPath path, long nowNanos) {
        Runnable action = null;
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            BoundRule rule = state.getBoundRule();
            if (rule.isClustered()
                    && !rule.isEnforcedRemotely()
                    && rule.getRateConfig() instanceof Rule.RateConfig config
                    && Limit.findFirst(state.getLimits(), BanLimit.class) instanceof BanLimit ban
                    && ban.getRemainingNanos(state, nowNanos)
                            == config.banDuration().toNanos()
                    && rule.getScope() instanceof ClusterSnapshot scope
                    && scope.share().getRatio() == 1) {
                LimiterKey limiterKey = PermitExchange.createLimiterKey(state);
                UsageReporter reporter = scope.reporter();
                Runnable previousAction = action;
                action = () -> {
                    reporter.recordBan(
                            limiterKey, nowNanos, config.banDuration().toNanos());
                    if (previousAction != null) {
                        previousAction.run();
                    }
                };
            }
        }
        return action;
    }

    /** Returns when the first cached delay expires. A waiter polls then, because other nodes do not notify it. */
    static long computePollTimeNanos(AdmissionPath path, long nowNanos) {
        long pollAtNanos = EngineClock.NEVER;
        for (int i = 0; i < path.getRuleCount(); i++) {
            if (ClusterLimit.findLimit(path.getState(i)) instanceof ClusterLimit limit
                    && limit.getCache().getValidUntilNanos() > nowNanos) {
                pollAtNanos = Math.min(pollAtNanos, limit.getCache().getValidUntilNanos());
            }
        }
        return pollAtNanos;
    }
}
