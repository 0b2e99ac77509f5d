package io.sluice.internal.plan;

import io.sluice.Call;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.metrics.RejectionCounter;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.KeyNormalizer;
import io.sluice.rule.Rule;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Applies the {@code allow}, {@code deny} and {@code refuse} properties of a plan. It runs before the limits, so no other
 * rule reads the attributes of a call that it rejects.
 */
public final class AccessFilter {
    private final RuleIndex rules;
    private final Set<BoundRule> boundRules;
    private final Set<BoundRule> excludedRules;
    private final AttributeReader attributeReader;
    private final EngineClock clock;

    AccessFilter(
            List<CompiledRule> candidates, AttributeReader attributeReader, RuleSetVersion version, EngineClock clock) {
        List<CompiledRule> accessRules =
                candidates.stream().filter(AccessFilter::hasAccessProperties).toList();
        rules = new RuleIndex(accessRules, attributeReader, version);
        boundRules = accessRules.stream().map(CompiledRule::getBoundRule).collect(Collectors.toUnmodifiableSet());
        excludedRules = Set.of();
        this.attributeReader = attributeReader;
        this.clock = clock;
    }

    private AccessFilter(AccessFilter filter, Set<BoundRule> excludedRules) {
        rules = filter.rules;
        boundRules = filter.boundRules;
        this.excludedRules = excludedRules;
        attributeReader = filter.attributeReader;
        clock = filter.clock;
    }

    public boolean isEmpty() {
        return boundRules.isEmpty();
    }

    /** Returns this filter without the rules of {@code applied}, which a pending call has already passed. */
    public AccessFilter excludeRulesOf(AccessFilter applied) {
        return new AccessFilter(this, applied.boundRules);
    }

    /** Returns the counted rejection of {@code call}, or null if it passes. A denial outranks the {@code refuse} switch. */
    public @Nullable Rejection filterCall(Call call) {
        CompiledRule manuallyRejecting = null;
        RuleIndex.Search search = rules.startSearch();
        for (int i = 0; (i = search.findNextMatch(call, i)) != RuleIndex.NO_MATCH; i++) {
            CompiledRule rule = rules.getRule(i);
            if (!excludedRules.isEmpty() && excludedRules.contains(rule.getBoundRule())) {
                continue;
            }
            if (isDenied(rule, call)) {
                Rejection denial = rejectCall(rule, Reason.DENIED, call);
                if (rule.isEnforced()) {
                    return denial;
                }
            } else if (manuallyRejecting == null && isManuallyRejected(rule, call)) {
                if (rule.isEnforced()) {
                    manuallyRejecting = rule;
                } else {
                    rejectCall(rule, Reason.MANUAL, call);
                }
            }
        }
        return manuallyRejecting == null ? null : rejectCall(manuallyRejecting, Reason.MANUAL, call);
    }

    /** Reads the attributes that the filter depends on, without a decision. */
    public void readAttributes(Call call) {
        for (CompiledRule rule : rules.findMatches(call)) {
            var _ = isDenied(rule, call);
        }
    }

    private static boolean hasAccessProperties(CompiledRule rule) {
        Rule.Conditions conditions = rule.getRule().conditions();
        return rule.getRole() == CompiledRule.Role.PRIMARY
                && (rule.getRule().rejectRatio() > 0
                        || !conditions.allow().isEmpty()
                        || !conditions.deny().isEmpty());
    }

    private boolean isDenied(CompiledRule rule, Call call) {
        Rule.Conditions conditions = rule.getRule().conditions();
        return attributeReader.matchesAny(call, conditions.deny())
                || (!conditions.allow().isEmpty() && !attributeReader.matchesAny(call, conditions.allow()));
    }

    /** With {@code per}, the switch always rejects the same keys. Without it, it rejects evenly spaced calls. */
    private static boolean isManuallyRejected(CompiledRule rule, Call call) {
        double ratio = rule.getRule().rejectRatio();
        if (ratio <= 0 || ratio >= 1) {
            return ratio >= 1;
        }
        if (rule.isKeyed()) {
            return KeyNormalizer.hashToUnitInterval(rule.computeKey(call)) < ratio;
        }
        double callIndex = (double) rule.getBoundRule().getRuleState().countManualSwitchCall();
        return Math.floor((callIndex + 1) * ratio) > Math.floor(callIndex * ratio);
    }

    private Rejection rejectCall(CompiledRule rule, Reason reason, Call call) {
        RejectionCounter counter = rule.getRejectionCounter(reason);
        Rejection rejection = counter.countRejection(reason == Reason.DENIED ? 0 : Limit.DEFAULT_RETRY_AFTER_NANOS);
        long nowNanos = clock.readNanos();
        if (counter.trySample(nowNanos)) {
            rule.logRejection(rejection, nowNanos, rule.isKeyed() ? rule.computeKey(call) : null, null);
        }
        return rejection;
    }
}
