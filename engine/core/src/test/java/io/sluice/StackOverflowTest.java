package io.sluice;

import static io.sluice.fault.FaultFixture.CALL;
import static io.sluice.fault.FaultFixture.awaitResult;
import static io.sluice.fault.StackLimit.overflowsAt;
import static io.sluice.fault.StackLimit.sweepDepths;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.fault.EntryPoint;
import io.sluice.fault.FaultFixture;
import io.sluice.fault.IsolatedClassLoader;
import io.sluice.fault.RuleMix;
import io.sluice.fault.StackLimit;
import io.sluice.model.Calls;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

public class StackOverflowTest {
    private static volatile long padding;

    /** Makes the first call through each entry point with the least stack that admits it. */
    public static final class FirstCalls implements Consumer<String> {
        @Override
        public void accept(String mixName) {
            sweepEntryPoints(RuleMix.valueOf(mixName));
            if (mixName.equals("KEYED")) {
                sweepWaiterAdmission(RuleMix.KEYED);
            }
        }
    }

    @Test
    void call_atEachLevelOfEndlessRecursion_losesNoSlot() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=8")) {
            StackLimit.runOnSmallStack(() -> {
                for (int i = 0; i < 10; i++) {
                    assertThatThrownBy(() -> callAndRecurse(fixture.guard)).isInstanceOf(StackOverflowError.class);
                }
                assertThat(fixture.guard.stats().inFlight()).isZero();
                assertThat(fixture.guard.stats().refused()).isZero();
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"BREAKER_OPENS", "LEASED_AND_TIMED", "KEYED", "REFUNDED", "ADAPTIVE"})
    void firstCalls_atEveryDepth_loseNoSlot(RuleMix mix) throws ReflectiveOperationException {
        new IsolatedClassLoader(false).runCopy(FirstCalls.class, mix.name());
    }

    @ParameterizedTest
    @EnumSource(names = {"ALL_LIMITS", "LEASED", "TWO_KEYED_RULES"})
    void calls_atEveryDepth_loseNoSlot(RuleMix mix) {
        sweepEntryPoints(mix);
    }

    @ParameterizedTest
    @EnumSource(names = {"LEASED", "KEYED"})
    void finish_fromDeeperFrame_completesOrChangesNothing(RuleMix mix) {
        try (FaultFixture fixture = new FaultFixture(mix)) {
            for (EntryPoint entryPoint : EntryPoint.values()) {
                entryPoint.makeCall(fixture.guard, CALL);
            }
            for (Outcome outcome : List.of(Outcome.SUCCESS, Outcome.FAILURE)) {
                sweepDepths(frameCount -> {
                    fixture.startLeasing();
                    Permit permit = fixture.guard.enter(CALL);
                    boolean overflowed = overflowsAt(frameCount, () -> permit.finish(outcome));
                    assertThat(fixture.guard.stats().inFlight()).isEqualTo(overflowed ? 1 : 0);
                    permit.success();
                    fixture.assertIdle();
                    return overflowed;
                });
            }
        }
    }

    @Test
    void finish_atEveryDepth_strandsNoWaiter() {
        sweepWaiterAdmission(RuleMix.CONCURRENCY);
    }

    @Test
    void waitingCall_atEveryDepth_isQueuedOrChangesNothing() {
        try (FaultFixture fixture = new FaultFixture(RuleMix.KEYED)) {
            sweepDepths(frameCount -> {
                List<Permit> permits = fixture.acquireAllSlots();
                var admission = new AtomicReference<CompletableFuture<Permit>>();
                boolean overflowed = overflowsAt(frameCount, () -> admission.set(fixture.guard.enterAsync(CALL)));
                assertThat(fixture.guard.stats().waiting()).isEqualTo(overflowed ? 0 : 1);
                permits.forEach(Permit::success);
                if (!overflowed) {
                    awaitResult(admission.get()).success();
                }
                fixture.assertIdle();
                return overflowed;
            });
        }
    }

    @Test
    void firstCallAfterReload_atEveryDepth_leavesNoLockHeld() {
        try (FaultFixture fixture = new FaultFixture(RuleMix.KEYED)) {
            List<Rules> versions = List.of(fixture.parseRules("2h"), fixture.parseRules("1h"));
            sweepDepths(frameCount -> {
                fixture.sluice.load(versions.get(frameCount % 2));
                boolean overflowed = overflowsAt(frameCount, () -> EntryPoint.CALL.makeCall(fixture.guard, CALL));
                fixture.assertIdle();
                return overflowed;
            });
        }
    }

    private static void sweepEntryPoints(RuleMix mix) {
        try (FaultFixture fixture = new FaultFixture(mix)) {
            for (EntryPoint entryPoint : EntryPoint.values()) {
                // Only the last step asserts, because an earlier assertion would load the classes under test.
                StackLimit.runAtEveryDepth(() -> entryPoint.makeCall(fixture.guard, CALL));
                StackLimit.runOnSmallStack(fixture::startLeasing);
            }
            StackLimit.runOnSmallStack(fixture::assertIdle);
        }
    }

    /** A call takes the last slot, another starts to wait, and the first one ends, all at the same depth. */
    private static void sweepWaiterAdmission(RuleMix mix) {
        try (FaultFixture fixture = new FaultFixture(mix)) {
            sweepDepths(frameCount -> {
                Permit otherPermit = Calls.assertPermit(fixture.guard.tryEnter(CALL));
                var admission = new AtomicReference<CompletableFuture<Permit>>();
                // Another thread enqueues the waiter, because that takes more stack than its admission.
                Thread arrival = Thread.ofPlatform().unstarted(() -> admission.set(fixture.guard.enterAsync(CALL)));
                Guard.Work<Boolean, RuntimeException> work = () -> startAndJoin(arrival);
                boolean overflowed = overflowsAt(frameCount, () -> fixture.guard.call(CALL, work));
                if (admission.get() != null) {
                    awaitResult(admission.get()).success();
                }
                otherPermit.success();
                fixture.assertIdle();
                return overflowed;
            });
        }
    }

    private static boolean startAndJoin(Thread thread) {
        thread.start();
        try {
            thread.join();
            return true;
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** The variables keep a compiled frame large. An overflow takes time for each frame on the stack. */
    @SuppressWarnings({"InfiniteRecursion", "MultiVariableDeclaration"})
    private static void callAndRecurse(Guard guard) {
        long a = padding, b = padding, c = padding, d = padding, e = padding, f = padding, g = padding, h = padding;
        try {
            EntryPoint.CALL.makeCall(guard, CALL);
        } catch (StackOverflowError _) {
            // The next call has even less stack.
        }
        callAndRecurse(guard);
        padding = a + b + c + d + e + f + g + h;
    }
}
