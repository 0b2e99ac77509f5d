package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;

/** Translates system rules, in which a negative value disables a threshold. */
final class SystemTranslator {
    private static final int THRESHOLD_SCALE = 9;

    private SystemTranslator() {}

    static List<RuleDraft> translate(SentinelEntry entry) throws TranslationException {
        var draft = new RuleDraft(EntryKind.SYSTEM, entry);
        if (isEnabled(entry, "qps")) {
            LimitTranslator.setRate(draft, entry.getNonNegativeNumber("qps"), LimitTranslator.MILLIS_PER_SECOND, 0);
        }
        if (isEnabled(entry, "maxThread")) {
            draft.setProperty(
                    ConfigKey.CONCURRENCY,
                    LimitTranslator.truncateCount(entry.getNonNegativeNumber("maxThread"), Integer.MAX_VALUE));
        }
        if (isEnabled(entry, "avgRt")) {
            draft.setProperty(
                    ConfigKey.MAX_LATENCY, RuleDraft.formatNumber(getPositiveThreshold(entry, "avgRt")) + "ms");
        }
        if (isEnabled(entry, "highestSystemLoad")) {
            draft.setProperty(ConfigKey.MAX_LOAD, getPositiveThreshold(entry, "highestSystemLoad"));
        }
        if (isEnabled(entry, "highestCpuUsage")) {
            BigDecimal ratio = getPositiveThreshold(entry, "highestCpuUsage");
            if (ratio.compareTo(BigDecimal.ONE) > 0) {
                throw new TranslationException(
                        "highestCpuUsage", "is above 1, so Sentinel ignores it; use 0.8 for 80%");
            }
            draft.setProperty(ConfigKey.MAX_CPU, RuleDraft.formatNumber(ratio.movePointRight(2)) + "%");
        }
        return draft.getProperties().isEmpty() ? List.of() : List.of(draft.setProperty(ConfigKey.RESOURCE, "/**"));
    }

    private static boolean isEnabled(SentinelEntry entry, String field) throws TranslationException {
        return entry.hasAnyField(field) && entry.getNumber(field).signum() >= 0;
    }

    private static BigDecimal getPositiveThreshold(SentinelEntry entry, String field) throws TranslationException {
        BigDecimal threshold = entry.getNonNegativeNumber(field)
                .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                .setScale(THRESHOLD_SCALE, RoundingMode.HALF_UP);
        if (threshold.signum() == 0) {
            throw new TranslationException(
                    field, "is 0, which is always exceeded; use a positive threshold, or -1 for no limit");
        }
        return threshold;
    }
}
