package io.sluice;

import static io.sluice.KeyedRules.countAdmitted;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.getStats;
import static io.sluice.KeyedRules.loadRule;
import static io.sluice.model.Calls.createUserCall;
import static io.sluice.model.ConcurrentRunner.runThreads;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Monitor.RuleStats;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads that share a growing, expiring or full table never exceed the limits of a retained key. */
class ConcurrentKeyedStateTest {
    private static final int THREAD_COUNT = 6;

    private final LongAdder admittedCount = new LongAdder();
    private final LongAdder callCount = new LongAdder();

    private int callOnce(EngineFixture fixture, String user) {
        int admitted = countAdmitted(fixture, user, 1);
        admittedCount.add(admitted);
        callCount.increment();
        return admitted;
    }

    private void assertTotals(EngineFixture fixture) {
        assertThat(getStats(fixture).admitted()).isEqualTo(admittedCount.sum());
        assertThat(getStats(fixture).inFlight()).isZero();
        assertThat(fixture.guard.stats().admitted()).isEqualTo(admittedCount.sum());
        assertThat(fixture.guard.stats().refused()).isEqualTo(callCount.sum() - admittedCount.sum());
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, 3", "token-bucket, 3", "fixed-window, 3", "leaky-bucket, 1"})
    void table_growsWhileKeysExpire_admitsExactlyQuotaOfEachKey(String algorithm, int quota) {
        String rule = "rate=3/min; algorithm=" + algorithm;
        try (EngineFixture fixture = createFixture(rule)) {
            for (int keyCount : new int[] {2000, 8000, 500}) {
                AtomicIntegerArray admittedByKey = new AtomicIntegerArray(keyCount);
                runThreads(THREAD_COUNT, threadIndex -> {
                    for (int i = 0; i < keyCount; i++) {
                        int index = threadIndex % 3 == 0 ? keyCount - 1 - i : i;
                        admittedByKey.addAndGet(index, callOnce(fixture, "user-" + index));
                        if (threadIndex == 0 && i % 1000 == 499) {
                            loadRule(fixture, rule + "; concurrency=" + (THREAD_COUNT + i));
                        }
                    }
                });

                assertThat(IntStream.range(0, keyCount).map(admittedByKey::get).distinct())
                        .containsExactly(quota);
                fixture.advanceMillis(60_000);
            }
            assertTotals(fixture);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 2000})
    void table_fullDuringFlood_admitsExactlyQuotaOfRetainedKeys(int maxKeys) {
        int keysPerThread = 5000;
        try (EngineFixture fixture = createFixture("rate=20/d; max-keys=" + maxKeys)) {
            List<Permit> permits = new ArrayList<>();
            for (int index = 0; index < 10; index++) {
                permits.add(fixture.guard.enter(createUserCall("busy-" + index)));
                for (int i = 0; i < 21; i++) {
                    callOnce(fixture, "rejected-" + index);
                }
            }
            admittedCount.add(permits.size());
            callCount.add(permits.size());
            AtomicIntegerArray admittedByKey = new AtomicIntegerArray(10);
            runThreads(THREAD_COUNT, threadIndex -> {
                for (int i = 0; i < keysPerThread; i++) {
                    assertThat(callOnce(fixture, "flood-" + threadIndex + "-" + i))
                            .isOne();
                    assertThat(callOnce(fixture, "rejected-" + i % 10)).isZero();
                    admittedByKey.addAndGet(i % 10, callOnce(fixture, "busy-" + i % 10));
                }
            });
            permits.forEach(Permit::success);

            assertThat(IntStream.range(0, 10).map(admittedByKey::get)).containsOnly(19);
            assertTotals(fixture);
            RuleStats stats = getStats(fixture);
            assertThat(stats.keyCount()).isLessThanOrEqualTo(maxKeys + THREAD_COUNT);
            assertThat(stats.keyCount() + stats.evictedKeyCount()).isEqualTo(20 + THREAD_COUNT * keysPerThread);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "2"})
    void concurrency_keysReclaimedBetweenCalls_isNeverExceeded(String maxKeys) {
        try (EngineFixture fixture = createFixture("concurrency=1; max-keys=" + maxKeys)) {
            AtomicIntegerArray inFlightByKey = new AtomicIntegerArray(8);
            runThreads(THREAD_COUNT, threadIndex -> {
                Random random = new Random(threadIndex);
                for (int i = 0; i < 10_000; i++) {
                    int index = random.nextInt(inFlightByKey.length());
                    callCount.increment();
                    if (fixture.guard.tryEnter(createUserCall("user-" + index)) instanceof Permit permit) {
                        assertThat(inFlightByKey.incrementAndGet(index)).isOne();
                        admittedCount.increment();
                        fixture.advanceMillis(400);
                        inFlightByKey.decrementAndGet(index);
                        permit.success();
                    }
                }
            });

            assertTotals(fixture);
            assertThat(getStats(fixture).evictedKeyCount()).isZero();
        }
    }
}
