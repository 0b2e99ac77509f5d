package io.sluice.internal.plan;

import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The rules of a plan that match a call, in lock order, and the properties that follow from them. It is immutable. */
public final class MatchedRules {
    private static final Comparator<CompiledRule> BY_LOCK_ORDER = Comparator.comparingLong(CompiledRule::getLockOrder);

    private final CompiledRule[] rules;
    private final Priority priority;
    private int keyedRuleCount;
    private boolean costAttribute;
    private boolean clustered;
    private boolean loadShedding;
    private boolean breaker;
    private boolean shadowRules;
    private boolean observesOutcomes;

    MatchedRules(List<CompiledRule> matched) {
        rules = matched.toArray(CompiledRule[]::new);
        Arrays.sort(rules, BY_LOCK_ORDER);
        Priority highest = null;
        for (CompiledRule rule : rules) {
            Priority configured = rule.getRule().priority();
            if (configured != null && rule.isEnforced() && (highest == null || configured.compareTo(highest) > 0)) {
                highest = configured;
            }
            keyedRuleCount += rule.isKeyed() ? 1 : 0;
            costAttribute |= rule.hasCostAttribute();
            clustered |= rule.getBoundRule().isClustered();
            loadShedding |= rule.getBoundRule().isLoadShedding();
            shadowRules |= rule.getRule().mode() == Rule.Mode.SHADOW;
            observesOutcomes |= rule.getBoundRule().observesOutcomes();
            breaker |= rule.getRule().breaker() != null;
        }
        priority = highest == null ? Priority.NORMAL : highest;
    }

    /** Returns these rules together with {@code added}. */
    public MatchedRules addRules(List<CompiledRule> added) {
        List<CompiledRule> combined = new ArrayList<>(rules.length + added.size());
        Collections.addAll(combined, rules);
        combined.addAll(added);
        return new MatchedRules(combined);
    }

    /** Returns the internal array, which the caller must not modify. */
    public CompiledRule[] getRules() {
        return rules;
    }

    /** Returns the highest {@code priority} of the enforced rules. */
    public Priority getPriority() {
        return priority;
    }

    public int getKeyedRuleCount() {
        return keyedRuleCount;
    }

    /** Returns whether a rule has {@code cost}. */
    public boolean hasCostAttribute() {
        return costAttribute;
    }

    /** Returns whether a rule has {@code scope=cluster}. */
    public boolean isClustered() {
        return clustered;
    }

    public boolean isLoadShedding() {
        return loadShedding;
    }

    public boolean hasShadowRules() {
        return shadowRules;
    }

    public boolean observesOutcomes() {
        return observesOutcomes;
    }

    public boolean hasBreaker() {
        return breaker;
    }
}
