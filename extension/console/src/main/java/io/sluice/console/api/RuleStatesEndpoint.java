package io.sluice.console.api;

import io.sluice.Monitor.RuleStats;
import io.sluice.Rules;
import io.sluice.Stats;
import io.sluice.console.edit.EditService;
import io.sluice.console.edit.EditSet;
import io.sluice.console.edit.StoredEdit;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.history.ResourceSample;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.Rule;
import io.sluice.runtime.config.RuleManager;
import io.sluice.stats.Usage;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** {@code api/rule-states}: each rule's statistics, and the origin of each of its values. */
final class RuleStatesEndpoint {
    private final RuleManager ruleManager;
    private final MetricsHistory history;
    private final EditService editService;

    RuleStatesEndpoint(RuleManager ruleManager, MetricsHistory history, EditService editService) {
        this.ruleManager = ruleManager;
        this.history = history;
        this.editService = editService;
    }

    Response listRuleStates(Request request) {
        String resource = request.getQueryParameter("resource");
        String searchText = request.getQueryParameter("match").toLowerCase(Locale.ROOT);
        Rules rules = ruleManager.getSluice().rules();
        Map<String, Long> rejectedByRuleId = new HashMap<>();
        Map<String, Long> shadowRejectedByRuleId = new HashMap<>();
        for (ResourceSample sample : history.getLatestSamples()) {
            // Rereads the counters of a resource that has rejections, so that they are as recent as the rule's others.
            Stats stats = sample.stats().rejections().isEmpty()
                    ? sample.stats()
                    : sample.guard().stats();
            for (Stats.RejectionCount rejections : stats.rejections()) {
                (rejections.shadow() ? shadowRejectedByRuleId : rejectedByRuleId)
                        .merge(rejections.rule(), rejections.count(), Long::sum);
            }
        }
        return Response.ofJson(rules.getAll().stream()
                .filter(rule -> resource.isEmpty() || rule.matchesResource(resource))
                .filter(rule -> (rule.id() + " " + rule.resources())
                        .toLowerCase(Locale.ROOT)
                        .contains(searchText))
                .limit(request.getLimit())
                .map(rule -> ruleManager.getSluice().monitor().getRuleStats(rule.id()))
                .filter(Objects::nonNull)
                .map(stats -> toJson(stats, rules)
                        .with(
                                "refused",
                                rejectedByRuleId.getOrDefault(stats.rule().id(), 0L))
                        .with(
                                "wouldRefuse",
                                shadowRejectedByRuleId.getOrDefault(stats.rule().id(), 0L)))
                .toList());
    }

    private JsonFields toJson(RuleStats stats, Rules rules) {
        Rule rule = stats.rule();
        boolean keyed = rule.keying() != null;
        List<StoredEdit> activeEdits =
                ruleManager.getStatus().quarantinedEdits().containsKey(rule.id())
                        ? List.of()
                        : editService.getStoredEdits().getEditsOf(rule.id());
        List<JsonFields> usages = stats.usage().stream()
                .filter(usage -> !usage.property().equals(ConfigKey.BAN.getName()))
                .map(usage -> toJson(usage, rule))
                .toList();
        return new JsonFields()
                .with("id", rule.id())
                .with("mode", rule.mode())
                .with("refuse", rule.rejectRatio())
                .with("configured", ruleManager.getConfiguredRules().findRule(rule.id()) != null)
                .with("settings", listProperties(rule.id(), rules))
                .with(
                        "edits",
                        activeEdits.stream().map(RuleStatesEndpoint::toJson).toList())
                .with("admitted", stats.admitted())
                .with("failed", stats.failed())
                .with("inFlight", stats.inFlight())
                .with("waiting", stats.waiting())
                .with("usage", usages)
                .with("breaker", stats.breakerState())
                .with("trackedKeys", keyed ? stats.keyCount() : null)
                .with("droppedKeys", keyed ? stats.evictedKeyCount() : null);
    }

    private List<JsonFields> listProperties(String ruleId, Rules rules) {
        Map<String, String> activeValues = rules.keysOf(ruleId);
        Map<String, String> configuredValues = ruleManager.getConfiguredRules().keysOf(ruleId);
        Set<String> overriddenProperties = ruleManager
                .getSluice()
                .monitor()
                .getOverrides()
                .getOrDefault(ruleId, Map.of())
                .keySet();
        Set<String> properties = new LinkedHashSet<>(activeValues.keySet());
        properties.addAll(configuredValues.keySet());
        return properties.stream()
                .map(property -> {
                    String value = activeValues.getOrDefault(property, "");
                    String configuredValue = configuredValues.get(property);
                    String origin = value.isEmpty()
                            ? EditSet.ORIGIN
                            : rules.getOrigin(ConfigKey.RULE_PREFIX + ruleId + "." + property);
                    boolean overridden = overriddenProperties.contains(property);
                    return new JsonFields()
                            .with("key", property)
                            .with("value", value)
                            .with("origin", overridden ? "the application's override" : origin)
                            .with("edited", overridden || origin.equals(EditSet.ORIGIN))
                            .with("configured", value.equals(configuredValue) ? null : configuredValue);
                })
                .toList();
    }

    private static JsonFields toJson(StoredEdit edit) {
        return new JsonFields()
                .with("by", edit.author())
                .with("at", edit.createdAt())
                .with("until", edit.expiresAt());
    }

    private static JsonFields toJson(Usage usage, Rule rule) {
        return new JsonFields()
                .with("key", usage.property() + (rule.keying() == null ? "" : ", fullest key"))
                .with("share", usage.limit() > 0 ? usage.used() / usage.limit() : 1.0)
                .with("text", MessageFormatter.formatUsage(usage, rule));
    }
}
