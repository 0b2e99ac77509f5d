package io.sluice.sentinel;

import static io.sluice.sentinel.LimitTranslator.MILLIS_PER_SECOND;

import io.sluice.internal.parse.ConfigKey;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/** Translates the flow rules of one file. */
final class FlowTranslator {
    // The special values of the limitApp field.
    static final String ALL_CALLERS = "default";
    static final String OTHER_CALLERS = "other";

    // The values of the grade field.
    static final int GRADE_CONCURRENCY = 0;
    static final int GRADE_RATE = 1;

    // The values of the strategy field.
    static final int STRATEGY_DIRECT = 0;
    static final int STRATEGY_RELATED = 1;
    static final int STRATEGY_CHAIN = 2;

    // The bits of the controlBehavior field.
    static final int BEHAVIOR_WARM_UP = 1;
    static final int BEHAVIOR_PACING = 2;

    static final int DEFAULT_WARM_UP_SECONDS = 10;
    static final int DEFAULT_MAX_WAIT_MILLIS = 500;

    private final Map<String, Set<String>> namedCallersByResource = new HashMap<>();

    /** Returns whether the {@code grade} of a flow, hot-parameter or gateway rule selects a concurrency limit. */
    static boolean limitsConcurrency(SentinelEntry entry) throws TranslationException {
        return entry.getCode("grade", GRADE_RATE, GRADE_RATE) == GRADE_CONCURRENCY;
    }

    /**
     * Records the caller that {@code entry} names, which {@code limitApp=other} then excludes. Call it for every entry
     * before the first call to {@link #translate}.
     */
    void registerCaller(SentinelEntry entry) throws TranslationException {
        String caller = entry.getString("limitApp", ALL_CALLERS);
        if (!caller.equals(ALL_CALLERS) && !caller.equals(OTHER_CALLERS)) {
            if (caller.equalsIgnoreCase(ALL_CALLERS) || caller.equalsIgnoreCase(OTHER_CALLERS)) {
                throw new TranslationException(
                        "limitApp",
                        "is " + caller + ", which Sentinel takes as a caller's name; write it in lower case");
            }
            namedCallersByResource
                    .computeIfAbsent(entry.getString("resource"), _ -> new TreeSet<>())
                    .add(caller);
        }
    }

    List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        RuleDraft draft = RuleDraft.forResource(EntryKind.FLOW, entry);
        int strategy = entry.getCode("strategy", STRATEGY_DIRECT, STRATEGY_CHAIN);
        if (strategy == STRATEGY_RELATED && entry.getString("refResource").equals(entry.getString("resource"))) {
            strategy = STRATEGY_DIRECT;
        }
        boolean keyed = addCallerConditions(draft, strategy == STRATEGY_DIRECT);
        if (strategy == STRATEGY_CHAIN) {
            draft.addIdPart("via")
                    .addIdPart(entry.getString("refResource"))
                    .addElement(ConfigKey.WHEN, ResourceNames.translateViaCondition(entry));
        }
        if (strategy == STRATEGY_RELATED) {
            setYieldTo(draft);
        } else if (entry.getBoolean("regex", false)) {
            draft.addElement(ConfigKey.PER, "resource");
            keyed = true;
        }
        setLimit(draft, keyed);
        LimitTranslator.setClusterScope(draft, true);
        return List.of(draft);
    }

    /** Translates {@code limitApp}, and returns whether the rule is keyed by caller. */
    private boolean addCallerConditions(RuleDraft draft, boolean directStrategy) throws TranslationException {
        String caller = draft.getEntry().getString("limitApp", ALL_CALLERS);
        if (caller.equals(ALL_CALLERS)) {
            return false;
        }
        draft.addIdPart(caller);
        if (!caller.equals(OTHER_CALLERS)) {
            if (caller.contains(",")) {
                throw new TranslationException(
                        "limitApp",
                        SentinelEntry.quoteForMessage(caller)
                                + " is a list, which never matches in a flow rule; use one rule" + " for each caller");
            }
            draft.addElement(ConfigKey.WHEN, ConditionSyntax.formatAnyOf("caller", List.of(caller)));
            return false;
        }
        draft.addElement(ConfigKey.WHEN, ConditionSyntax.formatPresent("caller"));
        Set<String> namedCallers = namedCallersByResource.get(draft.getEntry().getString("resource"));
        if (namedCallers != null) {
            draft.setProperty(ConfigKey.UNLESS, ConditionSyntax.formatAnyOf("caller", namedCallers));
        }
        if (directStrategy) {
            draft.addElement(ConfigKey.PER, "caller");
        }
        return directStrategy;
    }

    private static void setYieldTo(RuleDraft draft) throws TranslationException {
        SentinelEntry entry = draft.getEntry();
        if (LimitTranslator.hasClusterThreshold(entry)) {
            throw new TranslationException(
                    "clusterMode",
                    "cannot be combined with strategy 1, which measures only this node; set it to false");
        }
        if (!limitsConcurrency(entry) && (getControlBehavior(entry) & BEHAVIOR_PACING) != 0) {
            throw new TranslationException(
                    "controlBehavior",
                    "selects pacing, so Sentinel ignores the traffic of refResource; set it or strategy to 0");
        }
        draft.addIdPart("yields")
                .addIdPart(entry.getString("refResource"))
                .setProperty(ConfigKey.YIELD_TO, ResourceNames.translateRelatedResource(entry));
    }

    private static void setLimit(RuleDraft draft, boolean keyed) throws TranslationException {
        SentinelEntry entry = draft.getEntry();
        BigDecimal count = entry.getNonNegativeNumber("count");
        if (limitsConcurrency(entry)) {
            LimitTranslator.setConcurrency(draft, count);
            return;
        }
        int behavior = getControlBehavior(entry);
        if ((behavior & BEHAVIOR_PACING) != 0) {
            int maxWaitMillis = entry.getIntOrDefault("maxQueueingTimeMs", DEFAULT_MAX_WAIT_MILLIS, 0);
            LimitTranslator.setPacedRate(draft, count, MILLIS_PER_SECOND, maxWaitMillis, keyed);
        } else {
            // Sentinel's token server compares count with the mean rate per second over its window.
            int windowMillis = LimitTranslator.hasClusterThreshold(entry)
                    ? entry.getObject("clusterConfig").getIntOrDefault("windowIntervalMs", MILLIS_PER_SECOND, 1)
                    : MILLIS_PER_SECOND;
            BigDecimal countPerWindow = count.multiply(BigDecimal.valueOf(windowMillis, 3));
            LimitTranslator.setRate(draft, countPerWindow, windowMillis, entry.getIntOrDefault("burstCount", 0, 0));
        }
        if ((behavior & BEHAVIOR_WARM_UP) != 0) {
            draft.setProperty(
                    ConfigKey.WARM_UP, entry.getIntOrDefault("warmUpPeriodSec", DEFAULT_WARM_UP_SECONDS, 0) + "s");
        }
    }

    private static int getControlBehavior(SentinelEntry entry) throws TranslationException {
        return entry.getCode("controlBehavior", 0, BEHAVIOR_WARM_UP | BEHAVIOR_PACING);
    }
}
