package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.Rate;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Translates the limits that flow, hot-parameter and gateway rules have in common. */
final class LimitTranslator {
    static final int MILLIS_PER_SECOND = 1000;

    private static final int DEFAULT_MAX_WAITERS = Integer.parseInt(ConfigKey.MAX_WAITING.getDefaultValue());
    private static final BigDecimal MAX_WAITERS = BigDecimal.valueOf(1_000_000);
    private static final int COUNT_SCALE = 9;

    private LimitTranslator() {}

    static void setConcurrency(RuleDraft draft, BigDecimal count) {
        draft.addIdPart("threads").setProperty(ConfigKey.CONCURRENCY, truncateCount(count, Integer.MAX_VALUE));
    }

    /**
     * Sets a rate that rejects without waiting.
     *
     * @param extraBurst the capacity of the token bucket beyond {@code count}; 0 for no token bucket
     */
    static void setRate(RuleDraft draft, BigDecimal count, long periodMillis, int extraBurst) {
        long truncatedCount = truncateCount(count, Rate.MAX_COUNT - extraBurst);
        draft.setProperty(ConfigKey.RATE, truncatedCount + "/" + formatPeriod(periodMillis));
        if (extraBurst > 0 && truncatedCount > 0) {
            draft.setProperty(ConfigKey.BURST, truncatedCount + extraBurst);
        }
    }

    /**
     * Sets a leaky bucket. Sentinel bounds only the wait time, not the number of waiters, so the wait queue is sized for
     * every call that can be admitted within {@code maxWaitMillis}.
     *
     * @param keyed whether the rule has {@code per}, in which case the number of waiters also depends on the key count
     */
    static void setPacedRate(RuleDraft draft, BigDecimal count, long periodMillis, int maxWaitMillis, boolean keyed) {
        BigDecimal boundedCount =
                count.min(BigDecimal.valueOf(Rate.MAX_COUNT)).setScale(COUNT_SCALE, RoundingMode.HALF_UP);
        draft.setProperty(ConfigKey.RATE, RuleDraft.formatNumber(boundedCount) + "/" + formatPeriod(periodMillis))
                .setProperty(ConfigKey.ALGORITHM, "leaky-bucket");
        if (maxWaitMillis > 0) {
            BigDecimal maxWaiters = keyed
                    ? MAX_WAITERS
                    : boundedCount
                            .multiply(BigDecimal.valueOf(maxWaitMillis))
                            .divide(BigDecimal.valueOf(periodMillis), 0, RoundingMode.CEILING)
                            .min(MAX_WAITERS);
            draft.setProperty(ConfigKey.MAX_WAIT, maxWaitMillis + "ms");
            if (maxWaiters.intValueExact() > DEFAULT_MAX_WAITERS) {
                draft.setProperty(ConfigKey.MAX_WAITING, maxWaiters);
            }
        }
    }

    /** Returns whether the count is a total for the cluster. With {@code thresholdType} 0, it is a limit for each node. */
    static boolean hasClusterThreshold(SentinelEntry entry) throws TranslationException {
        return entry.getBoolean("clusterMode", false)
                && entry.getObject("clusterConfig").getCode("thresholdType", 0, 1) == 1;
    }

    /**
     * Sets {@code scope} and {@code on-outage} if the entry {@linkplain #hasClusterThreshold has a cluster threshold}.
     *
     * @param defaultLocalFallback Sentinel's default of {@code fallbackToLocalWhenFail} for this kind of entry
     */
    static void setClusterScope(RuleDraft draft, boolean defaultLocalFallback) throws TranslationException {
        if (hasClusterThreshold(draft.getEntry())) {
            boolean localFallback = draft.getEntry()
                    .getObject("clusterConfig")
                    .getBoolean("fallbackToLocalWhenFail", defaultLocalFallback);
            draft.setProperty(ConfigKey.SCOPE, "cluster")
                    .setProperty(ConfigKey.ON_OUTAGE, localFallback ? "split" : "admit");
        }
    }

    static String formatDuration(long millis) {
        return millis % MILLIS_PER_SECOND == 0 ? millis / MILLIS_PER_SECOND + "s" : millis + "ms";
    }

    /** Drops the fraction, as Sentinel does, and clamps to {@code max}: both a larger count and the bound mean no limit. */
    static long truncateCount(BigDecimal count, long max) {
        return count.min(BigDecimal.valueOf(max)).longValue();
    }

    private static String formatPeriod(long millis) {
        return millis == MILLIS_PER_SECOND ? "s" : formatDuration(millis);
    }
}
