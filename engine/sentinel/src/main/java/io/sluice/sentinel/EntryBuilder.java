package io.sluice.sentinel;

import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import io.sluice.rule.Rate;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Builds the Sentinel entry that is closest to a rule. The result may be lossy; {@code RuleExport} keeps it only if it
 * translates back to the rule.
 */
final class EntryBuilder {
    /** The value of an unset threshold in a system rule. */
    private static final int DISABLED = -1;

    private static final int RATE_SCALE = 6;

    private final Rule rule;
    private final Map<String, Object> fields = new LinkedHashMap<>();

    private EntryBuilder(Rule rule) {
        this.rule = rule;
    }

    /** Returns whether {@code rule} has a breaker, and applies to fewer than all resources. */
    static boolean isSpecificBreaker(Rule rule) {
        return rule.breaker() != null
                && !rule.resources().stream().map(Object::toString).toList().equals(ResourceNames.ALL_RESOURCES);
    }

    /**
     * Returns the fields of the entry.
     *
     * @param hasSpecificBreakers whether {@link #isSpecificBreaker} is true for any active rule
     */
    static Map<String, Object> buildFields(Rule rule, SentinelType type, boolean hasSpecificBreakers) {
        var builder = new EntryBuilder(rule);
        switch (type) {
            case FLOW -> builder.addFlowFields();
            case DEGRADE -> builder.addDegradeFields(hasSpecificBreakers);
            case AUTHORITY -> builder.addAuthorityFields();
            case SYSTEM -> builder.addSystemFields();
        }
        return builder.fields;
    }

    private void addResourceFields() {
        List<ResourcePattern> resources = rule.resources();
        boolean regex = ResourceNames.requiresRegex(resources);
        fields.put(
                "resource",
                regex ? ResourceNames.toRegex(resources) : ResourceNames.toSentinelName(resources.getFirst()));
        fields.put("regex", regex);
        fields.put("limitApp", FlowTranslator.ALL_CALLERS);
    }

    private void addFlowFields() {
        addResourceFields();
        fields.put("strategy", FlowTranslator.STRATEGY_DIRECT);
        for (Condition condition : rule.conditions().when()) {
            List<String> literals = condition.getLiterals();
            if (condition.getAttribute().kind() == Attribute.Kind.CALLER) {
                fields.put("limitApp", literals.isEmpty() ? FlowTranslator.OTHER_CALLERS : literals.getFirst());
            } else if (!literals.isEmpty()) {
                fields.put("strategy", FlowTranslator.STRATEGY_CHAIN);
                fields.put("refResource", ResourceNames.toSentinelName(literals.getFirst()));
            }
        }
        if (!rule.yieldTo().isEmpty()) {
            fields.put("strategy", FlowTranslator.STRATEGY_RELATED);
            fields.put(
                    "refResource", ResourceNames.toSentinelName(rule.yieldTo().getFirst()));
        }
        fields.put("controlBehavior", 0);
        fields.put("warmUpPeriodSec", FlowTranslator.DEFAULT_WARM_UP_SECONDS);
        fields.put("maxQueueingTimeMs", FlowTranslator.DEFAULT_MAX_WAIT_MILLIS);
        if (rule.rateConfig() instanceof Rule.RateConfig rateConfig) {
            addRateFields(rateConfig);
        } else if (rule.concurrency() instanceof Rule.Concurrency.Fixed(int limit)) {
            fields.put("grade", FlowTranslator.GRADE_CONCURRENCY);
            fields.put("count", limit);
        }
        fields.put("clusterMode", rule.sharedScope() != null);
        if (rule.sharedScope() != null) {
            addClusterConfig();
        }
    }

    private void addRateFields(Rule.RateConfig rateConfig) {
        Rate rate = rateConfig.rates().getFirst();
        boolean paced = rateConfig.algorithm() == Rule.Algorithm.LEAKY_BUCKET;
        boolean hasWarmUp = !rateConfig.warmUp().isZero();
        fields.put("grade", FlowTranslator.GRADE_RATE);
        fields.put("count", toCountPerSecond(rate));
        fields.put(
                "controlBehavior",
                (paced ? FlowTranslator.BEHAVIOR_PACING : 0) | (hasWarmUp ? FlowTranslator.BEHAVIOR_WARM_UP : 0));
        if (hasWarmUp) {
            fields.put("warmUpPeriodSec", rateConfig.warmUp().toSeconds());
        }
        if (paced) {
            Rule.Queueing queueing = rule.queueing();
            long maxWaitNanos = queueing == null ? 0 : queueing.maxWaitNanos();
            fields.put("maxQueueingTimeMs", Duration.ofNanos(maxWaitNanos).toMillis());
        }
        if (rateConfig.burst() > rate.count()) {
            fields.put("burstCount", rateConfig.burst() - rate.count());
        }
    }

    private void addClusterConfig() {
        var clusterConfig = new LinkedHashMap<String, Object>();
        clusterConfig.put("flowId", 1 + Integer.toUnsignedLong(rule.id().hashCode()));
        clusterConfig.put("thresholdType", 1);
        clusterConfig.put("fallbackToLocalWhenFail", rule.sharedScope() == Rule.SharedScope.CLUSTER_OR_SPLIT);
        if (rule.rateConfig() instanceof Rule.RateConfig rateConfig) {
            clusterConfig.put(
                    "windowIntervalMs",
                    Duration.ofNanos(rateConfig.rates().getFirst().periodNanos())
                            .toMillis());
        }
        fields.put("clusterConfig", clusterConfig);
    }

    private void addDegradeFields(boolean hasSpecificBreakers) {
        Rule.Breaker breaker = rule.breaker();
        if (breaker == null) {
            return;
        }
        addResourceFields();
        // Unlike the expression .*, a default rule skips the resources that have their own breaker.
        if (!isSpecificBreaker(rule)
                && (!hasSpecificBreakers || !rule.conditions().unless().isEmpty())) {
            fields.put("resource", DegradeTranslator.DEFAULT_RESOURCE);
            fields.put("regex", false);
        }
        fields.put("minRequestAmount", breaker.minCallsForRatios());
        if (breaker.slowRatio() > 0) {
            fields.put("grade", DegradeTranslator.GRADE_SLOW_RATIO);
            fields.put("count", breaker.slowCallThreshold().toMillis());
            fields.put("slowRatioThreshold", toSentinelRatio(breaker.slowRatio()));
        } else if (breaker.errorRatio() > 0) {
            fields.put("grade", DegradeTranslator.GRADE_ERROR_RATIO);
            fields.put("count", toSentinelRatio(breaker.errorRatio()));
        } else {
            fields.put("grade", DegradeTranslator.GRADE_ERROR_COUNT);
            fields.put("count", breaker.errorCount() - 1);
            fields.put("minRequestAmount", Math.max(1, breaker.minCallsForCount()));
        }
        fields.put("statIntervalMs", breaker.window().toMillis());
        fields.put("timeWindow", breaker.openDuration().toSeconds());
    }

    private void addAuthorityFields() {
        addResourceFields();
        boolean isAllowList = !rule.conditions().allow().isEmpty();
        List<Condition> conditions =
                isAllowList ? rule.conditions().allow() : rule.conditions().deny();
        fields.put(
                "limitApp",
                conditions.isEmpty()
                        ? ""
                        : String.join(",", conditions.getFirst().getLiterals()));
        fields.put("strategy", isAllowList ? AuthorityTranslator.STRATEGY_ALLOW : AuthorityTranslator.STRATEGY_DENY);
    }

    private void addSystemFields() {
        Rule.Overload overload = Objects.requireNonNullElse(rule.overload(), new Rule.Overload(0, 0, Duration.ZERO));
        Rule.RateConfig rateConfig = rule.rateConfig();
        fields.put(
                "qps", rateConfig != null ? toCountPerSecond(rateConfig.rates().getFirst()) : DISABLED);
        fields.put("maxThread", rule.concurrency() instanceof Rule.Concurrency.Fixed(int limit) ? limit : DISABLED);
        fields.put(
                "avgRt",
                toSystemThreshold(BigDecimal.valueOf(overload.maxLatency().toNanos(), 6)));
        fields.put("highestSystemLoad", toSystemThreshold(BigDecimal.valueOf(overload.maxLoad())));
        fields.put("highestCpuUsage", toSystemThreshold(BigDecimal.valueOf(overload.maxCpu())));
    }

    /** Rounds away the increment that {@link DegradeTranslator} adds, so that both 50% and 50.0001% become 0.5. */
    static BigDecimal toSentinelRatio(double ratio) {
        return BigDecimal.valueOf(ratio).setScale(DegradeTranslator.RATIO_SCALE - 1, RoundingMode.HALF_UP);
    }

    /** The result is rounded, because the parser rounded the period of a fractional rate to a nanosecond. */
    private static BigDecimal toCountPerSecond(Rate rate) {
        return BigDecimal.valueOf(rate.count())
                .divide(BigDecimal.valueOf(rate.periodNanos(), 9), RATE_SCALE, RoundingMode.HALF_UP);
    }

    private static BigDecimal toSystemThreshold(BigDecimal threshold) {
        return threshold.signum() > 0 ? threshold : BigDecimal.valueOf(DISABLED);
    }
}
