package io.sluice.fault;

import static io.sluice.fault.FaultFixture.CALL;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.fault.FaultInjector.InjectedError;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Repeats one workload with an error at its first operation, then at its second, and so on until none is left. */
public final class FaultSweep {
    private final FaultFixture fixture;
    private final Guard guard;
    private final FaultInjector faults;

    /** Sweeps the allocations under the {@link RuleMix} that it is passed. It needs an {@link IsolatedClassLoader}. */
    public static final class Allocations implements Consumer<String> {
        @Override
        public void accept(String mixName) {
            sweepOperations(RuleMix.valueOf(mixName), FaultInjector.ALLOCATIONS, new FaultInjector());
        }
    }

    private FaultSweep(FaultFixture fixture, FaultInjector faults) {
        this.fixture = fixture;
        this.faults = faults;
        guard = fixture.guard;
    }

    public static void sweepTickerReads(RuleMix mix) {
        FaultInjector faults = new FaultInjector();
        sweepOperations(mix, faults, faults);
    }

    private static void sweepOperations(RuleMix mix, FaultInjector faults, FaultInjector tickerFaults) {
        StackLimit.runOnSmallStack(() -> {
            // An error in a class initializer is permanent, so the first run has none.
            runTrial(mix, faults, tickerFaults, Long.MAX_VALUE);
            int successCount = 0;
            while (runTrial(mix, faults, tickerFaults, successCount)) {
                successCount++;
            }
            assertThat(successCount).isGreaterThan(10);
        });
    }

    /** Returns whether an error was injected. */
    private static boolean runTrial(RuleMix mix, FaultInjector faults, FaultInjector tickerFaults, long successCount) {
        try (FaultFixture fixture = new FaultFixture(mix, tickerFaults)) {
            Rules reloadedRules = fixture.parseRules("2h");
            faults.failAfter(successCount);
            Throwable injected = null;
            try {
                try {
                    new FaultSweep(fixture, faults).runWorkload(reloadedRules);
                } finally {
                    injected = faults.disarm();
                }
                fixture.assertIdle();
                return injected != null;
            } catch (RuntimeException | AssertionError e) {
                AssertionError failure = new AssertionError("Failed after the error at operation " + successCount, e);
                if (injected != null) {
                    failure.addSuppressed(injected);
                }
                throw failure;
            }
        }
    }

    private void runWorkload(Rules reloadedRules) {
        for (EntryPoint entryPoint : EntryPoint.values()) {
            runStep(() -> entryPoint.makeCall(guard, CALL));
        }
        for (int i = 0; i < fixture.getLeasingCallCount(); i++) {
            runStep(() -> EntryPoint.TRY_ENTER.makeCall(guard, CALL));
        }
        List<Permit> permits = new ArrayList<>();
        for (int i = 0; i <= RuleMix.SLOT_COUNT; i++) {
            runStep(() -> {
                if (guard.tryEnter(CALL) instanceof Permit permit) {
                    permits.add(permit);
                }
            });
        }
        List<Future<?>> waiters = new ArrayList<>();
        runStep(() -> waiters.add(guard.enterAsync(CALL).thenAccept(Permit::success)));
        waiters.add(startBlockingWaiter());
        runStep(() -> cancelWaiter(guard.enterAsync(CALL), waiters));
        runStep(() -> waiters.add(guard.enterAsync(CALL).thenAccept(Permit::ignore)));
        faults.runUncounted(() -> fixture.sluice.load(reloadedRules));
        // One slot must suffice for all waiters, so that a second release does not hide a lost notification.
        runStep(permits.removeFirst()::success);
        waiters.forEach(FaultSweep::awaitWaiter);
        permits.forEach(permit -> runStep(permit::success));
    }

    /** Returns when the call is parked or has ended. */
    private Future<?> startBlockingWaiter() {
        FutureTask<String> result = new FutureTask<>(() -> guard.call(CALL, () -> "result"));
        Thread thread = Thread.ofPlatform().daemon().start(result);
        while (!result.isDone() && thread.getState() != Thread.State.TIMED_WAITING) {
            LockSupport.parkNanos(50_000);
        }
        return result;
    }

    private static void cancelWaiter(CompletableFuture<Permit> admission, List<Future<?>> waiters) {
        if (!admission.cancel(false)) {
            waiters.add(admission.thenAccept(Permit::success));
        }
    }

    private static void awaitWaiter(Future<?> waiter) {
        try {
            FaultFixture.awaitResult(waiter);
        } catch (ExecutionException e) {
            assertThat(e).hasCauseInstanceOf(InjectedError.class);
        }
    }

    private static void runStep(Runnable step) {
        try {
            step.run();
        } catch (InjectedError _) {
            // The caller does not repeat the step.
        } catch (CompletionException e) {
            assertThat(e).hasCauseInstanceOf(InjectedError.class);
        }
    }
}
