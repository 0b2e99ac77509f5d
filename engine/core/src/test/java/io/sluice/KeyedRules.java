package io.sluice;

import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Helpers for tests of a rule {@code r} with {@code per=principal}. A rule is written as its properties without the id,
 * separated by semicolons: {@code rate=5/min; ban=1h}. A later property replaces an earlier one.
 */
final class KeyedRules {
    /** Longer than every window in these tests. */
    static final Duration LONG_IDLE_TIME = Duration.ofDays(30);

    private static final Duration TIME_UNTIL_MIDNIGHT = Duration.ofSeconds(100);

    private KeyedRules() {}

    /** Creates an engine at 00:00 UTC, the start of every fixed window. */
    static EngineFixture createFixture(String rule) {
        EngineFixture fixture = new EngineFixture(toProperties(rule));
        fixture.ticker.advance(TIME_UNTIL_MIDNIGHT);
        return fixture;
    }

    static void loadRule(EngineFixture fixture, String rule) {
        fixture.loadRules(toProperties(rule));
    }

    /** Returns a call whose {@code cost} applies to a rule with {@code cost=arg:0}. */
    static Call createCall(String user, long cost) {
        return createUserCall(user).and("arg:0", cost);
    }

    static int countAdmitted(EngineFixture fixture, String user, int callCount) {
        return fixture.countAdmitted(createUserCall(user), callCount);
    }

    /** Makes {@code callCount} calls that each fail immediately, and returns the number admitted. */
    static int countFailures(EngineFixture fixture, Call call, int callCount) {
        int admittedCount = 0;
        for (int i = 0; i < callCount; i++) {
            if (fixture.guard.tryEnter(call) instanceof Permit permit) {
                permit.finish(Outcome.FAILURE);
                admittedCount++;
            }
        }
        return admittedCount;
    }

    /** Makes {@code callsPerKey} calls for each of the keys {@code prefix + index}, and returns the number admitted. */
    static int callKeys(EngineFixture fixture, String prefix, int keyCount, int callsPerKey) {
        int admittedCount = 0;
        for (int index = 0; index < keyCount; index++) {
            admittedCount += countAdmitted(fixture, prefix + index, callsPerKey);
        }
        return admittedCount;
    }

    /** Returns the number of later calls within which a table of {@code keyCount} keys reclaims its expired ones. */
    static int computeReclaimCallCount(long keyCount) {
        return Math.toIntExact(2 * keyCount + 64);
    }

    /** Makes enough calls with the key {@code other} to reclaim every expired key. */
    static void reclaimExpiredKeys(EngineFixture fixture) {
        countAdmitted(
                fixture, "other", computeReclaimCallCount(getStats(fixture).keyCount()));
    }

    static Monitor.RuleStats getStats(EngineFixture fixture) {
        Monitor.RuleStats stats = fixture.sluice.monitor().getRuleStats("r");
        assertThat(stats).isNotNull();
        return stats;
    }

    static List<String> getKeys(EngineFixture fixture) {
        return fixture.sluice.monitor().getTopKeys("r", 100_000).stream()
                .map(Monitor.KeyStats::key)
                .toList();
    }

    /** Returns the number of rejections, including those that a shadow rule would have made. */
    static long countRejections(EngineFixture fixture) {
        return fixture.guard.stats().rejections().stream()
                .mapToLong(Stats.RejectionCount::count)
                .sum();
    }

    private static String[] toProperties(String rule) {
        return Stream.of(("per=principal;" + rule).split(";", -1))
                .map(property -> "r." + property.strip())
                .toArray(String[]::new);
    }
}
