package io.sluice.internal.plan;

import io.sluice.Rules;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.RuleScope;
import io.sluice.internal.state.RuleState;
import io.sluice.internal.state.StateContext;
import io.sluice.internal.table.KeyTable;
import io.sluice.rule.Attribute;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One version of the rule set, with each rule bound to its state.
 *
 * <p>A reload is atomic because every decision checks {@link #isActive}: under the locks of its limiter states, or just
 * before it uses a lease or a cached rejection. The old version is deactivated before any state sees a new rule.
 */
public final class RuleSetVersion {
    private final Rules rules;
    private final RuleScope sharedScope;
    private final StateContext context;
    private final Map<String, BoundRule> primaryRules = new HashMap<>();
    private final Map<String, BoundRule> yieldMeters = new HashMap<>();
    private final Map<String, List<Rule>> rulesByIndexKey = new HashMap<>();
    private final List<Rule> unindexedRules = new ArrayList<>();
    private final Map<List<BoundRule>, ConditionTree.Step> conditionTrees = new ConcurrentHashMap<>();
    private long nextLockOrder;
    private volatile boolean active = true;

    /**
     * Binds {@code rules}. They do not affect any state until {@link #activateRules}.
     *
     * @param sharedScope the scope of rules with {@code scope=cluster} or {@code scope=split}
     * @param previous the version whose state is kept, or null for the first version
     */
    public RuleSetVersion(Rules rules, RuleScope sharedScope, StateContext context, @Nullable RuleSetVersion previous) {
        this.rules = rules;
        this.sharedScope = sharedScope;
        this.context = context;
        nextLockOrder = previous == null ? 0 : previous.nextLockOrder;
        for (Rule rule : rules.getAll()) {
            String id = rule.id();
            BoundRule predecessor =
                    previous == null || isCallerKeyRedefined(rule, previous) ? null : previous.primaryRules.get(id);
            primaryRules.put(id, bindRule(rule, false, predecessor));
            if (!rule.yieldTo().isEmpty()) {
                yieldMeters.put(id, bindRule(rule, true, previous == null ? null : previous.yieldMeters.get(id)));
            }
            if (rules.getGlobalConfig().enabled() && rule.mode() != Rule.Mode.DISABLED) {
                indexRule(rule);
            }
        }
    }

    public Rules getRules() {
        return rules;
    }

    public RuleScope getSharedScope() {
        return sharedScope;
    }

    public boolean isActive() {
        return active;
    }

    public void deactivate() {
        active = false;
    }

    /** Makes each rule the current version of its state. The previous rule set version is already inactive. */
    public void activateRules() {
        primaryRules.values().forEach(BoundRule::activate);
        yieldMeters.values().forEach(BoundRule::activate);
    }

    /** Returns the key tables of all rules. */
    public Set<KeyTable<?>> getKeyTables() {
        return Stream.concat(primaryRules.values().stream(), yieldMeters.values().stream())
                .flatMap(rule -> Stream.ofNullable(rule.getRuleState().findKeyTable()))
                .collect(Collectors.toSet());
    }

    /** Returns the binding that counts the calls of the rule's own resources. */
    public BoundRule getPrimaryRule(Rule rule) {
        return Objects.requireNonNull(primaryRules.get(rule.id()));
    }

    /** Returns the binding that measures the resources that the rule yields to, or null without {@code yield-to}. */
    public @Nullable BoundRule findYieldMeter(Rule rule) {
        return yieldMeters.get(rule.id());
    }

    /** Returns the enabled rules that guard or measure {@code resource}. */
    Set<Rule> findRulesForResource(String resource) {
        List<Rule> indexed = rulesByIndexKey.getOrDefault(ResourcePattern.computeIndexKey(resource), List.of());
        Set<Rule> matching = new LinkedHashSet<>();
        for (List<Rule> candidates : List.of(indexed, unindexedRules)) {
            for (Rule rule : candidates) {
                if (streamPatterns(rule).anyMatch(pattern -> pattern.matches(resource))) {
                    matching.add(rule);
                }
            }
        }
        return matching;
    }

    /** Returns the tree of {@code boundRules}, which all guards with these rules share, or null if they need none. */
    ConditionTree.@Nullable Step findConditionTree(List<BoundRule> boundRules) {
        return conditionTrees.computeIfAbsent(
                boundRules,
                _ -> ConditionTree.buildTree(boundRules.stream()
                        .map(boundRule -> boundRule.getRule().conditions().when())
                        .toList()));
    }

    /** A change of {@code sluice.caller} is a change of {@code per} for the rules that are keyed by {@code caller}. */
    private boolean isCallerKeyRedefined(Rule rule, RuleSetVersion previous) {
        return !Objects.equals(
                        rules.getGlobalConfig().callerAttribute(),
                        previous.rules.getGlobalConfig().callerAttribute())
                && BoundRule.getKeyAttributes(rule).stream()
                        .anyMatch(attribute -> attribute.kind() == Attribute.Kind.CALLER);
    }

    private BoundRule bindRule(Rule rule, boolean yieldMeter, @Nullable BoundRule predecessor) {
        RuleScope scope = rule.sharedScope() == null ? RuleScope.NODE : sharedScope;
        if (predecessor != null
                && predecessor.getRule().equals(rule)
                && predecessor.getScope().equals(scope)) {
            return predecessor;
        }
        RuleState ruleState = predecessor != null
                        && BoundRule.getKeyAttributes(predecessor.getRule()).equals(BoundRule.getKeyAttributes(rule))
                ? predecessor.getRuleState()
                : new RuleState(rule, context, nextLockOrder++);
        return new BoundRule(rule, yieldMeter, ruleState, scope, context);
    }

    private void indexRule(Rule rule) {
        if (streamPatterns(rule).anyMatch(pattern -> pattern.getIndexKey() == null)) {
            unindexedRules.add(rule);
        } else {
            streamPatterns(rule)
                    .forEach(pattern -> rulesByIndexKey
                            .computeIfAbsent(pattern.getIndexKey(), _ -> new ArrayList<>())
                            .add(rule));
        }
    }

    private static Stream<ResourcePattern> streamPatterns(Rule rule) {
        return Stream.concat(rule.resources().stream(), rule.yieldTo().stream());
    }
}
