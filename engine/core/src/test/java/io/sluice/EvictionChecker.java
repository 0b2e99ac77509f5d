package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.NaiveRule;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Checks each key that leaves the table of a rule with {@code max-keys}, and removes it from the naive model. */
final class EvictionChecker {
    private final NaiveRule rule;
    private final EngineFixture fixture;
    private Set<String> previousKeys = Set.of();
    private long previousEvictedCount;

    EvictionChecker(NaiveRule rule, EngineFixture fixture) {
        this.rule = rule;
        this.fixture = fixture;
    }

    /** Compares the table with that of the previous invocation. At most one call may have been made since then. */
    void checkTable() {
        long nowNanos = fixture.ticker.getElapsedNanos();
        Set<String> keys = fixture.sluice.monitor().getTopKeys(rule.id, 99).stream()
                .map(Monitor.KeyStats::key)
                .collect(Collectors.toSet());
        long minLostCount = 0;
        long maxLostCount = 0;
        for (Map.Entry<String, NaiveRule.State> entry : rule.getStates().entrySet()) {
            NaiveRule.State state = entry.getValue();
            if (state.isInFlight()) {
                assertThat(keys)
                        .as("keys of %s, with a call in flight", rule.id)
                        .contains(entry.getKey());
            } else if (!keys.contains(entry.getKey())) {
                minLostCount += state.mustHaveUsage(nowNanos) ? 1 : 0;
                maxLostCount += state.mayHaveUsage(nowNanos) ? 1 : 0;
            }
        }
        rule.getStates().keySet().retainAll(keys);

        long evictedCount = fixture.sluice.monitor().getRuleStats(rule.id).evictedKeyCount();
        assertThat(evictedCount - previousEvictedCount)
                .as("increase of evictedKeyCount of %s from keys %s to %s", rule.id, previousKeys, keys)
                .isBetween(minLostCount, maxLostCount);
        if (evictedCount > previousEvictedCount) {
            assertThat(previousKeys).as("keys of %s before a loss", rule.id).hasSizeGreaterThanOrEqualTo(rule.maxKeys);
        }
        if (!previousKeys.containsAll(keys)) {
            assertThat((long) keys.size())
                    .as("key count of %s after an insertion", rule.id)
                    .isLessThanOrEqualTo(rule.maxKeys + rule.countInFlight());
        }
        previousKeys = keys;
        previousEvictedCount = evictedCount;
    }
}
