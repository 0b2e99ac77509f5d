package io.sluice;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static io.sluice.stats.BreakerState.CLOSED;
import static io.sluice.stats.BreakerState.HALF_OPEN;
import static io.sluice.stats.BreakerState.OPEN;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.sluice.Monitor.BreakerChange;
import io.sluice.Monitor.RuleStats;
import io.sluice.model.Calls;
import io.sluice.model.ManualTicker;
import io.sluice.model.TestRules;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks that a circuit breaker counts a call as slow while it is in flight, and only once. */
class SlowCallTest {
    @Test
    void hungCalls_pastSlowAfter_openBreakerAtNextCall() {
        try (EngineFixture fixture = createFixture()) {
            int admittedCount = 0;
            while (admittedCount < 600 && fixture.guard.tryEnter() instanceof Permit) {
                admittedCount++;
                fixture.advanceMillis(100);
            }

            // The tenth call starts at 0.9 s, and is slow after 2.9 s.
            assertThat(admittedCount).isEqualTo(30);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(10));
        }
    }

    @Test
    void statisticsRead_callOverdue_opensBreakerAndPublishesEvent() throws InterruptedException {
        BlockingQueue<BreakerChange> changes = new LinkedBlockingQueue<>();
        try (EngineFixture fixture = createFixture("r.breaker.min-calls=1")) {
            fixture.sluice.monitor().onBreakerChange(changes::add);
            fixture.assertAdmitted();
            fixture.advanceMillis(2000);
            assertThat(readStats(fixture).breakerState()).isEqualTo(CLOSED);
            fixture.ticker.advance(1);

            assertThat(readStats(fixture).breakerState()).isEqualTo(OPEN);
            assertThat(changes.poll(30, TimeUnit.SECONDS)).isEqualTo(new BreakerChange("r", null, CLOSED, OPEN));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"success", "failure", "ignored", "timeout"})
    void overdueCall_anyOutcome_isCountedOnce(String ending) {
        for (boolean readWhileInFlight : List.of(false, true)) {
            try (EngineFixture fixture = createFixture()) {
                Permit permit = fixture.assertAdmitted();
                fixture.countAdmitted(3);
                fixture.advanceMillis(2001);
                if (readWhileInFlight) {
                    assertThat(readUsage(fixture)).isEqualTo(0.25);
                }
                switch (ending) {
                    case "failure" -> permit.finish(Outcome.FAILURE);
                    case "ignored" -> permit.finish(Outcome.IGNORED);
                    case "timeout" -> permit.timedOut();
                    default -> {}
                }
                permit.success();

                assertThat(readUsage(fixture)).isEqualTo(0.25);
            }
        }
    }

    @Test
    void timedOutCall_beforeSlowAfter_isNeverOverdue() {
        try (EngineFixture fixture = createFixture("r.breaker.min-calls=1")) {
            fixture.assertAdmitted().timedOut();
            fixture.advanceMillis(2001);

            assertThat(readUsage(fixture)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"r.breaker.error-count=2", "r.breaker.error-ratio=50%"})
    void overdueCalls_failAfterLeavingWindow_countAsErrors(String errorThreshold) {
        try (EngineFixture fixture = createFixture(errorThreshold, "r.breaker.min-calls=4")) {
            List<Permit> permits = startCalls(fixture, 2);
            fixture.advanceMillis(2001);
            assertThat(readUsage(fixture)).isOne();
            fixture.advanceMillis(60_000);
            assertThat(fixture.countAdmitted(2)).isEqualTo(2);
            permits.getFirst().finish(Outcome.FAILURE);
            assertThat(readStats(fixture).breakerState()).isEqualTo(CLOSED);
            permits.getLast().finish(Outcome.FAILURE);

            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void hungProbe_pastSlowAfter_reopensBreakerDespiteCachedRejection() {
        List<BreakerChange> changes = new CopyOnWriteArrayList<>();
        try (EngineFixture fixture = createFixture("r.breaker.error-count=1")) {
            fixture.recordFailures(1);
            fixture.advanceMillis(10_000);
            fixture.sluice.monitor().onBreakerChange(changes::add);
            Permit probe = fixture.assertAdmitted();
            assertThat(fixture.countAdmitted(3)).isZero();
            fixture.advanceMillis(2001);

            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(10));
            probe.success();
            fixture.assertRejected();
        }
        assertThat(changes)
                .containsExactly(
                        new BreakerChange("r", null, OPEN, HALF_OPEN), new BreakerChange("r", null, HALF_OPEN, OPEN));
    }

    @Test
    void hungCalls_holdAllSlots_replaceCachedRejectionOnEveryGuard() throws InterruptedException {
        BlockingQueue<BreakerChange> changes = new LinkedBlockingQueue<>();
        try (EngineFixture fixture = createFixture("r.concurrency=10", "r.resource=r,other")) {
            fixture.sluice.monitor().onBreakerChange(changes::add);
            Guard otherGuard = fixture.sluice.guard("other");
            startCalls(fixture, 10);
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(assertRejection(otherGuard.tryEnter()).reason()).isEqualTo(Reason.CONCURRENCY);
            fixture.advanceMillis(2001);

            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
            assertThat(changes.poll(30, TimeUnit.SECONDS)).isEqualTo(new BreakerChange("r", null, CLOSED, OPEN));
            assertThat(assertRejection(otherGuard.tryEnter()).reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void hungCall_fromEarlierEpoch_isIgnored() {
        try (EngineFixture fixture = createFixture("r.breaker.error-count=1", "r.breaker.open-for=1s")) {
            Permit earlierPermit = fixture.assertAdmitted();
            fixture.recordFailures(1);
            fixture.advanceMillis(1000);
            assertThat(fixture.countAdmitted(2)).isEqualTo(2);
            fixture.advanceMillis(2001);
            assertThat(readUsage(fixture)).isZero();
            earlierPermit.success();

            assertThat(readUsage(fixture)).isZero();
        }
    }

    @Test
    void reload_addsSlowAfter_countsEarlierCallsAtCompletion() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=100")) {
            Permit earlierPermit = fixture.assertAdmitted();
            fixture.advanceMillis(1);
            fixture.loadRules(createRule("2s"));
            Permit laterPermit = fixture.assertAdmitted();
            fixture.countAdmitted(3);
            fixture.advanceMillis(2001);
            assertThat(readUsage(fixture)).isEqualTo(1.0 / 4);

            earlierPermit.success();
            assertThat(readUsage(fixture)).isEqualTo(2.0 / 5);
            laterPermit.success();
            assertThat(readUsage(fixture)).isEqualTo(2.0 / 5);
        }
    }

    @Test
    void reload_changesSlowAfter_appliesToCallsNotYetCounted() {
        try (EngineFixture fixture = createFixture()) {
            Permit countedPermit = fixture.assertAdmitted();
            fixture.advanceMillis(2001);
            fixture.countAdmitted(3);
            fixture.assertAdmitted();
            fixture.loadRules(createRule("1min"));
            fixture.advanceMillis(2001);
            countedPermit.success();
            assertThat(readUsage(fixture)).isEqualTo(1.0 / 4);

            fixture.loadRules(createRule("1s"));
            assertThat(readUsage(fixture)).isEqualTo(2.0 / 5);
        }
    }

    @Test
    void reload_removesSlowAfter_stopsTrackingAndCountsFailures() {
        try (EngineFixture fixture = createFixture()) {
            List<Permit> permits = startCalls(fixture, 10);
            fixture.loadRules("r.breaker.error-count=1");
            fixture.advanceMillis(2001);
            assertThat(fixture.countAdmitted(1)).isOne();
            permits.getFirst().finish(Outcome.FAILURE);

            fixture.assertRejected();
        }
    }

    @Test
    void hungCall_perKey_opensOnlyThatKey() {
        try (EngineFixture fixture = createFixture("r.per=principal", "r.breaker.min-calls=1")) {
            assertPermit(fixture.guard.tryEnter(createUserCall("hung")));
            fixture.countAdmitted(createUserCall("healthy"), 1);
            fixture.advanceMillis(2001);

            assertThat(fixture.countAdmitted(createUserCall("hung"), 1)).isZero();
            assertThat(fixture.countAdmitted(createUserCall("healthy"), 1)).isOne();
        }
    }

    @Test
    void hungCall_shadowRule_opensBreakerAndAdmitsCalls() {
        try (EngineFixture fixture = createFixture("r.mode=shadow", "r.breaker.min-calls=1")) {
            fixture.assertAdmitted();
            fixture.advanceMillis(2001);

            assertThat(fixture.countAdmitted(5)).isEqualTo(5);
            assertThat(fixture.sluice.monitor().getRecentRejections()).isNotEmpty();
            assertThat(readStats(fixture).breakerState()).isEqualTo(OPEN);
        }
    }

    @Test
    void shadowQueue_callsCompleteBeforeTheyAreDue_countsOnlyHungCall() {
        try (EngineFixture fixture = createFixture("r.mode=shadow", "r.rate=1/s", "r.max-wait=1min")) {
            fixture.countAdmitted(3);
            fixture.assertAdmitted();
            fixture.advanceMillis(5000);
            fixture.countAdmitted(1);
            fixture.advanceMillis(2001);

            assertThat(readUsage(fixture)).isEqualTo(1.0 / 5);
        }
    }

    @Test
    void waiter_admittedAfterLongWait_isTimedFromAdmission() {
        try (EngineFixture fixture = createFixture("r.concurrency=1", "r.max-wait=1h")) {
            Permit firstPermit = fixture.assertAdmitted();
            CompletableFuture<Permit> waiter = fixture.guard.enterAsync();
            fixture.advanceMillis(3000);
            firstPermit.success();
            Permit waiterPermit = waiter.join();
            fixture.advanceMillis(2000);
            waiterPermit.success();

            assertThat(readUsage(fixture)).isEqualTo(0.5);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"enforce", "shadow"})
    void suddenHang_at100000CallsPerSecond_opensWhenRatioIsReached(String mode) {
        try (EngineFixture fixture = createFixture("r.breaker.window=1s", "r.mode=" + mode)) {
            sendFastCalls(fixture, 100_000);
            // No success is in the window when the first calls are overdue, at 2 s.
            int admittedCount = 0;
            while (admittedCount < 300_000
                    && fixture.guard.tryEnter() instanceof Permit
                    && fixture.sluice.monitor().getRecentRejections().isEmpty()) {
                admittedCount++;
                fixture.ticker.advance(10_000);
            }

            assertThat(admittedCount).isBetween(200_000, 202_000);
        }
    }

    @Test
    void hungCalls_onLeaseAfterTrafficDrops_openBreaker() {
        try (EngineFixture fixture = createFixture("r.breaker.window=1s")) {
            sendFastCalls(fixture, 100_000);
            int admittedCount = 0;
            while (admittedCount < 600 && fixture.guard.tryEnter() instanceof Permit) {
                admittedCount++;
                fixture.advanceMillis(100);
            }

            assertThat(admittedCount).isBetween(30, 32);
        }
    }

    @Test
    void leasedCalls_completeExactlyAtSlowAfter_areNeverSlow() {
        try (EngineFixture fixture = new EngineFixture(createRule("50ms", "r.resource=r*"))) {
            List<Guard> guards = List.of(fixture.guard, fixture.sluice.guard("r1"), fixture.sluice.guard("r2"));
            Queue<Permit> permits = new ArrayDeque<>();
            for (int call = 0; call < 100_000; call++) {
                if (permits.size() == 5000) {
                    permits.remove().success();
                }
                permits.add(assertPermit(guards.get(call % 3).tryEnter()));
                fixture.ticker.advance(10_000);
            }

            assertThat(readUsage(fixture)).isZero();
        }
    }

    @Test
    void leasedCalls_someHang_areCountedOnce() {
        try (EngineFixture fixture = new EngineFixture(createRule("50ms", "r.resource=r*"))) {
            List<Guard> guards = List.of(fixture.guard, fixture.sluice.guard("r1"), fixture.sluice.guard("r2"));
            Queue<Permit> hungPermits = new ArrayDeque<>();
            for (int call = 0; call < 100_000; call++) {
                Permit permit = assertPermit(guards.get(call % 3).tryEnter());
                if (call % 10 == 0) {
                    hungPermits.add(permit);
                } else {
                    permit.success();
                }
                fixture.ticker.advance(10_000);
            }
            fixture.advanceMillis(60);
            assertThat(readUsage(fixture)).isEqualTo(0.1);

            hungPermits.forEach(Permit::success);
            assertThat(readUsage(fixture)).isEqualTo(0.1);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 20_000})
    void ticker_throwsDuringAdmission_leavesNoCallToBecomeOverdue(int precedingCallCount) {
        ManualTicker ticker = new ManualTicker();
        AtomicBoolean failing = new AtomicBoolean();
        try (Sluice sluice = Sluice.builder()
                .rules(TestRules.parseRules(createRule("2s")))
                .ticker(() -> {
                    if (failing.get()) {
                        throw new IllegalStateException("Simulated Ticker failure");
                    }
                    return ticker.read();
                })
                .build()) {
            Guard guard = sluice.guard("r");
            Calls.countAdmitted(guard, Call.EMPTY, precedingCallCount);
            failing.set(true);
            assertThatIllegalStateException().isThrownBy(guard::tryEnter);
            failing.set(false);
            ticker.advance(ofSeconds(3));

            RuleStats stats = sluice.monitor().getRuleStats("r");
            assertThat(stats.inFlight()).isZero();
            assertThat(stats.usage().getFirst().used()).isZero();
        }
    }

    private static EngineFixture createFixture(String... properties) {
        return new EngineFixture(createRule("2s", properties));
    }

    private static String[] createRule(String slowAfter, String... properties) {
        return Stream.concat(
                        Stream.of("r.breaker.slow-ratio=50%", "r.breaker.slow-after=" + slowAfter),
                        Stream.of(properties))
                .toArray(String[]::new);
    }

    private static List<Permit> startCalls(EngineFixture fixture, int callCount) {
        return Stream.generate(fixture::assertAdmitted).limit(callCount).toList();
    }

    /** Sends 100,000 calls per second, so that they are admitted from leases. */
    private static void sendFastCalls(EngineFixture fixture, int callCount) {
        for (int call = 0; call < callCount; call++) {
            fixture.countAdmitted(1);
            fixture.ticker.advance(10_000);
        }
    }

    private static RuleStats readStats(EngineFixture fixture) {
        return fixture.sluice.monitor().getRuleStats("r");
    }

    /** Returns the value of the breaker's threshold that is closest to being reached. */
    private static double readUsage(EngineFixture fixture) {
        return readStats(fixture).usage().stream()
                .filter(usage -> usage.property().startsWith("breaker."))
                .findFirst()
                .orElseThrow()
                .used();
    }
}
