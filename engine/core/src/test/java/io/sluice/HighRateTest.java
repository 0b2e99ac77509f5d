package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import java.util.ArrayDeque;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** Checks the documented accuracy of large limits, which merge log entries and admit calls from permit leases. */
class HighRateTest {
    private static final long NANOS_PER_SECOND = 1_000_000_000L;

    /** Generates bursts, low traffic and idle periods on several guards, so that several leases are outstanding. */
    private static void generateTraffic(EngineFixture fixture, long seed, int limit, DecisionChecker checker) {
        Random random = new Random(seed);
        for (int phase = 0; phase < 16; phase++) {
            long intervalNanos = (long) (random.nextDouble() * random.nextDouble() * 3 * NANOS_PER_SECOND / limit);
            Guard guard = fixture.sluice.guard("r" + random.nextInt(4));
            for (int call = random.nextInt(random.nextBoolean() ? limit : 20); call >= 0; call--) {
                checker.checkDecision(fixture.ticker.getElapsedNanos(), Calls.countAdmitted(guard, Call.EMPTY, 1) == 1);
                fixture.ticker.advance(intervalNanos);
            }
            fixture.ticker.advance(random.nextInt(3) == 0 ? random.nextLong(2 * NANOS_PER_SECOND) : 0);
        }
    }

    private interface DecisionChecker {
        void checkDecision(long nowNanos, boolean admitted);
    }

    /** Under {@code per}, all calls have one key, which admits batches and takes leases. */
    private static EngineFixture createFixture(int limit, String algorithm, boolean keyed) {
        String properties = "r.resource=r*;r.rate=" + limit + "/s;r.algorithm=" + algorithm;
        return new EngineFixture((keyed ? properties + ";r.per=principal" : properties).split(";"));
    }

    @Property(tries = 60, seed = "1")
    void slidingWindow_randomTraffic_staysWithinLimitAndRejectsOnlyNearIt(
            @ForAll long seed, @ForAll @IntRange(min = 500, max = 80_000) int limit, @ForAll boolean keyed) {
        ArrayDeque<Long> window = new ArrayDeque<>();
        try (EngineFixture fixture = createFixture(limit, "sliding-window", keyed)) {
            generateTraffic(fixture, seed, limit, (nowNanos, admitted) -> {
                while (!window.isEmpty() && window.getFirst() <= nowNanos - NANOS_PER_SECOND) {
                    window.removeFirst();
                }
                if (admitted ? window.size() >= limit : window.size() <= 0.99 * limit) {
                    throw new AssertionError("admitted: " + admitted + ", with " + window.size() + " in the window");
                }
                if (admitted) {
                    window.add(nowNanos);
                }
            });
        }
    }

    @Property(tries = 60, seed = "2")
    void tokenBucket_randomTraffic_staysWithinLimitAndRejectsOnlyNearIt(
            @ForAll long seed, @ForAll @IntRange(min = 500, max = 80_000) int limit, @ForAll boolean keyed) {
        long scaledCapacity = limit * NANOS_PER_SECOND;
        long[] scaledTokens = {scaledCapacity};
        long[] lastNanos = {0};
        try (EngineFixture fixture = createFixture(limit, "token-bucket", keyed)) {
            generateTraffic(fixture, seed, limit, (nowNanos, admitted) -> {
                scaledTokens[0] = Math.min(scaledCapacity, scaledTokens[0] + (nowNanos - lastNanos[0]) * limit)
                        - (admitted ? NANOS_PER_SECOND : 0);
                lastNanos[0] = nowNanos;
                if (admitted
                        ? scaledTokens[0] < 0
                        : scaledTokens[0] >= Math.max(NANOS_PER_SECOND, scaledCapacity / 100)) {
                    throw new AssertionError(
                            "admitted: " + admitted + ", with " + scaledTokens[0] / NANOS_PER_SECOND + " tokens");
                }
            });
        }
    }

    @Property(tries = 60, seed = "3")
    void fixedWindow_randomTraffic_staysWithinLimitAndRejectsOnlyNearIt(
            @ForAll long seed, @ForAll @IntRange(min = 500, max = 80_000) int limit, @ForAll boolean keyed) {
        int[] admittedBySecond = new int[200];
        try (EngineFixture fixture = createFixture(limit, "fixed-window", keyed)) {
            generateTraffic(fixture, seed, limit, (nowNanos, admitted) -> {
                int second = (int) (nowNanos / NANOS_PER_SECOND);
                if (admitted ? ++admittedBySecond[second] > limit : admittedBySecond[second] <= 0.99 * limit) {
                    throw new AssertionError(
                            "admitted: " + admitted + ", with " + admittedBySecond[second] + " so far");
                }
            });
        }
    }

    /** Each window ends during a burst on several guards, and the next one is then filled. */
    @Property(tries = 30, seed = "9")
    void quota_leasesSpanEndOfWindow_admitsExactlyTheLimitInEachWindow(
            @ForAll long seed, @ForAll @IntRange(min = 20_000, max = 60_000) int limit) {
        Random random = new Random(seed);
        long windowNanos = 60 * NANOS_PER_SECOND;
        long windowEndNanos = 40 * NANOS_PER_SECOND;
        try (EngineFixture fixture =
                new EngineFixture("r.resource=r*", "r.rate=" + limit + "/min", "r.algorithm=fixed-window")) {
            for (int window = 0; window < 2; window++, windowEndNanos += 2 * windowNanos) {
                fixture.ticker.advance(windowEndNanos - random.nextInt(3000) - fixture.ticker.getElapsedNanos());
                int admittedInNewWindow = 0;
                for (int call = 0; call < 3500; call++) {
                    Guard guard = fixture.sluice.guard("r" + random.nextInt(3));
                    Calls.assertPermit(guard.tryEnter()).success();
                    admittedInNewWindow += fixture.ticker.getElapsedNanos() >= windowEndNanos ? 1 : 0;
                    fixture.ticker.advance(1);
                }
                assertThat(fixture.countAdmitted(limit)).isEqualTo(limit - admittedInNewWindow);
            }
        }
    }

    @Property(tries = 10, seed = "10")
    void quota_leaseIdleUntilNextWindow_isNotChargedToIt(@ForAll @IntRange(min = 200, max = 900) int earlierCount) {
        try (EngineFixture fixture = new EngineFixture("r.rate=60000/min", "r.algorithm=fixed-window")) {
            fixture.countAdmitted(earlierCount);
            fixture.advanceMillis(40_000);
            assertThat(fixture.guard.stats().admitted()).isEqualTo(earlierCount);
            assertThat(fixture.countAdmitted(60_001)).isEqualTo(60_000);
        }
    }

    @Property(tries = 20, seed = "4")
    void breaker_failuresAfterLeasedSuccesses_opens(@ForAll @IntRange(min = 5_000, max = 60_000) int successCount) {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-ratio=100%")) {
            fixture.countAdmitted(successCount);
            fixture.advanceMillis(10_000);
            fixture.recordFailures(10);
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Property(tries = 20, seed = "5")
    void breaker_failureReachesRatio_opensImmediately(@ForAll @IntRange(min = 1_000, max = 9_000) int failureCount) {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-ratio=10%")) {
            fixture.countAdmitted(9 * failureCount);
            fixture.recordFailures(failureCount);
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Property(tries = 20, seed = "6")
    void reload_withOutstandingLease_revokesItImmediately(@ForAll @IntRange(min = 1_000, max = 9_000) int consumed) {
        try (EngineFixture fixture = new EngineFixture("r.rate=1000000/s")) {
            fixture.countAdmitted(consumed);
            fixture.loadRules("r.rate=" + (consumed + 3) + "/s");
            assertThat(fixture.countAdmitted(1000)).isEqualTo(3);
            assertThat(fixture.guard.stats().admitted()).isEqualTo(consumed + 3);
        }
    }

    @Property(tries = 20, seed = "7")
    void leasedSlots_neededByAnotherGuard_areRevoked(@ForAll @IntRange(min = 1, max = 600) int slotCount) {
        try (EngineFixture fixture = new EngineFixture("r.resource=r,other", "r.concurrency=" + slotCount)) {
            fixture.countAdmitted(1000);
            Permit leasedPermit = fixture.assertAdmitted();
            Guard otherGuard = fixture.sluice.guard("other");
            for (int i = 1; i < slotCount; i++) {
                Calls.assertPermit(otherGuard.tryEnter());
            }
            fixture.assertRejected();
            leasedPermit.success();
            leasedPermit.success();
            Calls.assertPermit(otherGuard.tryEnter());
            Calls.assertRejection(otherGuard.tryEnter());
        }
    }

    @Property(tries = 5, seed = "8")
    void slowCalls_admittedFromLease_areCounted(@ForAll @IntRange(min = 10_000, max = 20_000) int fastCallCount) {
        try (EngineFixture fixture = new EngineFixture("r.breaker.slow-ratio=1%", "r.breaker.slow-after=10ms")) {
            fixture.countAdmitted(fastCallCount);
            int slowCallCount = 0;
            while (fixture.guard.tryEnter() instanceof Permit permit && slowCallCount < fastCallCount) {
                fixture.advanceMillis(11);
                permit.success();
                slowCallCount++;
            }
            assertThat(slowCallCount).isEqualTo(Math.ceilDiv(fastCallCount, 99));
        }
    }
}
