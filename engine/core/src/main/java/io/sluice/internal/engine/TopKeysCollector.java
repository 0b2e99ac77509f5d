package io.sluice.internal.engine;

import io.sluice.Monitor.KeyStats;
import io.sluice.internal.state.RuleState;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;

/** Finds the keys of a rule with the most calls and those with the most rejections, locking one key at a time. */
final class TopKeysCollector {
    private static final Comparator<KeyStats> BY_CALL_COUNT =
            Comparator.comparingLong(key -> key.admitted() + key.rejected());

    /** A banned key outranks every key that is not banned. */
    private static final Comparator<KeyStats> BY_REJECTION_COUNT = Comparator.comparing(
                    (KeyStats key) -> key.remainingBan().isPositive())
            .thenComparingLong(KeyStats::rejected);

    private TopKeysCollector() {}

    /** Returns up to {@code maxCount} keys of each ranking, by descending call count. */
    static List<KeyStats> collectTopKeys(RuleState ruleState, int maxCount, long nowNanos) {
        PriorityQueue<KeyStats> mostCalled = new PriorityQueue<>(BY_CALL_COUNT);
        PriorityQueue<KeyStats> mostRejected = new PriorityQueue<>(BY_REJECTION_COUNT);
        ruleState
                .getKeyTable()
                .forEachEntry(state -> state.runLocked(() -> {
                    KeyStats key = new KeyStats(
                            state.getKey(),
                            state.getAdmittedCount(),
                            state.getRejectedCount(),
                            state.getInFlight(),
                            Duration.ofNanos(QuotaReader.readRemainingBanNanos(state, nowNanos)));
                    offerKey(mostCalled, key, maxCount);
                    if (key.rejected() > 0) {
                        offerKey(mostRejected, key, maxCount);
                    }
                }));
        return Stream.concat(mostCalled.stream(), mostRejected.stream())
                .distinct()
                .sorted(BY_CALL_COUNT.reversed())
                .toList();
    }

    /** Keeps the {@code maxCount} greatest keys in {@code minHeap}. */
    private static void offerKey(PriorityQueue<KeyStats> minHeap, KeyStats key, int maxCount) {
        KeyStats lowest = minHeap.peek();
        if (lowest == null || minHeap.size() < maxCount || minHeap.comparator().compare(key, lowest) > 0) {
            minHeap.add(key);
        }
        if (minHeap.size() > maxCount) {
            minHeap.remove();
        }
    }
}
