package io.sluice.internal.state;

import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.rule.Rule;
import org.jspecify.annotations.Nullable;

/**
 * Adapts a rule's limits to its {@code scope}. The default methods implement {@code scope=node}, and the cluster package
 * implements the others. A rule is bound again whenever its scope object changes by {@code equals}.
 */
public interface RuleScope {
    /** {@code scope=node}. */
    RuleScope NODE = new RuleScope() {};

    /** Returns whether {@code rule} has {@code scope=cluster}, whether or not the cluster store is available. */
    default boolean isClustered(Rule rule) {
        return false;
    }

    /** Returns whether the cluster store currently enforces the rates and concurrency of {@code rule}. */
    default boolean isEnforcedRemotely(Rule rule) {
        return false;
    }

    /** Returns the rates that apply to this node's calls, or null if none apply. */
    default Rule.@Nullable RateConfig getEffectiveRates(Rule rule) {
        return rule.rateConfig();
    }

    /** Returns the concurrency limit that applies to this node's calls, or null if none applies. */
    default Rule.@Nullable Concurrency getEffectiveConcurrency(Rule rule) {
        return rule.concurrency();
    }

    /** Returns {@code localChain} with the scope's own limit, if it has one, in front. */
    default @Nullable Limit prependScopeLimit(Rule rule, @Nullable Limit localChain) {
        return localChain;
    }

    /** Returns the usage that the locally enforced {@code successor} continues from. This scope created {@code chain}. */
    default LimitChain exportRateUsage(
            LimitChain chain, Rule successor, RuleScope successorScope, long startEpochNanos) {
        return chain;
    }

    /** Passes the usage of {@code previous} to {@code chain}, which this scope created. */
    default void importRateUsage(LimitChain chain, LimitChain previous, Rule predecessor, RuleScope predecessorScope) {}
}
