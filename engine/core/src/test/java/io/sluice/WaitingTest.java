package io.sluice;

import static io.sluice.model.ConcurrentRunner.waitUntil;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class WaitingTest {
    static Permit awaitPermit(CompletableFuture<Permit> waiter) {
        return waiter.orTimeout(60, TimeUnit.SECONDS).join();
    }

    static Rejection awaitRejection(CompletableFuture<Permit> waiter) {
        Throwable thrown =
                waiter.orTimeout(60, TimeUnit.SECONDS).handle((_, e) -> e).join();
        assertThat(thrown).isInstanceOf(RejectedException.class);
        return ((RejectedException) thrown).rejection();
    }

    private static long countWaiters(EngineFixture fixture) {
        return fixture.guard.stats().waiting();
    }

    @Test
    void waiters_slotReleased_areAdmittedInFifoOrder() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=forever")) {
            Permit holder = fixture.assertAdmitted();
            List<Integer> order = new CopyOnWriteArrayList<>();
            for (int i = 0; i < 5000; i++) {
                int index = i;
                var _ = fixture.guard.enterAsync().thenAccept(permit -> {
                    order.add(index);
                    permit.success();
                });
            }
            holder.success();
            waitUntil(() -> order.size() == 5000);
            assertThat(order).isEqualTo(IntStream.range(0, 5000).boxed().toList());
        }
    }

    @Test
    void lowCostCall_behindHighCostWaiter_doesNotOvertake() {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.cost=arg:0", "r.max-wait=forever")) {
            fixture.countAdmitted(5);
            var highCostWaiter = fixture.guard.enterAsync(Call.of("arg:0", 8));
            fixture.assertRejected();
            fixture.advanceMillis(1000);
            assertThat(fixture.countAdmitted(9)).isEqualTo(2);
            awaitPermit(highCostWaiter);
        }
    }

    @Test
    void maxWaiting_byDefault_isSixteen() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=1h")) {
            fixture.assertAdmitted();
            IntStream.range(0, 16)
                    .forEach(_ -> assertThat(fixture.guard.enterAsync()).isNotDone());
            assertThat(awaitRejection(fixture.guard.enterAsync()).reason()).isEqualTo(Reason.CONCURRENCY);
            assertThat(countWaiters(fixture)).isEqualTo(16);
        }
    }

    @Test
    void waiter_maxWaitElapsed_isRejected() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=100ms")) {
            Permit holder = fixture.assertAdmitted();
            var timedOutWaiter = fixture.guard.enterAsync();
            fixture.advanceMillis(100);
            assertThat(awaitRejection(timedOutWaiter).reason()).isEqualTo(Reason.CONCURRENCY);
            var expiredWaiter = fixture.guard.enterAsync();
            fixture.advanceMillis(101);
            holder.success();
            awaitRejection(expiredWaiter);
            assertThat(fixture.guard.stats().refused()).isEqualTo(2);
            fixture.assertAdmitted();
        }
    }

    @Test
    void call_delayExceedsMaxWait_isRejectedImmediately() {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.algorithm=leaky-bucket", "r.max-wait=500ms")) {
            fixture.countAdmitted(1);
            IntStream.range(0, 5)
                    .forEach(_ -> assertThat(fixture.guard.enterAsync()).isNotDone());
            assertThat(awaitRejection(fixture.guard.enterAsync()).retryAfter()).isEqualTo(ofMillis(600));
        }
    }

    @Test
    void waiter_wokenLate_doesNotDelayLaterWaiters() {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.algorithm=leaky-bucket", "r.max-wait=1s")) {
            fixture.countAdmitted(1);
            var waiters = IntStream.range(0, 4)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList();
            fixture.advanceMillis(370);
            awaitPermit(waiters.get(2));
            assertThat(countWaiters(fixture)).isOne();
            fixture.advanceMillis(30);
            awaitPermit(waiters.get(3));
        }
    }

    @Test
    void singleCaller_wokenLate_stillReachesRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5000/s", "r.algorithm=leaky-bucket", "r.max-wait=1s")) {
            fixture.countAdmitted(1);
            var lateWaiter = fixture.guard.enterAsync();
            fixture.advanceMillis(1);
            awaitPermit(lateWaiter);
            assertThat(fixture.countAdmitted(10)).isEqualTo(4);
        }
    }

    @Test
    void waiters_delayedByAnotherLimit_areNotAdmittedInBurst() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=10/s", "r.algorithm=leaky-bucket", "r.concurrency=1", "r.max-wait=forever")) {
            Permit holder = fixture.assertAdmitted();
            var first = fixture.guard.enterAsync();
            var second = fixture.guard.enterAsync();
            fixture.advanceMillis(5000);
            holder.success();
            awaitPermit(first).success();
            assertThat(countWaiters(fixture)).isOne();
            fixture.advanceMillis(100);
            awaitPermit(second);
        }
    }

    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void retryAfter_withWaiters_includesTheirCost(String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=1/s", "r.algorithm=" + algorithm, "r.max-wait=forever")) {
            fixture.countAdmitted(1);
            var waiters = IntStream.range(0, 3)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList();
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(4));
            for (var waiter : waiters) {
                fixture.advanceMillis(1000);
                awaitPermit(waiter);
            }
            fixture.advanceMillis(1000);
            fixture.assertAdmitted();
        }
    }

    @Test
    void call_exhaustedRuleHasNoMaxWait_isRejectedWithoutWaiting() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=1", "r.max-wait=1h", "s.resource=r", "s.rate=1/min")) {
            fixture.assertAdmitted();
            assertThat(awaitRejection(fixture.guard.enterAsync()).rule()).isEqualTo("s");
        }
    }

    @Test
    void waiter_untilAdmitted_consumesNothing() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=1", "r.max-wait=1h", "s.resource=r,other", "s.rate=2/min")) {
            Permit holder = fixture.assertAdmitted();
            var waiter = fixture.guard.enterAsync();
            Calls.assertPermit(fixture.sluice.guard("other").tryEnter());
            holder.success();
            assertThat(awaitRejection(waiter).rule()).isEqualTo("s");
            assertThat(fixture.guard.stats().inFlight()).isZero();
        }
    }

    @Test
    void queueOfOneKey_nonEmpty_doesNotBlockOtherKeys() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.per=principal", "r.max-wait=1h")) {
            Permit holder = fixture.guard.enter(Calls.createUserCall("ann"));
            var waiter = fixture.guard.enterAsync(_ -> "ann");
            assertThat(fixture.guard.enterAsync(Calls.createUserCall("bob"))).isCompleted();
            fixture.loadRules("r.concurrency=1", "r.per=principal", "r.max-wait=2h");
            assertThat(countWaiters(fixture)).isOne();
            holder.success();
            awaitPermit(waiter);
            Calls.assertRejection(fixture.guard.tryEnter(Calls.createUserCall("ann")));
        }
    }

    @Test
    void waiter_cancelled_neverKeepsSlot() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=forever")) {
            for (int round = 0; round < 300; round++) {
                Permit holder = awaitPermit(fixture.guard.enterAsync());
                var waiter = fixture.guard.enterAsync();
                if (round % 2 == 0) {
                    waiter.cancel(false);
                    assertThat(countWaiters(fixture)).isZero();
                }
                holder.success();
                if (!waiter.cancel(false)) {
                    waiter.join().success();
                }
            }
            waitUntil(() -> fixture.guard.stats().inFlight() == 0);
            fixture.assertAdmitted();
        }
    }

    @Test
    void blockingWaiter_interrupted_isRejectedAndKeepsInterruptStatus() throws InterruptedException {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=0", "r.max-wait=forever")) {
            List<Object> observations = new ArrayList<>();
            Thread thread = Thread.ofVirtual().start(() -> {
                observations.add(Calls.assertRejection(fixture.guard.awaitTurn(Call.EMPTY))
                        .reason());
                observations.add(Thread.currentThread().isInterrupted());
            });
            waitUntil(() -> countWaiters(fixture) == 1);
            thread.interrupt();
            thread.join();
            assertThat(observations).containsExactly(Reason.CONCURRENCY, true);
        }
    }

    @Test
    void close_withWaiters_rejectsThemAndStopsAllThreads() {
        Set<Thread> existingThreads = Thread.getAllStackTraces().keySet();
        EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.max-wait=1d");
        fixture.countAdmitted(2000);
        assertThat(findNewEngineThreads(existingThreads)).isEmpty();
        var waiter = fixture.guard.enterAsync();
        assertThat(findNewEngineThreads(existingThreads)).isNotEmpty();
        fixture.close();
        assertThat(waiter).isCompletedExceptionally();
        assertThat(fixture.guard.enterAsync()).isCompletedExceptionally();
        assertThat(findNewEngineThreads(existingThreads)).isEmpty();
    }

    @Test
    void engineThreads_noWaitersLeft_terminate() {
        Set<Thread> existingThreads = Thread.getAllStackTraces().keySet();
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=1d")) {
            Permit holder = fixture.assertAdmitted();
            var waiter = fixture.guard.enterAsync();
            assertThat(findNewEngineThreads(existingThreads)).isNotEmpty();
            holder.success();
            awaitPermit(waiter);

            waitUntil(() -> findNewEngineThreads(existingThreads).isEmpty());
        }
    }

    private static List<Thread> findNewEngineThreads(Set<Thread> existingThreads) {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("sluice") && !existingThreads.contains(thread))
                .toList();
    }

    @Test
    void reload_withWaiters_evaluatesThemUnderNewRules() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=forever")) {
            fixture.assertAdmitted();
            var waiters = IntStream.range(0, 3)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList();
            fixture.loadRules("r.concurrency=2", "r.max-wait=forever");
            awaitPermit(waiters.get(0));
            fixture.loadRules("s.resource=r", "s.rate=1/h");
            awaitPermit(waiters.get(1));
            assertThat(awaitRejection(waiters.get(2)).rule()).isEqualTo("s");
        }
    }

    @Test
    void waiter_earlierContinuationBlocks_stillCompletes() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=0", "r.max-wait=forever")) {
            var first = fixture.guard.enterAsync();
            var second = fixture.guard.enterAsync();
            var continuation = first.thenApply(_ -> awaitPermit(second));
            fixture.loadRules();
            assertThat(awaitPermit(continuation)).isNotNull();
        }
    }

    @Property(tries = 40, seed = "1")
    void waiters_randomOperations_matchNaiveQueue(@ForAll long seed) {
        Random random = new Random(seed);
        int slotCount = 1 + random.nextInt(3);
        List<CompletableFuture<Permit>> inFlightCalls = new ArrayList<>();
        List<CompletableFuture<Permit>> queue = new ArrayList<>();
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=" + slotCount, "r.max-wait=1h", "r.max-waiting=4")) {
            for (int step = 0; step < 150; step++) {
                int randomValue = random.nextInt(10);
                if (randomValue < 5 && queue.size() == 4) {
                    awaitRejection(fixture.guard.enterAsync());
                } else if (randomValue < 5) {
                    queue.add(fixture.guard.enterAsync());
                } else if (randomValue < 9 && !inFlightCalls.isEmpty()) {
                    awaitPermit(inFlightCalls.remove(random.nextInt(inFlightCalls.size())))
                            .success();
                } else if (!queue.isEmpty()) {
                    assertThat(queue.remove(random.nextInt(queue.size())).cancel(false))
                            .isTrue();
                }
                while (inFlightCalls.size() < slotCount && !queue.isEmpty()) {
                    inFlightCalls.add(queue.removeFirst());
                }
                assertThat(countWaiters(fixture)).isEqualTo(queue.size());
                assertThat(fixture.guard.stats().inFlight()).isEqualTo(inFlightCalls.size());
            }
        }
    }

    @Test
    void call_afterEarlierRejection_stillWaits() {
        try (EngineFixture fixture =
                new EngineFixture("a.resource=r", "a.rate=1/100ms", "r.rate=1/s", "r.max-wait=5s")) {
            fixture.countAdmitted(2);
            fixture.advanceMillis(200);
            assertThat(fixture.guard.enterAsync()).isNotDone();
        }
    }

    @Test
    void waitersOfOneKey_underSharedLimit_doNotBlockOtherKeys() {
        try (EngineFixture fixture = new EngineFixture(
                "all.resource=r",
                "all.concurrency=1",
                "all.max-wait=forever",
                "r.rate=1/h",
                "r.per=principal",
                "r.max-wait=forever")) {
            Permit holder = fixture.guard.enter(Calls.createUserCall("heavy"));
            var heavyUserWaiters = IntStream.range(0, 5)
                    .mapToObj(_ -> fixture.guard.enterAsync(Calls.createUserCall("heavy")))
                    .toList();
            var lightUserWaiter = fixture.guard.enterAsync(Calls.createUserCall("light"));
            holder.success();
            awaitPermit(lightUserWaiter).success();
            Permit otherPermit = Calls.assertPermit(fixture.guard.tryEnter(Calls.createUserCall("other")));
            fixture.advanceMillis(3_600_000);
            var laterWaiter = fixture.guard.enterAsync(Calls.createUserCall("later"));
            // A reload evaluates every waiter immediately, so the test does not depend on the timer thread.
            fixture.loadRules(
                    "all.resource=r",
                    "all.concurrency=1",
                    "all.max-wait=forever",
                    "r.rate=1/h",
                    "r.per=principal",
                    "r.max-wait=forever");
            otherPermit.success();
            awaitPermit(heavyUserWaiters.getFirst());
            assertThat(laterWaiter).isNotDone();
        }
    }

    @Test
    void waiter_otherRuleFullBeforeAdmissionTime_isNotRejected() {
        try (EngineFixture fixture = new EngineFixture(
                "r.rate=1/s", "r.algorithm=leaky-bucket", "r.max-wait=10s", "c.resource=r", "c.concurrency=1")) {
            fixture.countAdmitted(1);
            for (var waiter : IntStream.range(0, 3)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList()) {
                fixture.advanceMillis(1000);
                awaitPermit(waiter).success();
            }
        }
    }

    @Test
    void waiter_denyOrManualRejectionAdded_isRejected() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=0", "r.max-wait=forever", "r.deny=principal is bot")) {
            var ann = fixture.guard.enterAsync(_ -> "ann");
            var bob = fixture.guard.enterAsync(_ -> "bob");
            fixture.sluice.override("r", Map.of("deny", "principal is ann"));
            assertThat(awaitRejection(ann).reason()).isEqualTo(Reason.DENIED);
            fixture.sluice.override("r", Map.of("refuse", "100%"));
            assertThat(awaitRejection(bob).reason()).isEqualTo(Reason.MANUAL);
            assertThat(fixture.guard.stats().refused()).isEqualTo(2);
        }
    }
}
