package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Translates the authority rules of one file. */
final class AuthorityTranslator {
    // The values of the strategy field.
    static final int STRATEGY_ALLOW = 0;
    static final int STRATEGY_DENY = 1;

    private final Map<String, RuleDraft> firstDraftsByResource = new HashMap<>();

    List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        List<String> callers = Arrays.stream(entry.getString("limitApp").split(",", -1))
                .map(String::strip)
                .filter(caller -> !caller.isEmpty())
                .toList();
        if (callers.isEmpty()) {
            throw new TranslationException("limitApp", "names no caller; expected a comma-separated list of names");
        }
        if (callers.stream().allMatch(FlowTranslator.ALL_CALLERS::equalsIgnoreCase)) {
            throw new TranslationException(
                    "limitApp",
                    "is default, which in an authority rule is only the name of one caller, so an allow list would deny"
                            + " every call and a deny list none; list the callers, or add count for a flow rule");
        }
        RuleDraft draft = RuleDraft.forResource(EntryKind.AUTHORITY, entry);
        boolean isAllowList = entry.getCode("strategy", STRATEGY_ALLOW, STRATEGY_DENY) == STRATEGY_ALLOW;
        draft.setProperty(
                isAllowList ? ConfigKey.ALLOW : ConfigKey.DENY, ConditionSyntax.formatAnyOf("caller", callers));
        RuleDraft firstDraft = firstDraftsByResource.putIfAbsent(entry.getString("resource"), draft);
        if (firstDraft != null && !firstDraft.getProperties().equals(draft.getProperties())) {
            throw new TranslationException(
                    "resource",
                    "is the same as in rule " + firstDraft.getEntry().position()
                            + ", and Sentinel applies only the first"
                            + " authority rule of a resource; merge them, or remove this one");
        }
        return List.of(draft);
    }
}
