package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Translates degrade rules to circuit breakers. Sentinel opens when a threshold is exceeded and Sluice when it is
 * reached, so each threshold is raised by the smallest increment.
 */
final class DegradeTranslator {
    // The values of the grade field.
    static final int GRADE_SLOW_RATIO = 0;
    static final int GRADE_ERROR_RATIO = 1;
    static final int GRADE_ERROR_COUNT = 2;

    /** The decimal places of a ratio: finer than any practical difference between configured or measured ratios. */
    static final int RATIO_SCALE = 6;

    /** The resource of a default rule, which gives a breaker to each resource that has no degrade rule of its own. */
    static final String DEFAULT_RESOURCE = "*";

    private static final BigDecimal RATIO_INCREMENT = BigDecimal.valueOf(1, RATIO_SCALE);
    private static final int DEFAULT_MIN_CALLS = 5;

    /** The condition values that match the resources with a rule of their own. */
    private final Set<String> namedResources = new TreeSet<>();

    /** Records the resource of {@code entry}. Call it for every entry before the first call to {@link #translate}. */
    void registerResource(SentinelEntry entry) throws TranslationException {
        if (!isDefaultRule(entry)) {
            namedResources.addAll(ResourceNames.toConditionValues(entry));
        }
    }

    List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        RuleDraft draft = RuleDraft.forResource(EntryKind.DEGRADE, entry);
        if (isDefaultRule(entry)) {
            draft.setProperty(ConfigKey.RESOURCE, String.join(", ", ResourceNames.ALL_RESOURCES))
                    .setProperty(ConfigKey.PER, "resource");
            if (!namedResources.isEmpty()) {
                draft.setProperty(ConfigKey.UNLESS, "resource is " + String.join("|", namedResources));
            }
        } else if (entry.getBoolean("regex", false)) {
            draft.setProperty(ConfigKey.PER, "resource");
        }
        switch (entry.getCode("grade", GRADE_SLOW_RATIO, GRADE_ERROR_COUNT)) {
            case GRADE_SLOW_RATIO -> {
                long slowMillis = LimitTranslator.truncateCount(
                        entry.getNonNegativeNumber("count").setScale(0, RoundingMode.HALF_UP), Integer.MAX_VALUE);
                draft.addIdPart("slow")
                        .setProperty(ConfigKey.BREAKER_SLOW_AFTER, Math.max(1, slowMillis) + "ms")
                        .setProperty(
                                ConfigKey.BREAKER_SLOW_RATIO,
                                entry.hasAnyField("slowRatioThreshold")
                                        ? translateRatio(entry, "slowRatioThreshold")
                                        : "100%");
            }
            case GRADE_ERROR_RATIO ->
                draft.addIdPart("error-ratio")
                        .setProperty(ConfigKey.BREAKER_ERROR_RATIO, translateRatio(entry, "count"));
            default -> {
                long maxErrors =
                        LimitTranslator.truncateCount(entry.getNonNegativeNumber("count"), Integer.MAX_VALUE - 1);
                draft.addIdPart("error-count").setProperty(ConfigKey.BREAKER_ERROR_COUNT, maxErrors + 1);
            }
        }
        int windowMillis = entry.getIntOrDefault("statIntervalMs", LimitTranslator.MILLIS_PER_SECOND, 1);
        draft.setProperty(ConfigKey.BREAKER_WINDOW, LimitTranslator.formatDuration(windowMillis))
                .setProperty(
                        ConfigKey.BREAKER_MIN_CALLS, entry.getIntOrDefault("minRequestAmount", DEFAULT_MIN_CALLS, 1))
                .setProperty(ConfigKey.BREAKER_OPEN_FOR, entry.getInt("timeWindow", 1, Integer.MAX_VALUE) + "s");
        return List.of(draft);
    }

    private static boolean isDefaultRule(SentinelEntry entry) throws TranslationException {
        return entry.getString("resource").equals(DEFAULT_RESOURCE) && !entry.getBoolean("regex", false);
    }

    /** Returns the ratio in {@code field} plus one increment, as a percentage of at most 100%. */
    private static String translateRatio(SentinelEntry entry, String field) throws TranslationException {
        BigDecimal ratio = entry.getNonNegativeNumber(field);
        if (ratio.compareTo(BigDecimal.ONE) > 0) {
            throw new TranslationException(field, "is " + entry.getString(field) + "; expected a ratio from 0 to 1");
        }
        BigDecimal raisedRatio = ratio.setScale(RATIO_SCALE, RoundingMode.FLOOR).add(RATIO_INCREMENT);
        return RuleDraft.formatNumber(raisedRatio.min(BigDecimal.ONE).movePointRight(2)) + "%";
    }
}
