package io.sluice.sentinel;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.rule.Rule;
import io.sluice.rule.ValidationError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * Implements {@code getRules} and {@code setRules} of Sentinel's command API. A rule that the JSON cannot express is
 * neither exported nor modified.
 */
public final class SentinelJson {
    private SentinelJson() {}

    /**
     * The effect of a {@code setRules} command. The properties are not validated until they are loaded.
     *
     * @param updatedRules by rule id, all properties of each new or changed rule, without their prefix
     * @param removedIds the ids of the rules to delete
     */
    public record Changes(Map<String, Map<String, String>> updatedRules, Set<String> removedIds) {}

    /** Returns the response to {@code getRules}: a JSON array of the rules that entries of {@code type} can express. */
    public static String exportRules(Rules rules, SentinelType type) {
        return JsonCodec.writeEntries(RuleExport.of(rules, type).entries().values());
    }

    /**
     * Returns the changes that replace the rules that {@link #exportRules} exports with those in {@code json}. An entry
     * with the resource, caller and grade of an active rule keeps that rule's id, and therefore its limiter state.
     *
     * @throws InvalidRulesException with a validation error for each entry that cannot be translated
     */
    public static Changes computeChanges(Rules activeRules, SentinelType type, String json) {
        var errors = new ArrayList<ValidationError>();
        String jsonWithoutBom = json.startsWith("\uFEFF") ? json.substring(1) : json;
        List<RuleDraft> drafts = EntryTranslator.translateAll(
                JsonCodec.readEntries(jsonWithoutBom, "data", /* emptyAllowed= */ false, errors::add),
                type.getEntryKind(),
                errors::add);
        if (!errors.isEmpty()) {
            throw new InvalidRulesException(errors);
        }
        var unmatchedRules =
                new LinkedHashMap<>(RuleExport.of(activeRules, type).drafts());
        var updatedRules = new LinkedHashMap<String, Map<String, String>>();
        BiConsumer<String, RuleDraft> recordUpdate = (ruleId, draft) -> updatedRules.put(ruleId, draft.getProperties());
        // Equal properties mean an unchanged rule, and equal id parts an updated one. The remaining drafts are new.
        List<RuleDraft> changedDrafts = matchDrafts(drafts, unmatchedRules, RuleDraft::getProperties, (_, _) -> {});
        List<RuleDraft> newDrafts = matchDrafts(
                EntryTranslator.removeDuplicates(changedDrafts), unmatchedRules, RuleDraft::getIdParts, recordUpdate);
        RuleIdGenerator.assignIds(
                        newDrafts, activeRules.getAll().stream().map(Rule::id).toList())
                .forEach(recordUpdate);
        return new Changes(
                Collections.unmodifiableMap(updatedRules), Collections.unmodifiableSet(unmatchedRules.keySet()));
    }

    /**
     * Pairs each draft with a rule that has an equal {@code matchKey}, and removes that rule from {@code unmatchedRules}.
     *
     * @param onMatch receives the rule id and the draft of each pair
     * @return the drafts without a match
     */
    private static List<RuleDraft> matchDrafts(
            List<RuleDraft> drafts,
            Map<String, RuleDraft> unmatchedRules,
            Function<RuleDraft, Object> matchKey,
            BiConsumer<String, RuleDraft> onMatch) {
        var ruleIdsByMatchKey = new HashMap<Object, Queue<String>>();
        unmatchedRules.forEach((ruleId, rule) -> ruleIdsByMatchKey
                .computeIfAbsent(matchKey.apply(rule), _ -> new ArrayDeque<>())
                .add(ruleId));
        var unmatchedDrafts = new ArrayList<RuleDraft>();
        for (RuleDraft draft : drafts) {
            Queue<String> candidateIds = ruleIdsByMatchKey.get(matchKey.apply(draft));
            if (candidateIds == null || candidateIds.isEmpty()) {
                unmatchedDrafts.add(draft);
            } else {
                String ruleId = candidateIds.remove();
                unmatchedRules.remove(ruleId);
                onMatch.accept(ruleId, draft);
            }
        }
        return unmatchedDrafts;
    }
}
