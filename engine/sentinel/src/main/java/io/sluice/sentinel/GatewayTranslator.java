package io.sluice.sentinel;

import io.sluice.internal.parse.AttributeParser;
import io.sluice.internal.parse.ConditionParser;
import io.sluice.internal.parse.ConfigKey;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Translates gateway flow rules. */
final class GatewayTranslator {
    /** Indexed by the {@code intervalUnit} field. */
    private static final List<TimeUnit> INTERVAL_UNITS =
            List.of(TimeUnit.SECONDS, TimeUnit.MINUTES, TimeUnit.HOURS, TimeUnit.DAYS);
    /** Indexed by the {@code parseStrategy} field. {@code fieldName} completes an attribute that ends in a colon. */
    private static final List<String> ATTRIBUTES = List.of("ip", "header:Host", "header:", "query:", "cookie:");

    // The values of the matchStrategy field; 1 is a match by prefix.
    private static final int MATCH_EXACT = 0;
    private static final int MATCH_REGEX = 2;
    private static final int MATCH_CONTAINS = 3;

    private GatewayTranslator() {}

    static List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        RuleDraft draft = RuleDraft.forResource(EntryKind.GATEWAY, entry);
        boolean keyed = entry.hasAnyField("paramItem");
        if (keyed) {
            setKeyAndCondition(draft, entry.getObject("paramItem"));
        }
        var count = new BigDecimal(entry.getNonNegativeNumber("count").toBigInteger());
        if (FlowTranslator.limitsConcurrency(entry)) {
            LimitTranslator.setConcurrency(draft, count);
        } else if (entry.getIntOrDefault("controlBehavior", 0, 0) == FlowTranslator.BEHAVIOR_PACING) {
            int maxWaitMillis =
                    entry.getIntOrDefault("maxQueueingTimeoutMs", FlowTranslator.DEFAULT_MAX_WAIT_MILLIS, 0);
            LimitTranslator.setPacedRate(draft, count, getPeriodMillis(entry), maxWaitMillis, keyed);
        } else {
            LimitTranslator.setRate(draft, count, getPeriodMillis(entry), entry.getIntOrDefault("burst", 0, 0));
        }
        return List.of(draft);
    }

    private static long getPeriodMillis(SentinelEntry entry) throws TranslationException {
        if (!entry.hasAnyField("interval")) {
            return TimeUnit.SECONDS.toMillis(entry.getIntOrDefault("intervalSec", 1, 1));
        }
        TimeUnit unit = INTERVAL_UNITS.get(entry.getCode("intervalUnit", 0, INTERVAL_UNITS.size() - 1));
        return unit.toMillis(entry.getIntOrDefault("interval", 1, 1));
    }

    private static void setKeyAndCondition(RuleDraft draft, SentinelEntry paramItem) throws TranslationException {
        String attribute = ATTRIBUTES.get(paramItem.getCode("parseStrategy", 0, ATTRIBUTES.size() - 1));
        if (attribute.endsWith(":")) {
            attribute += getFieldName(paramItem);
        }
        String pattern = paramItem.getString("pattern", "");
        String attributeText = AttributeParser.formatName(attribute);
        draft.addIdPart(attribute)
                .setProperty(ConfigKey.PER, attributeText)
                .setProperty(ConfigKey.WHEN, attributeText + " is " + translatePattern(paramItem, attribute, pattern));
        if (!pattern.isEmpty()) {
            draft.addIdPart(pattern);
        }
    }

    private static String getFieldName(SentinelEntry paramItem) throws TranslationException {
        String name = paramItem.getString("fieldName");
        if (name.chars().anyMatch(c -> c == ',' || Character.isWhitespace(c) || Character.isSpaceChar(c))) {
            throw new TranslationException(
                    "fieldName",
                    SentinelEntry.quoteForMessage(name) + " contains a comma or a space; expected one name");
        }
        return name;
    }

    /** Returns the values of the condition that is equivalent to {@code pattern}. */
    private static String translatePattern(SentinelEntry paramItem, String attribute, String pattern)
            throws TranslationException {
        if (pattern.isEmpty()) {
            return "*";
        }
        return switch (paramItem.getCode("matchStrategy", MATCH_EXACT, MATCH_CONTAINS)) {
            case MATCH_EXACT -> ConditionParser.formatLiteral(pattern);
            case MATCH_REGEX -> {
                var values = new ArrayList<String>();
                for (String glob : RegexTranslator.toGlobs("pattern", pattern)) {
                    values.add(ConditionParser.formatGlob(attribute, glob));
                }
                yield String.join("|", values);
            }
            case MATCH_CONTAINS -> {
                if (pattern.contains("*")) {
                    throw new TranslationException(
                            "pattern",
                            SentinelEntry.quoteForMessage(pattern) + " contains *; use a substring without it");
                }
                yield ConditionParser.formatGlob(attribute, "*" + pattern + "*");
            }
            // Sentinel declares a match by prefix, but its implementation limits every value.
            default -> "*";
        };
    }
}
