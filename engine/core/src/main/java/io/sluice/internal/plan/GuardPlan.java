package io.sluice.internal.plan;

import io.sluice.Call;
import io.sluice.Outcome;
import io.sluice.internal.plan.CompiledRule.Role;
import io.sluice.internal.state.BoundRule;
import io.sluice.rule.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The rules of one {@link RuleSetVersion}, compiled for one guard. It is immutable. */
public final class GuardPlan {
    private static final Comparator<Rule> BY_ID = Comparator.comparing(Rule::id);

    private final AccessFilter accessFilter;
    private final MatchedRules unconditionalRules;
    private final RuleIndex conditionalRules;
    private final RuleIndex quotaRules;
    private final List<Rule> rules;
    private final BitSet failureStatuses = new BitSet(0);
    private final long slowCallThresholdNanos;

    public GuardPlan(RuleSetVersion version, GuardContext guard) {

        AttributeReader attributeReader = new AttributeReader(
                guard.resource(), version.getRules().getGlobalConfig().callerAttribute());
        List<CompiledRule> compiled = compileRules(version, guard, attributeReader);
        accessFilter = new AccessFilter(compiled, attributeReader, version, guard.clock());
        unconditionalRules = new MatchedRules(
                compiled.stream().filter(rule -> !rule.isConditional()).toList());
        conditionalRules = new RuleIndex(
                compiled.stream().filter(CompiledRule::isConditional).toList(), attributeReader, version);
        List<CompiledRule> primaryRules = compiled.stream()
                .filter(rule -> rule.getRole() == Role.PRIMARY)
                .sorted(Comparator.comparing(CompiledRule::getRule, BY_ID))
                .toList();
        quotaRules = new RuleIndex(
                primaryRules.stream()
                        .filter(rule ->
                                rule.isEnforced() && rule.getRule().response().quotaHeaders())
                        .toList(),
                attributeReader,
                version);
        rules = primaryRules.stream().map(CompiledRule::getRule).toList();
        rules.forEach(rule -> rule.failureStatuses().forEach(failureStatuses::set));
        slowCallThresholdNanos = rules.stream()
                .flatMap(rule -> Stream.ofNullable(rule.breaker()))
                .filter(breaker -> breaker.slowRatio() > 0)
                .map(Rule.Breaker::slowCallThreshold)
                .mapToLong(Duration::toNanos)
                .min()
                .orElse(Long.MAX_VALUE);
    }

    public AccessFilter getAccessFilter() {
        return accessFilter;
    }

    /** Returns the rules that match every call. */
    public MatchedRules getUnconditionalRules() {
        return unconditionalRules;
    }

    /** Returns the rules with {@code when} or {@code unless}, in lock order. */
    public RuleIndex getConditionalRules() {
        return conditionalRules;
    }

    /** Returns the rules that guard the resource, sorted by id. */
    public List<Rule> getRules() {
        return rules;
    }

    /** Returns those of {@link #getRules} that match {@code call}. */
    public List<Rule> findMatchingRules(Call call) {
        if (conditionalRules.getRuleCount() == 0) {
            return rules;
        }
        List<CompiledRule> matches = conditionalRules.findMatches(call);
        Collections.addAll(matches, unconditionalRules.getRules());
        List<Rule> matchingRules = new ArrayList<>(matches.size());
        for (CompiledRule rule : matches) {
            if (rule.getRole() == Role.PRIMARY) {
                matchingRules.add(rule.getRule());
            }
        }
        matchingRules.sort(BY_ID);
        return Collections.unmodifiableList(matchingRules);
    }

    /** Returns the enforced rules with {@code response.quota-headers} that match {@code call}, sorted by id. */
    public List<CompiledRule> findQuotaRules(Call call) {
        return quotaRules.findMatches(call);
    }

    /** Returns the shortest {@code breaker.slow-after}, or {@link Long#MAX_VALUE} if no breaker measures latency. */
    public long getSlowCallThresholdNanos() {
        return slowCallThresholdNanos;
    }

    /** Returns whether every rule classifies {@code outcome} as a success. */
    public boolean isSuccess(Outcome outcome) {
        return outcome.kind() == Outcome.Kind.SUCCESS
                && (outcome.status() <= 0 || !failureStatuses.get(outcome.status()));
    }

    private static List<CompiledRule> compileRules(
            RuleSetVersion version, GuardContext guard, AttributeReader attributeReader) {
        String resource = guard.resource();
        List<CompiledRule> compiled = new ArrayList<>();
        for (Rule rule : version.findRulesForResource(resource)) {
            if (version.findYieldMeter(rule) instanceof BoundRule yieldMeter) {
                boolean measured = rule.yieldTo().stream().anyMatch(pattern -> pattern.matches(resource));
                Role role = measured ? Role.MEASURED : Role.YIELDING;
                compiled.add(new CompiledRule(yieldMeter, role, guard, attributeReader));
            }
            if (rule.matchesResource(resource)) {
                compiled.add(new CompiledRule(version.getPrimaryRule(rule), Role.PRIMARY, guard, attributeReader));
            }
        }
        compiled.sort(Comparator.comparingLong(CompiledRule::getLockOrder));
        return compiled;
    }
}
