package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.TestRules;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ManyThreadsTest {
    private static final int THREAD_COUNT = 16;

    private static int countAdmittedConcurrently(EngineFixture fixture, int callsPerThread) {
        AtomicInteger admitted = new AtomicInteger();
        ConcurrentRunner.runThreads(THREAD_COUNT, _ -> admitted.addAndGet(fixture.countAdmitted(callsPerThread)));
        return admitted.get();
    }

    @ParameterizedTest
    @CsvSource({
        "sliding-window,100,100", "sliding-window,200000,200000", "token-bucket,100,100",
        "token-bucket,200000,200000", "fixed-window,200000,200000", "leaky-bucket,100,1"
    })
    void rate_concurrentCallers_admitsExactlyLimitEachSecond(String algorithm, int rate, int expectedAdmitted) {
        try (EngineFixture fixture = new EngineFixture("r.rate=" + rate + "/s", "r.algorithm=" + algorithm)) {
            for (int second = 0; second < 3; second++) {
                assertThat(countAdmittedConcurrently(fixture, 20_000)).isEqualTo(expectedAdmitted);
                fixture.advanceMillis(1000);
            }
            Stats stats = fixture.guard.stats();
            assertThat(stats.admitted()).isEqualTo(3L * expectedAdmitted);
            assertThat(stats.refused()).isEqualTo(3L * (THREAD_COUNT * 20_000 - expectedAdmitted));
            assertThat(stats.inFlight()).isZero();
        }
    }

    @Test
    void warmUp_concurrentCallersAtStart_admitsExactlyOneThird() {
        try (EngineFixture fixture = new EngineFixture("r.rate=300000/s", "r.warm-up=1min")) {
            assertThat(countAdmittedConcurrently(fixture, 10_000)).isEqualTo(100_000);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "forever"})
    void concurrency_duringReloads_isNeverExceeded(String maxWait) {
        AtomicInteger inFlightCount = new AtomicInteger();
        AtomicInteger maxInFlight = new AtomicInteger();
        try (EngineFixture fixture = new EngineFixture("r.concurrency=3", "r.max-wait=" + maxWait)) {
            ConcurrentRunner.runThreads(THREAD_COUNT, thread -> {
                for (int call = 0; call < 5000; call++) {
                    if (thread == 0 && call % 100 == 0) {
                        fixture.loadRules("r.concurrency=" + (2 + call / 100 % 2), "r.max-wait=" + maxWait);
                    }
                    if (fixture.guard.awaitTurn(Call.EMPTY) instanceof Permit permit) {
                        maxInFlight.accumulateAndGet(inFlightCount.incrementAndGet(), Math::max);
                        if (call % 50 == 0) {
                            LockSupport.parkNanos(1);
                        }
                        inFlightCount.decrementAndGet();
                        permit.success();
                    }
                }
            });
            Stats stats = fixture.guard.stats();
            assertThat(maxInFlight.get()).isBetween(1, 3);
            assertThat(stats.admitted() + (maxWait.isEmpty() ? stats.refused() : 0))
                    .isEqualTo(THREAD_COUNT * 5000);
            fixture.loadRules("r.concurrency=2");
            fixture.assertAdmitted();
            fixture.assertAdmitted();
            fixture.assertRejected();
        }
    }

    @Test
    void permit_finishedByManyThreads_countsOnce() {
        AtomicReference<Permit> sharedPermit = new AtomicReference<>();
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1000")) {
            sharedPermit.set(fixture.assertAdmitted());
            ConcurrentRunner.runThreads(THREAD_COUNT, thread -> {
                for (int call = 0; call < 20_000; call++) {
                    sharedPermit.get().finish(thread == 0 && call % 500 == 0 ? Outcome.FAILURE : Outcome.SUCCESS);
                    sharedPermit.getAndSet(fixture.guard.enter()).success();
                }
            });
            assertThat(fixture.guard.stats().admitted()).isEqualTo(THREAD_COUNT * 20_000 + 1);
            assertThat(fixture.sluice.monitor().getRuleStats("r").inFlight()).isOne();
            assertThat(fixture.guard.stats().inFlight()).isOne();
        }
    }

    @Test
    void rejectedCall_underSharedRule_consumesNothing() {
        try (EngineFixture fixture =
                new EngineFixture("all.resource=a,b", "all.rate=100000/s", "a.rate=30000/s", "b.rate=20/s")) {
            ConcurrentRunner.runThreads(
                    THREAD_COUNT,
                    thread -> Calls.countAdmitted(fixture.sluice.guard(thread < 8 ? "a" : "b"), Call.EMPTY, 20_000));
            fixture.loadRules("all.resource=r", "all.rate=100000/s");
            assertThat(fixture.countAdmitted(100_000)).isEqualTo(100_000 - 30_000 - 20);
        }
    }

    @Test
    void usage_duringConcurrentReloads_isPreserved() {
        AtomicInteger admitted = new AtomicInteger();
        try (EngineFixture fixture = new EngineFixture("r.rate=150000/s")) {
            ConcurrentRunner.runThreads(THREAD_COUNT, thread -> {
                for (int round = 0; round < 100; round++) {
                    if (thread < 2) {
                        fixture.loadRules("r.rate=150000/s", "r.concurrency=" + (100 + round));
                    }
                    admitted.addAndGet(fixture.countAdmitted(200));
                }
            });
            assertThat(admitted).hasValue(150_000);
            assertThat(fixture.guard.stats().admitted()).isEqualTo(150_000);
        }
    }

    @Test
    void openBreaker_concurrentCallers_reportsExactRetryAfterAndAdmitsOnlyProbes() {
        AtomicInteger probeCount = new AtomicInteger();
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1", "r.breaker.probes=3")) {
            countAdmittedConcurrently(fixture, 10_000);
            fixture.recordFailures(1);
            ConcurrentRunner.runThreads(
                    THREAD_COUNT,
                    _ -> assertThat(fixture.assertRejected().retryAfter()).hasSeconds(10));
            fixture.advanceMillis(10_000);
            ConcurrentRunner.runThreads(
                    THREAD_COUNT, _ -> probeCount.addAndGet(fixture.guard.tryEnter() instanceof Permit ? 1 : 0));
            assertThat(probeCount).hasValue(3);
        }
    }

    @Test
    void keyedRate_duringConcurrentEviction_staysExact() {
        AtomicInteger admitted = new AtomicInteger();
        try (EngineFixture fixture = new EngineFixture("r.rate=50/h", "r.per=principal", "r.max-keys=64")) {
            assertThat(fixture.countAdmitted(Calls.createUserCall("hot"), 10)).isEqualTo(10);
            ConcurrentRunner.runThreads(THREAD_COUNT, thread -> {
                for (int call = 0; call < 3000; call++) {
                    admitted.addAndGet(fixture.countAdmitted(Calls.createUserCall("hot"), 1));
                    assertThat(fixture.countAdmitted(Calls.createUserCall(thread + "-" + call), 1))
                            .isOne();
                }
            });
            Monitor.RuleStats stats = fixture.sluice.monitor().getRuleStats("r");
            assertThat(admitted).hasValue(40);
            assertThat(stats.keyCount()).isLessThanOrEqualTo(64);
            assertThat(stats.admitted()).isEqualTo(50 + THREAD_COUNT * 3000);
        }
    }

    @Test
    void blockingWaiters_onSystemClock_areAllAdmittedOnSchedule() {
        var rules = TestRules.parseRules("r.rate=2000/s", "r.algorithm=leaky-bucket", "r.max-wait=forever");
        AtomicInteger admittedCount = new AtomicInteger();
        long startNanos = System.nanoTime();
        try (Sluice sluice = Sluice.builder().rules(rules).build()) {
            ConcurrentRunner.runThreads(THREAD_COUNT, _ -> {
                for (int call = 0; call < 40; call++) {
                    sluice.guard("r").enter().success();
                    long previousCount = admittedCount.getAndIncrement();
                    assertThat(System.nanoTime() - startNanos).isGreaterThanOrEqualTo(previousCount * 500_000);
                }
            });
        }
        assertThat(admittedCount).hasValue(THREAD_COUNT * 40);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 300})
    void keyedRate_hotKeysWithLeases_staysExact(int keyCount) {
        AtomicIntegerArray admitted = new AtomicIntegerArray(keyCount);
        int rate = keyCount == 3 ? 100_000 : 7000;
        try (EngineFixture fixture = new EngineFixture(
                "r.rate=" + rate + "/s", "r.per=principal", "all.resource=r", "all.concurrency=500")) {
            ConcurrentRunner.runThreads(THREAD_COUNT, thread -> {
                for (int key = 0; key < keyCount; key++) {
                    admitted.addAndGet(
                            key, fixture.countAdmitted(Calls.createUserCall("u" + key), rate / (THREAD_COUNT - 2)));
                    if (thread == 0 && key % 50 == 1) {
                        fixture.sluice.override("all", Map.of("concurrency", "" + (500 + key)));
                    }
                }
            });
            IntStream.range(0, keyCount)
                    .forEach(key -> assertThat(admitted.get(key)).isEqualTo(rate));
            assertThat(fixture.guard.stats().admitted()).isEqualTo((long) keyCount * rate);
            assertThat(fixture.guard.stats().inFlight()).isZero();
        }
    }
}
