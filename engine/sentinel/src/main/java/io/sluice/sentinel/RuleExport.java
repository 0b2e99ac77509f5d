package io.sluice.sentinel;

import io.sluice.Rules;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.Rule;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The rules that one type of Sentinel's JSON can express. A rule qualifies if its closest entry translates back to an
 * equal rule. This round trip replaces a list of supported properties, so a property that Sentinel lacks is never
 * silently dropped.
 *
 * @param entries the JSON fields, by rule id
 * @param drafts the translation of each entry, by rule id
 */
record RuleExport(Map<String, Map<String, Object>> entries, Map<String, RuleDraft> drafts) {
    static RuleExport of(Rules activeRules, SentinelType type) {
        Rules rules = removeAliases(activeRules);
        var entries = new LinkedHashMap<String, Map<String, Object>>();
        boolean hasSpecificBreakers = rules.getAll().stream().anyMatch(EntryBuilder::isSpecificBreaker);
        rules.getAll()
                .forEach(rule -> entries.put(rule.id(), EntryBuilder.buildFields(rule, type, hasSpecificBreakers)));
        // A translation can depend on the other entries, as limitApp=other does. So first test each independent entry
        // alone, then test all together until no more are removed.
        entries.entrySet()
                .removeIf(entry -> !dependsOnOtherEntries(entry.getValue())
                        && findRoundTripDrafts(rules, type, Map.of(entry.getKey(), entry.getValue()))
                                .isEmpty());
        Map<String, RuleDraft> drafts = findRoundTripDrafts(rules, type, entries);
        while (entries.keySet().retainAll(drafts.keySet())) {
            drafts = findRoundTripDrafts(rules, type, entries);
        }
        return new RuleExport(entries, drafts);
    }

    private static boolean dependsOnOtherEntries(Map<String, Object> fields) {
        return FlowTranslator.OTHER_CALLERS.equals(fields.get("limitApp"))
                || DegradeTranslator.DEFAULT_RESOURCE.equals(fields.get("resource"));
    }

    /** Clients of the command API refer to resources by their Sentinel names, not by the targets of aliases. */
    private static Rules removeAliases(Rules rules) {
        var properties = new HashMap<>(rules.toMap());
        var aliasProperties = List.of(ConfigKey.ALIASES.getName(), ConfigKey.RESOURCE_GROUPS.getName());
        return properties.keySet().removeAll(aliasProperties) ? Rules.parse(properties) : rules;
    }

    /** Translates {@code entries}, and returns by rule id the drafts that are equivalent to their original rule. */
    private static Map<String, RuleDraft> findRoundTripDrafts(
            Rules rules, SentinelType type, Map<String, Map<String, Object>> entries) {
        var ruleIds = List.copyOf(entries.keySet());
        var sentinelEntries = new ArrayList<SentinelEntry>();
        entries.values()
                .forEach(fields ->
                        sentinelEntries.add(SentinelEntry.fromExportedFields(fields, sentinelEntries.size() + 1)));
        var drafts = new LinkedHashMap<String, RuleDraft>();
        for (RuleDraft draft : EntryTranslator.translateAll(sentinelEntries, type.getEntryKind(), _ -> {})) {
            String ruleId = ruleIds.get(draft.getEntry().position() - 1);
            if (areEquivalent(rules.findRule(ruleId), parseDraft(draft, ruleId))) {
                drafts.put(ruleId, draft);
            }
        }
        return drafts;
    }

    /** Ignores validation errors, which can only be about global properties that a rule parsed alone lacks. */
    private static @Nullable Rule parseDraft(RuleDraft draft, String ruleId) {
        return Rules.parse(draft.toConfigEntries(ruleId), _ -> {}).findRule(ruleId);
    }

    private static boolean areEquivalent(@Nullable Rule original, @Nullable Rule translated) {
        return original != null
                && translated != null
                && normalizeBreaker(original).equals(normalizeBreaker(translated));
    }

    /** Removes the differences between circuit breakers that affect only a decision exactly at a threshold. */
    private static Rule normalizeBreaker(Rule rule) {
        Rule.Breaker breaker = rule.breaker();
        if (breaker == null) {
            return rule;
        }
        boolean hasCountThreshold = breaker.errorCount() > 0;
        boolean hasRatioThreshold = breaker.errorRatio() > 0 || breaker.slowRatio() > 0;
        var normalizedBreaker = new Rule.Breaker(
                EntryBuilder.toSentinelRatio(breaker.errorRatio()).doubleValue(),
                breaker.errorCount(),
                EntryBuilder.toSentinelRatio(breaker.slowRatio()).doubleValue(),
                breaker.slowCallThreshold(),
                breaker.window(),
                hasRatioThreshold ? breaker.minCallsForRatios() : 0,
                hasCountThreshold ? Math.max(1, breaker.minCallsForCount()) : 0,
                breaker.openDuration(),
                breaker.probeCount());
        return new Rule(
                rule.id(),
                rule.resources(),
                rule.mode(),
                rule.conditions(),
                rule.keying(),
                rule.rateConfig(),
                rule.concurrency(),
                rule.queueing(),
                normalizedBreaker,
                rule.isolation(),
                rule.overload(),
                rule.priority(),
                rule.yieldTo(),
                rule.rejectRatio(),
                rule.failureStatuses(),
                rule.response(),
                rule.sharedScope());
    }
}
