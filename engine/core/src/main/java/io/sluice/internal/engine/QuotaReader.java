package io.sluice.internal.engine;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Quota;
import io.sluice.internal.cluster.ClusterLimit;
import io.sluice.internal.cluster.OutageLimit;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.RateLimit;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.plan.GuardPlan;
import io.sluice.internal.state.LimiterState;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Reads the remaining rate capacity and the ban of a limiter state, from its local limits or its cluster limit. */
final class QuotaReader {
    private QuotaReader() {}

    /** Implements {@link Guard#getQuotas}. It does not start tracking a key. */
    static List<Quota> readQuotas(GuardPlan plan, Call call, EngineClock clock) {
        List<Quota> quotas = new ArrayList<>();
        for (CompiledRule rule : plan.findQuotaRules(call)) {
            LimiterState state = rule.peekState(call);
            state.lock();
            try {
                state.revokeLeases();
                addQuotas(quotas, rule.getRule().id(), state, clock.readNanos());
            } finally {
                state.unlockUnmodified();
            }
        }
        return quotas;
    }

    /** {@code state} is locked. */
    static long readRemainingBanNanos(LimiterState state, long nowNanos) {
        if (ClusterLimit.findLimit(state) instanceof ClusterLimit limit) {
            return limit.getRemainingBanNanos(nowNanos);
        }
        long knownBanNanos = Limit.findFirst(state.getLimits(), OutageLimit.class) instanceof OutageLimit outageLimit
                ? outageLimit.getRemainingBanNanos(nowNanos)
                : 0;
        return Limit.findFirst(state.getLimits(), BanLimit.class) instanceof BanLimit ban
                ? Math.max(knownBanNanos, ban.getRemainingNanos(state, nowNanos))
                : knownBanNanos;
    }

    private static void addQuotas(List<Quota> quotas, String ruleId, LimiterState state, long nowNanos) {
        long banNanos = readRemainingBanNanos(state, nowNanos);
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit instanceof ClusterLimit clusterLimit) {
                quotas.addAll(clusterLimit.getQuotas(nowNanos));
            } else if (limit instanceof RateLimit rate) {
                long used = rate.getUsedPermits(state, nowNanos);
                long remaining = banNanos > 0 ? 0 : Math.max(0, rate.getCapacity() - used);
                long resetNanos = Math.max(banNanos, rate.computeResetNanos(state, nowNanos));
                if (Limit.findFirst(state.getLimits(), OutageLimit.class) instanceof OutageLimit outageLimit) {
                    remaining = outageLimit.countAvailablePermits(nowNanos, remaining);
                    resetNanos = Math.max(resetNanos, outageLimit.computeDelayNanos(nowNanos, 1));
                }
                Duration reset = Duration.ofNanos(resetNanos);
                quotas.add(new Quota(ruleId, rate.getPermitsPerPeriod(), rate.getPeriod(), remaining, reset));
            }
        }
    }
}
