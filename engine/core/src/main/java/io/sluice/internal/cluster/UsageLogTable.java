package io.sluice.internal.cluster;

import static java.lang.System.Logger.Level.WARNING;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.spi.LimiterKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The {@link UsageLog} of each limiter key that has one. It is separate from the key tables, so a log survives the
 * eviction of its key and the removal of its rule, and finding the logs takes no scan of all keys. A log stays until it
 * is reported or evicted, because only the store knows the periods of all versions of its rule.
 */
@GuardedByLock("the UsageReporter")
final class UsageLogTable {
    private static final System.Logger LOGGER = System.getLogger("io.sluice.Sluice");
    private static final long MAX_BYTES = Runtime.getRuntime().maxMemory() / 16;

    /** The logs of a rule are in the order of their last update. No inner map is empty. */
    private final SequencedMap<String, SequencedMap<String, UsageLog>> logsByRuleId = new LinkedHashMap<>();

    private long totalBytes;
    private boolean evictionLogged;

    boolean isEmpty() {
        return logsByRuleId.isEmpty();
    }

    /** Applies {@code update} to the log of {@code limiterKey}, which it creates if necessary. */
    void updateLog(LimiterKey limiterKey, long nowNanos, Consumer<UsageLog> update) {
        SequencedMap<String, UsageLog> logs =
                logsByRuleId.computeIfAbsent(limiterKey.rule().id(), _ -> new LinkedHashMap<>());
        UsageLog log = logs.get(limiterKey.key());
        long previousBytes = log == null ? 0 : log.estimateBytes();
        log = log == null ? new UsageLog(limiterKey) : log;
        logs.putLast(limiterKey.key(), log);
        log.setLimiterKey(limiterKey);
        update.accept(log);
        totalBytes += log.estimateBytes() - previousBytes;
        while (totalBytes > MAX_BYTES) {
            evictLog(nowNanos);
        }
    }

    @Nullable
    UsageLog removeLog(LimiterKey limiterKey) {
        return removeLog(limiterKey.rule().id(), limiterKey.key());
    }

    /** Removes and returns logs until there are {@code maxLogCount}, or they have at least {@code maxEntryCount} entries. */
    List<UsageLog> removeLogs(int maxLogCount, int maxEntryCount) {
        List<UsageLog> removed = new ArrayList<>();
        int entryCount = 0;
        while (removed.size() < maxLogCount && entryCount < maxEntryCount && !isEmpty()) {
            removed.add(removeOldestLog(logsByRuleId.firstEntry().getKey()));
            entryCount += removed.getLast().getEntryCount();
        }
        evictionLogged &= !isEmpty();
        return removed;
    }

    /** Evicts the oldest log of a rule: an expired one if there is any, and of the rule with the most logs. */
    private void evictLog(long nowNanos) {
        Comparator<SequencedMap<String, UsageLog>> evictionOrder =
                Comparator.comparing(logs -> logs.firstEntry().getValue().getExpiryNanos() <= nowNanos);
        String ruleId = Collections.max(
                        logsByRuleId.entrySet(), Map.Entry.comparingByValue(evictionOrder.thenComparingInt(Map::size)))
                .getKey();
        removeOldestLog(ruleId);
        if (!evictionLogged) {
            evictionLogged = true;
            LOGGER.log(
                    WARNING,
                    "The usage admitted during this outage exceeds " + MAX_BYTES + " bytes of heap; the least recently"
                            + " used keys of rule '" + ruleId + "' will not be charged to the cluster store");
        }
    }

    private UsageLog removeOldestLog(String ruleId) {
        Map.Entry<String, UsageLog> oldest =
                Objects.requireNonNull(logsByRuleId.get(ruleId)).firstEntry();
        removeLog(ruleId, oldest.getKey());
        return oldest.getValue();
    }

    private @Nullable UsageLog removeLog(String ruleId, String key) {
        SequencedMap<String, UsageLog> logs = logsByRuleId.get(ruleId);
        UsageLog log = logs == null ? null : logs.remove(key);
        if (logs != null && log != null) {
            totalBytes -= log.estimateBytes();
            if (logs.isEmpty()) {
                logsByRuleId.remove(ruleId);
            }
        }
        return log;
    }
}
