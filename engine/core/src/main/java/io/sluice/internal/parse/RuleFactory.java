package io.sluice.internal.parse;

import static io.sluice.internal.parse.ConfigKey.*;

import io.sluice.internal.match.CompiledCondition;
import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import io.sluice.rule.Rate;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds the {@link Rule} of {@code section}. An invalid property has its default value. */
record RuleFactory(ConfigSection section, AliasResolver aliases) {
    Rule createRule() {
        return new Rule(
                section.getRuleId(),
                resolveResources(),
                section.getEnum(MODE, Rule.Mode.class),
                new Rule.Conditions(
                        compileConditions(WHEN),
                        compileConditions(UNLESS),
                        compileConditions(ALLOW),
                        compileConditions(DENY)),
                createKeying(),
                createRateConfig(),
                createConcurrency(),
                createQueueing(),
                createBreaker(),
                createIsolation(),
                createOverload(),
                section.isSet(PRIORITY) ? section.getEnum(PRIORITY, Rule.Priority.class) : null,
                resolvePatterns(YIELD_TO),
                section.getDouble(REFUSE),
                StatusSet.of(section.getList(FAILURE_STATUS, StatusSet.Range.class)),
                new Rule.Response(
                        section.getInt(RESPONSE_STATUS),
                        section.getValue(RESPONSE_TYPE, String.class),
                        section.getValue(RESPONSE_BODY, String.class),
                        section.getBoolean(RESPONSE_QUOTA_HEADERS)),
                getSharedScope());
    }

    private List<ResourcePattern> resolveResources() {
        return section.isSet(RESOURCE)
                ? resolvePatterns(RESOURCE)
                : aliases.resolvePattern(ResourcePatternParser.createLiteral(section.getRuleId()));
    }

    private List<ResourcePattern> resolvePatterns(ConfigKey property) {
        return section.getList(property, ResourcePattern.class).stream()
                .flatMap(pattern -> aliases.resolvePattern(pattern).stream())
                .toList();
    }

    private List<Condition> compileConditions(ConfigKey property) {
        boolean ignoreCase = section.getBoolean(IGNORE_CASE);
        return section.getList(property, ParsedCondition.class).stream()
                .map(aliases::resolveCondition)
                .<Condition>map(condition -> new CompiledCondition(
                        condition.attribute(), condition.values(), ignoreCase, ConditionParser.format(condition)))
                .toList();
    }

    private Rule.@Nullable Keying createKeying() {
        List<Attribute> attributes = section.getList(PER, Attribute.class);
        return attributes.isEmpty()
                ? null
                : new Rule.Keying(attributes, section.getBoolean(IGNORE_CASE), section.getInt(MAX_KEYS));
    }

    private Rule.@Nullable RateConfig createRateConfig() {
        List<Rate> rates = section.getList(RATE, Rate.class);
        if (rates.isEmpty()) {
            return null;
        }
        return new Rule.RateConfig(
                rates,
                section.isSet(BURST) ? Rule.Algorithm.TOKEN_BUCKET : section.getEnum(ALGORITHM, Rule.Algorithm.class),
                // A zero rate rejects every call, so its bucket must not start with tokens.
                rates.getFirst().count() == 0 ? 0 : section.getLong(BURST),
                section.getDuration(WARM_UP),
                section.getDuration(BAN),
                section.getValue(COST, Attribute.class),
                section.hasKeyword(COUNTS, "failures"));
    }

    private Rule.@Nullable Concurrency createConcurrency() {
        if (section.hasKeyword(CONCURRENCY, "auto")) {
            int maxLimit = section.getInt(MAX_CONCURRENCY);
            return new Rule.Concurrency.Auto(
                    section.getInt(MIN_CONCURRENCY), maxLimit == 0 ? Integer.MAX_VALUE : maxLimit);
        }
        return section.getValue(CONCURRENCY, Long.class) == null
                ? null
                : new Rule.Concurrency.Fixed(section.getInt(CONCURRENCY));
    }

    private Rule.@Nullable Queueing createQueueing() {
        if (section.hasKeyword(MAX_WAIT, "forever")) {
            return new Rule.Queueing(
                    Long.MAX_VALUE, section.isSet(MAX_WAITING) ? section.getInt(MAX_WAITING) : Integer.MAX_VALUE);
        }
        Duration maxWait = section.getDuration(MAX_WAIT);
        return maxWait.isZero() ? null : new Rule.Queueing(maxWait.toNanos(), section.getInt(MAX_WAITING));
    }

    private Rule.@Nullable Breaker createBreaker() {
        if (!section.isAnySet(BREAKER_ERROR_RATIO, BREAKER_ERROR_COUNT, BREAKER_SLOW_RATIO)) {
            return null;
        }
        int minCalls = section.getInt(BREAKER_MIN_CALLS);
        return new Rule.Breaker(
                section.getDouble(BREAKER_ERROR_RATIO),
                section.getInt(BREAKER_ERROR_COUNT),
                section.getDouble(BREAKER_SLOW_RATIO),
                section.getDuration(BREAKER_SLOW_AFTER),
                section.getDuration(BREAKER_WINDOW),
                minCalls,
                section.isSet(BREAKER_MIN_CALLS) ? minCalls : 0,
                section.getDuration(BREAKER_OPEN_FOR),
                section.getInt(BREAKER_PROBES));
    }

    private Rule.@Nullable Isolation createIsolation() {
        return section.isAnySet(TIMEOUT, POOL)
                ? new Rule.Isolation(section.getDuration(TIMEOUT), section.getInt(POOL), section.getInt(MAX_WAITING))
                : null;
    }

    private Rule.@Nullable Overload createOverload() {
        return section.isAnySet(MAX_CPU, MAX_LOAD, MAX_LATENCY)
                ? new Rule.Overload(
                        section.getDouble(MAX_CPU), section.getDouble(MAX_LOAD), section.getDuration(MAX_LATENCY))
                : null;
    }

    private Rule.@Nullable SharedScope getSharedScope() {
        if (!section.hasKeyword(SCOPE, "cluster")) {
            return section.hasKeyword(SCOPE, "split") ? Rule.SharedScope.SPLIT : null;
        }
        if (section.hasKeyword(ON_OUTAGE, "split")) {
            return Rule.SharedScope.CLUSTER_OR_SPLIT;
        }
        return section.hasKeyword(ON_OUTAGE, "admit")
                ? Rule.SharedScope.CLUSTER_OR_ADMIT
                : Rule.SharedScope.CLUSTER_OR_REJECT;
    }
}
