package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Translates a hot-parameter rule to one rule for each value in {@code paramFlowItemList}, and one rule that is keyed by
 * the argument for all other values.
 */
final class HotParameterTranslator {
    private static final int MAX_ARGUMENT_INDEX = 254;

    private HotParameterTranslator() {}

    static List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        if (entry.getNumber("paramIdx").signum() < 0) {
            throw new TranslationException("paramIdx", "counts from the end; use the zero-based index of the argument");
        }
        String attribute = "arg:" + entry.getInt("paramIdx", 0, MAX_ARGUMENT_INDEX);
        Map<String, Integer> countsByValue = readCountsByValue(entry);
        RuleDraft defaultDraft = createDraft(entry, attribute)
                .setProperty(ConfigKey.WHEN, ConditionSyntax.formatPresent(attribute))
                .addElement(ConfigKey.PER, attribute);
        if (!countsByValue.isEmpty()) {
            defaultDraft.setProperty(ConfigKey.UNLESS, ConditionSyntax.formatAnyOf(attribute, countsByValue.keySet()));
        }
        setLimit(defaultDraft, entry.getNonNegativeNumber("count"), true);
        var drafts = new ArrayList<>(List.of(defaultDraft));
        for (var valueAndCount : countsByValue.entrySet()) {
            String value = valueAndCount.getKey();
            RuleDraft valueDraft = createDraft(entry, attribute)
                    .addIdPart("is")
                    .addIdPart(value)
                    .setProperty(ConfigKey.WHEN, ConditionSyntax.formatAnyOf(attribute, List.of(value)));
            setLimit(valueDraft, BigDecimal.valueOf(valueAndCount.getValue()), entry.getBoolean("regex", false));
            drafts.add(valueDraft);
        }
        return drafts;
    }

    private static RuleDraft createDraft(SentinelEntry entry, String attribute) throws TranslationException {
        RuleDraft draft = RuleDraft.forResource(EntryKind.PARAM, entry).addIdPart(attribute.replace(":", ""));
        return entry.getBoolean("regex", false) ? draft.addElement(ConfigKey.PER, "resource") : draft;
    }

    private static void setLimit(RuleDraft draft, BigDecimal count, boolean keyed) throws TranslationException {
        SentinelEntry entry = draft.getEntry();
        long periodMillis = (long) LimitTranslator.MILLIS_PER_SECOND * entry.getIntOrDefault("durationInSec", 1, 1);
        if (FlowTranslator.limitsConcurrency(entry)) {
            LimitTranslator.setConcurrency(draft, count);
            return;
        }
        if (entry.getIntOrDefault("controlBehavior", 0, 0) == FlowTranslator.BEHAVIOR_PACING) {
            int maxWaitMillis = entry.getIntOrDefault("maxQueueingTimeMs", 0, 0);
            LimitTranslator.setPacedRate(
                    draft, new BigDecimal(count.toBigInteger()), periodMillis, maxWaitMillis, keyed);
        } else {
            LimitTranslator.setRate(draft, count, periodMillis, entry.getIntOrDefault("burstCount", 0, 0));
        }
        LimitTranslator.setClusterScope(draft, false);
    }

    private static Map<String, Integer> readCountsByValue(SentinelEntry entry) throws TranslationException {
        var countsByValue = new LinkedHashMap<String, Integer>();
        for (SentinelEntry item : entry.getObjects("paramFlowItemList")) {
            try {
                String value = formatItemValue(item);
                int count = item.getInt("count", 0, Integer.MAX_VALUE);
                if (countsByValue.computeIfAbsent(value, _ -> count) != count) {
                    throw new TranslationException(
                            "object", SentinelEntry.quoteForMessage(value) + " has two counts; remove one");
                }
            } catch (TranslationException e) {
                throw new TranslationException("paramFlowItemList", "has an item whose " + e.getMessage());
            }
        }
        return countsByValue;
    }

    /** Returns the {@code toString()} of an argument with the {@code classType} and {@code object} of {@code item}. */
    private static String formatItemValue(SentinelEntry item) throws TranslationException {
        String text = item.getRawString("object");
        String type = item.getString("classType", "").replace("java.lang.", "").toLowerCase(Locale.ROOT);
        try {
            return switch (type) {
                case "int", "integer", "long", "short", "byte" -> String.valueOf(Long.parseLong(text.strip()));
                case "double" -> String.valueOf(Double.parseDouble(text));
                case "float" -> String.valueOf(Float.parseFloat(text));
                case "boolean" -> String.valueOf(item.getBoolean("object", false));
                case "char" -> text.substring(0, Math.min(1, text.length()));
                default -> text;
            };
        } catch (NumberFormatException _) {
            throw new TranslationException(
                    "object", SentinelEntry.quoteForMessage(text) + " is not a value of classType " + type);
        }
    }
}
