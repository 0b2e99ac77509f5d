package io.sluice;

import static io.sluice.KeyedRules.LONG_IDLE_TIME;
import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.reclaimExpiredKeys;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.RuleStats;
import io.sluice.model.Calls;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The child JVM of {@link SmallHeapTest}. A failed assertion ends it with a non-zero exit code. */
final class SmallHeapScenarios {
    private static final int FLOOD_KEY_COUNT = 300_000;

    private SmallHeapScenarios() {}

    static void main(String[] arguments) {
        // Loads AssertJ's classes, so that they are part of every baseline.
        assertThat((long) arguments.length).isOne();
        switch (arguments[0]) {
            case "default-bound" -> checkDefaultBound();
            case "shrunk-table" -> checkShrunkTable();
            case "explicit-bound" -> checkExplicitBound();
            case "expiry" -> {
                checkMemoryRelease("rate=5/min", 60_000, 2);
                checkMemoryRelease("rate=1000/h", 1000, 400);
                checkExpiryAtBound();
            }
            default -> throw new IllegalArgumentException("Unknown scenario: " + arguments[0]);
        }
    }

    private static void checkDefaultBound() {
        String[] properties = Stream.of("small-table", "first-flood", "second-flood")
                .flatMap(id -> Stream.of(id + ".rate=5/h", id + ".per=principal"))
                .toArray(String[]::new);
        try (EngineFixture fixture = new EngineFixture(properties)) {
            callRule(fixture, "small-table", 500, 1);
            long baselineBytes = measureUsedHeap();
            long boundBytes = Runtime.getRuntime().maxMemory() / 8;

            assertThat(callRule(fixture, "first-flood", FLOOD_KEY_COUNT, 2)).isEqualTo(2 * FLOOD_KEY_COUNT);
            assertThat(measureUsedHeap() - baselineBytes)
                    .as("bytes of one flooded table")
                    .isBetween(boundBytes * 2 / 3, boundBytes * 4 / 3);
            RuleStats firstStats = getRuleStats(fixture, "first-flood");
            assertThat(firstStats.keyCount() + firstStats.evictedKeyCount()).isEqualTo(FLOOD_KEY_COUNT);

            assertThat(callRule(fixture, "second-flood", FLOOD_KEY_COUNT, 1)).isEqualTo(FLOOD_KEY_COUNT);
            assertThat(measureUsedHeap() - baselineBytes)
                    .as("bytes of two flooded tables")
                    .isBetween(boundBytes * 2 / 3, boundBytes * 4 / 3);
            for (String id : List.of("first-flood", "second-flood")) {
                assertThat(getRuleStats(fixture, id).keyCount())
                        .as("keyCount of %s", id)
                        .isBetween(firstStats.keyCount() / 3, firstStats.keyCount() * 2 / 3);
            }

            assertThat(callRule(fixture, "small-table", 1000, 5)).isEqualTo(500 * 4 + 500 * 5);
            assertThat(getRuleStats(fixture, "small-table").evictedKeyCount()).isZero();
        }
    }

    private static void checkShrunkTable() {
        try (EngineFixture fixture = new EngineFixture(
                "first.rate=1/min", "first.ban=1d", "first.per=principal", "second.rate=5/h", "second.per=principal")) {
            callRule(fixture, "first", FLOOD_KEY_COUNT / 2, 1);
            fixture.advanceMillis(120_000);
            assertThat(callRule(fixture, "first", 50, 3000)).isEqualTo(50);
            assertThat(getRuleStats(fixture, "first").keyCount()).isEqualTo(50);

            callRule(fixture, "second", FLOOD_KEY_COUNT / 2, 1);
            fixture.advanceMillis(120_000);
            assertThat(callRule(fixture, "first", 50, 1)).isZero();
        }
    }

    /** 130,000 keys exceed an eighth of the heap at 64 bytes each. */
    private static void checkExplicitBound() {
        String id = "explicit-rule";
        try (EngineFixture fixture =
                new EngineFixture(id + ".rate=5/h", id + ".per=principal", id + ".max-keys=130000")) {
            callRule(fixture, id, 131_000, 1);
            assertThat(getRuleStats(fixture, id).keyCount()).isEqualTo(130_000);
            assertThat(getRuleStats(fixture, id).evictedKeyCount()).isEqualTo(1000);

            fixture.sluice.override(id, Map.of("rate", "6/h"));
            Calls.countAdmitted(fixture.sluice.guard(id), createUserCall("after-reload"), 1);
            assertThat(getRuleStats(fixture, id).evictedKeyCount()).isEqualTo(1001);
        }
    }

    private static void checkMemoryRelease(String rule, int keyCount, int callsPerKey) {
        try (EngineFixture fixture = createFixture(rule + "; max-keys=" + 2 * keyCount)) {
            reclaimExpiredKeys(fixture);
            long baselineBytes = measureUsedHeap();
            for (int round = 0; round < callsPerKey; round++) {
                fixture.advanceMillis(5000);
                callKeys(fixture, "user-", keyCount, 1);
            }
            long tableBytes = measureUsedHeap() - baselineBytes;
            fixture.ticker.advance(LONG_IDLE_TIME);
            reclaimExpiredKeys(fixture);

            assertThat(measureUsedHeap() - baselineBytes)
                    .as("bytes retained of %d under %s", tableBytes, rule)
                    .isLessThan(tableBytes / 3);
        }
    }

    private static void checkExpiryAtBound() {
        try (EngineFixture fixture = createFixture("rate=5/s; max-keys=10")) {
            for (int round = 0; round < 5; round++) {
                callKeys(fixture, "round-" + round + "-", 10, 1);
                fixture.advanceMillis(1000);
            }
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    /** Calls the keys {@code user-0} and up on the resource {@code id}, and returns the number of calls admitted. */
    private static int callRule(EngineFixture fixture, String id, int keyCount, int callsPerKey) {
        Guard guard = fixture.sluice.guard(id);
        return IntStream.range(0, keyCount)
                .map(index -> Calls.countAdmitted(guard, createUserCall("user-" + index), callsPerKey))
                .sum();
    }

    private static RuleStats getRuleStats(EngineFixture fixture, String id) {
        return fixture.sluice.monitor().getRuleStats(id);
    }

    private static long measureUsedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
