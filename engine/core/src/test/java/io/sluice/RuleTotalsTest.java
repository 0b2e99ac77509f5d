package io.sluice;

import static io.sluice.KeyedRules.LONG_IDLE_TIME;
import static io.sluice.KeyedRules.callKeys;
import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.countFailures;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.loadRule;
import static io.sluice.KeyedRules.reclaimExpiredKeys;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.RuleStats;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Usage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The totals in {@link RuleStats} are exact, although reading them visits no keys. */
class RuleTotalsTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=5/s",
                "rate=1000000/s",
                "rate=1000000/s; algorithm=token-bucket; concurrency=50",
                "rate=50/s; algorithm=leaky-bucket",
                "rate=1000/d; algorithm=fixed-window",
                "concurrency=3",
                "breaker.error-count=2"
            })
    void totals_expiryEvictionReloadsAndLeases_stayExact(String rule) {
        Random random = new Random(1);
        List<Permit> permits = new ArrayList<>();
        long admittedCount = 0;
        long failedCount = 0;
        try (EngineFixture fixture = createFixture(rule + "; max-keys=8")) {
            for (int step = 0; step < 1000; step++) {
                Call call = createUserCall("user-" + random.nextInt(30));
                int action = random.nextInt(100);
                if (action < 40) {
                    if (fixture.guard.tryEnter(call) instanceof Permit permit) {
                        permits.add(permit);
                        admittedCount++;
                    }
                } else if (action < 85) {
                    if (!permits.isEmpty()) {
                        boolean fails = random.nextInt(4) == 0;
                        permits.remove(random.nextInt(permits.size()))
                                .finish(fails ? Outcome.FAILURE : Outcome.SUCCESS);
                        failedCount += fails ? 1 : 0;
                    }
                } else if (action < 89) {
                    admittedCount += fixture.countAdmitted(call, 700);
                    if (fixture.guard.tryEnter(call) instanceof Permit leasedPermit) {
                        permits.add(leasedPermit);
                        admittedCount++;
                    }
                } else if (action < 97) {
                    fixture.advanceMillis(random.nextInt(8) == 0 ? LONG_IDLE_TIME.toMillis() : random.nextInt(1500));
                } else {
                    loadRule(fixture, rule + "; max-keys=" + (2 + random.nextInt(40)));
                }
                if (random.nextInt(5) == 0) {
                    assertThat(getStats(fixture))
                            .as("admitted, failed and inFlight at step %d", step)
                            .extracting(RuleStats::admitted, RuleStats::failed, RuleStats::inFlight)
                            .containsExactly(admittedCount, failedCount, (long) permits.size());
                }
            }
        }
    }

    @Test
    void waiting_reloadCancellationAndAdmission_staysExact() {
        String rule = "concurrency=1; max-wait=forever; max-keys=4";
        try (EngineFixture fixture = createFixture(rule)) {
            List<Permit> permits = new ArrayList<>();
            List<CompletableFuture<Permit>> waiters = new ArrayList<>();
            for (int index = 0; index < 40; index++) {
                permits.add(fixture.guard.enter(createUserCall("user-" + index)));
                waiters.add(fixture.guard.enterAsync(createUserCall("user-" + index)));
            }
            callKeys(fixture, "flood-", 200, 1);
            assertThat(getStats(fixture).waiting()).isEqualTo(40);

            loadRule(fixture, rule + "; rate=100/s");
            assertThat(getStats(fixture).waiting()).isEqualTo(40);

            waiters.subList(0, 10).forEach(waiter -> waiter.cancel(false));
            assertThat(getStats(fixture).waiting()).isEqualTo(30);

            permits.forEach(Permit::success);
            waiters.subList(10, 40)
                    .forEach(waiter -> waiter.orTimeout(1, TimeUnit.MINUTES).join());
            assertThat(getStats(fixture))
                    .extracting(RuleStats::admitted, RuleStats::inFlight, RuleStats::waiting)
                    .containsExactly(270L, 30L, 0L);
        }
    }

    @Test
    void breakerState_transitionsOfTwoKeysAmongMany_isWorstState() {
        try (EngineFixture fixture = createFixture("breaker.error-count=1")) {
            callKeys(fixture, "healthy-", 5000, 1);
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.CLOSED);
            countFailures(fixture, createUserCall("ann"), 1);
            countFailures(fixture, createUserCall("bob"), 1);
            loadRule(fixture, "breaker.error-count=2");
            fixture.ticker.advance(LONG_IDLE_TIME);
            reclaimExpiredKeys(fixture);
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.OPEN);

            countAdmitted(fixture, "ann", 1);
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.OPEN);
            Permit probe = fixture.guard.enter(createUserCall("bob"));
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.HALF_OPEN);
            probe.success();
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.CLOSED);
        }
    }

    @Test
    void breakerState_onlyOpenKeyEvicted_isClosed() {
        try (EngineFixture fixture = createFixture("breaker.error-count=1; max-keys=1")) {
            countFailures(fixture, createUserCall("ann"), 1);
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.OPEN);
            countAdmitted(fixture, "bob", 1);

            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.CLOSED);
            assertThat(getStats(fixture).evictedKeyCount()).isOne();
        }
    }

    @Test
    void breakerState_breakerRemovedAndAddedAgain_isClosed() {
        try (EngineFixture fixture = createFixture("rate=9/h; breaker.error-count=1")) {
            countFailures(fixture, createUserCall("ann"), 1);
            loadRule(fixture, "rate=9/h");
            assertThat(getStats(fixture).breakerState()).isNull();
            loadRule(fixture, "rate=9/h; breaker.error-count=1");

            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.CLOSED);
            assertThat(countAdmitted(fixture, "ann", 1)).isOne();
            assertThat(getStats(fixture).breakerState()).isEqualTo(BreakerState.CLOSED);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window", "sliding-window; mode=shadow"})
    void usage_oneRejectedKeyAmongMany_reportsThatKeyUntilItExpires(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=10/d; algorithm=" + algorithm)) {
            callKeys(fixture, "before-", 10_000, 1);
            countAdmitted(fixture, "greedy", 11);
            callKeys(fixture, "after-", 10_000, 1);
            assertThat(getStats(fixture).usage()).containsExactly(new Usage("rate", 10, 10, Duration.ofDays(1)));

            fixture.ticker.advance(LONG_IDLE_TIME);
            assertThat(getStats(fixture).usage()).containsExactly(new Usage("rate", 0, 10, Duration.ofDays(1)));
        }
    }

    /** Visiting every key would take 2 × 10⁹ steps; reading totals takes milliseconds. The timeout separates them. */
    @Test
    @Timeout(10)
    void ruleStats_readRepeatedlyOnLargeTable_visitsNoKeys() {
        try (EngineFixture fixture = createFixture("rate=10/d")) {
            callKeys(fixture, "user-", 100_000, 1);
            for (int i = 0; i < 20_000 && !Thread.currentThread().isInterrupted(); i++) {
                fixture.advanceMillis(2000);
                assertThat(fixture.sluice.monitor().getAllRuleStats().getFirst().admitted())
                        .isEqualTo(100_000);
            }
        }
    }
}
