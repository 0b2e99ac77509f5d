package io.sluice.console.history;

import io.sluice.Guard;
import io.sluice.Monitor;
import io.sluice.Monitor.RuleStats;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.stats.Usage;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleBiFunction;

/** The lowest limits that apply to all calls of a resource, or NaN if there is none. An instance serves one sample. */
final class EffectiveLimits {
    // Plotting a daily quota in calls per second would imply that calls above that line are rejected.
    private static final Duration MAX_CHARTED_WINDOW = Duration.ofSeconds(10);

    private final Monitor monitor;
    private final Map<String, List<Usage>> usagesByRuleId = new HashMap<>();

    EffectiveLimits(Monitor monitor) {
        this.monitor = monitor;
    }

    double getRatePerSecond(Guard guard) {
        return findLowestLimit(guard, "rate", EffectiveLimits::toCallsPerSecond);
    }

    double getConcurrency(Guard guard) {
        return findLowestLimit(guard, "concurrency", (_, usage) -> usage.limit());
    }

    private double findLowestLimit(Guard guard, String property, ToDoubleBiFunction<Rule, Usage> limitFunction) {
        return guard.getRules().stream()
                .filter(EffectiveLimits::limitsAllCalls)
                .flatMapToDouble(rule -> usagesByRuleId.computeIfAbsent(rule.id(), this::readUsages).stream()
                        .filter(usage -> usage.property().equals(property)
                                && usage.window().compareTo(MAX_CHARTED_WINDOW) <= 0)
                        .mapToDouble(usage -> limitFunction.applyAsDouble(rule, usage)))
                // concurrency=auto reports Integer.MAX_VALUE while it imposes no limit.
                .filter(limit -> limit < Integer.MAX_VALUE)
                .min()
                .orElse(Double.NaN);
    }

    private static double toCallsPerSecond(Rule rule, Usage usage) {
        double callCount = usage.limit();
        long periodNanos = usage.window().toNanos();
        Rule.RateConfig rateConfig = rule.rateConfig();
        if (rateConfig != null && rateConfig.burst() > 0) {
            // A token bucket reports its capacity as the limit. Warm-up scales capacity and rate by the same factor.
            for (Rate rate : rateConfig.rates()) {
                callCount *= rate.periodNanos() == periodNanos ? (double) rate.count() / rateConfig.burst() : 1;
            }
        }
        return callCount * 1e9 / periodNanos;
    }

    private List<Usage> readUsages(String ruleId) {
        RuleStats stats = monitor.getRuleStats(ruleId);
        return stats == null ? List.of() : stats.usage();
    }

    private static boolean limitsAllCalls(Rule rule) {
        return rule.keying() == null
                && rule.yieldTo().isEmpty()
                && rule.conditions().when().isEmpty()
                && rule.conditions().unless().isEmpty();
    }
}
