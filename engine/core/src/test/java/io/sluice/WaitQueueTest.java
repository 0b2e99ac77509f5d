package io.sluice;

import static io.sluice.WaitingTest.awaitPermit;
import static io.sluice.WaitingTest.awaitRejection;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.stats.Usage;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** The effect of a wait queue on other calls and on the monitor. */
class WaitQueueTest {
    @ParameterizedTest
    @FieldSource(RateTest.ALGORITHMS)
    void retryAfter_waiterCancelled_decreases(String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=1/s", "r.algorithm=" + algorithm, "r.max-wait=forever")) {
            fixture.advanceMillis(5000);
            fixture.countAdmitted(1);
            var waiters = IntStream.range(0, 3)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList();
            waiters.get(1).cancel(false);

            assertThat(fixture.assertRejected().retryAfter()).hasSeconds(3);
        }
    }

    @Test
    void retryAfter_longQueue_spansSeveralWindows() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.max-wait=forever")) {
            fixture.countAdmitted(1);
            fixture.advanceMillis(300);
            fixture.countAdmitted(1);
            IntStream.range(0, 5)
                    .forEach(_ -> assertThat(fixture.guard.enterAsync()).isNotDone());

            assertThat(fixture.assertRejected().retryAfter()).hasSeconds(3);
        }
    }

    @Test
    void blockingWaiter_slotReleased_isAdmitted() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=forever")) {
            Permit holder = fixture.assertAdmitted();
            var blockingWaiter = CompletableFuture.supplyAsync(fixture.guard::enter, Thread::startVirtualThread);
            ConcurrentRunner.waitUntil(
                    () -> fixture.sluice.monitor().getRuleStats("r").waiting() == 1);
            holder.success();

            awaitPermit(blockingWaiter);
            assertThat(fixture.sluice.monitor().getRuleStats("r").waiting()).isZero();
        }
    }

    @Test
    void waiter_rejectedAfterReload_leavesQueue() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=forever")) {
            Permit holder = fixture.assertAdmitted();
            var waiter = fixture.guard.enterAsync();
            fixture.loadRules("r.concurrency=1", "r.max-wait=forever", "r.refuse=100%");
            awaitRejection(waiter);
            fixture.loadRules("r.concurrency=1", "r.max-wait=forever");
            holder.success();

            assertThat(fixture.guard.stats().waiting()).isZero();
            fixture.assertAdmitted();
        }
    }

    @Test
    void waiter_timedOut_isLoggedWithUsage() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.max-wait=1ms")) {
            fixture.assertAdmitted();
            var waiter = fixture.guard.enterAsync();
            fixture.advanceMillis(1);

            assertThat(awaitRejection(waiter).retryAfter()).isEqualTo(ofSeconds(1));
            assertThat(fixture.sluice.monitor().getRecentRejections().getFirst().usage())
                    .isEqualTo(new Usage("concurrency", 1, 1, Duration.ZERO));
        }
    }

    @Test
    void resetKey_keyWithWaiters_admitsThem() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/d", "r.per=principal", "r.max-wait=forever")) {
            fixture.countAdmitted(_ -> "ann", 1);
            var waiter = fixture.guard.enterAsync(_ -> "ann");
            fixture.sluice.monitor().resetKey("r", "ann");

            assertThat(fixture.guard.stats().waiting()).isZero();
            awaitPermit(waiter);
        }
    }

    @Test
    void blockingWaiter_delayElapsed_wakesWithoutTimerThread() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/10ms", "r.max-wait=1s")) {
            fixture.countAdmitted(1);
            var blockingWaiter = CompletableFuture.supplyAsync(fixture.guard::enter, Thread::startVirtualThread);
            ConcurrentRunner.waitUntil(() -> fixture.guard.stats().waiting() == 1);
            fixture.advanceMillis(10);

            awaitPermit(blockingWaiter);
        }
    }

    @Test
    void waiter_attributesChangeAfterEnqueue_usesOriginalValues() {
        try (EngineFixture fixture =
                new EngineFixture("r.concurrency=0", "r.max-wait=forever", "r.deny=via is x, principal is x")) {
            var name = new StringBuilder("ann");
            var principalWaiter =
                    fixture.guard.enterAsync(Call.of("principal", name).and("ip", "::1"));
            var multiValueWaiter = fixture.guard.enterAsync(new Call() {
                @Override
                public String value(String attribute) {
                    return "inner";
                }

                @Override
                public List<String> values(String attribute) {
                    return List.of("inner", "outer");
                }
            });
            name.setLength(0);
            fixture.loadRules("r.deny=via is outer, principal is ann");

            assertThat(awaitRejection(principalWaiter).reason()).isEqualTo(Reason.DENIED);
            assertThat(awaitRejection(multiValueWaiter).reason()).isEqualTo(Reason.DENIED);
        }
    }

    @Test
    void call_behindWaiters_isRejectedWithReasonOfQueue() {
        try (EngineFixture fixture = new EngineFixture(
                "r.rate=10/s",
                "r.cost=arg:0",
                "r.max-wait=forever",
                "s.resource=r,other",
                "s.concurrency=6",
                "s.max-wait=forever")) {
            IntStream.range(0, 6).forEach(_ -> fixture.assertAdmitted());
            assertThat(fixture.guard.enterAsync(Call.of("arg:0", 8))).isNotDone();

            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.RATE);
            assertThat(Calls.assertRejection(fixture.sluice.guard("other").tryEnter())
                            .reason())
                    .isEqualTo(Reason.CONCURRENCY);
        }
    }

    @Test
    void lastWaiter_severalContinuationsBlock_stillCompletes() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=0", "r.max-wait=forever")) {
            var waiters = IntStream.range(0, 4)
                    .mapToObj(_ -> fixture.guard.enterAsync())
                    .toList();
            var continuations = waiters.subList(0, 3).stream()
                    .map(waiter -> waiter.thenApply(_ -> awaitPermit(waiters.getLast())))
                    .toList();
            fixture.loadRules();

            continuations.forEach(WaitingTest::awaitPermit);
        }
    }
}
