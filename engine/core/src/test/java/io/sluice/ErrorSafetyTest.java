package io.sluice;

import static io.sluice.fault.FaultFixture.CALL;
import static io.sluice.fault.FaultFixture.awaitResult;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.fault.EntryPoint;
import io.sluice.fault.FaultFixture;
import io.sluice.fault.FaultInjector;
import io.sluice.fault.FaultInjector.InjectedError;
import io.sluice.fault.FaultSweep;
import io.sluice.fault.IsolatedClassLoader;
import io.sluice.fault.RuleMix;
import io.sluice.model.Calls;
import io.sluice.model.TestRules;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Throws an {@link Error} from each kind of code that a call runs. {@link StackOverflowTest} covers the stack. */
class ErrorSafetyTest {
    @ParameterizedTest
    @EnumSource
    void ticker_throwsAtAnyRead_losesNoSlotOrWaiter(RuleMix mix) {
        FaultSweep.sweepTickerReads(mix);
    }

    @ParameterizedTest
    @EnumSource(names = {"BREAKER_OPENS", "LEASED_AND_TIMED", "REFUNDED", "ADAPTIVE"})
    void allocation_failsAtAnyPoint_losesNoSlotOrWaiter(RuleMix mix) throws ReflectiveOperationException {
        new IsolatedClassLoader(true).runCopy(FaultSweep.Allocations.class, mix.name());
    }

    @Test
    void ticker_throwsForOneWaiter_failsOnlyThatWaiter() throws ExecutionException {
        FaultInjector faults = new FaultInjector();
        try (FaultFixture fixture = new FaultFixture(RuleMix.CONCURRENCY, faults)) {
            List<Permit> permits = fixture.acquireAllSlots();
            CompletableFuture<Permit> first = fixture.guard.enterAsync(CALL);
            CompletableFuture<Permit> second = fixture.guard.enterAsync(CALL);
            // A timed-out call has reported its latency, so its release reads no time.
            permits.forEach(Permit::timedOut);
            faults.failAfter(0);
            permits.forEach(Permit::success);

            assertThatThrownBy(() -> awaitResult(first)).hasCauseInstanceOf(InjectedError.class);
            awaitResult(second).success();
            fixture.assertIdle();
        }
    }

    @Test
    void attribute_throwsAtAnyRead_losesNoSlotOrWaiter() throws ExecutionException {
        FaultInjector faults = new FaultInjector();
        Call failingCall = attribute -> {
            faults.countOperation();
            return CALL.value(attribute);
        };
        try (FaultFixture fixture = new FaultFixture(RuleMix.TWO_KEYED_RULES)) {
            for (EntryPoint entryPoint : EntryPoint.values()) {
                faults.failAfter(1);
                assertThatThrownBy(() -> entryPoint.makeCall(fixture.guard, failingCall))
                        .isInstanceOf(InjectedError.class);
            }
            CompletableFuture<Permit> admission = null;
            for (int successCount = 0; admission == null; successCount++) {
                List<Permit> permits = fixture.acquireAllSlots();
                faults.failAfter(successCount);
                try {
                    admission = fixture.guard.enterAsync(failingCall);
                } catch (InjectedError _) {
                    assertThat(fixture.guard.stats().waiting()).isZero();
                }
                permits.forEach(Permit::success);
            }
            awaitResult(admission).success();
            fixture.assertIdle();
        }
    }

    @Test
    void work_throwsError_releasesSlotAndCountsFailure() {
        try (FaultFixture fixture = new FaultFixture(RuleMix.ALL_LIMITS)) {
            assertThatThrownBy(() -> fixture.guard.call(CALL, () -> {
                        throw new InjectedError();
                    }))
                    .isInstanceOf(InjectedError.class);

            assertThat(fixture.guard.stats().failed()).isOne();
            fixture.assertIdle();
        }
    }

    @Test
    void exceptionFactory_throwsError_losesNoSlot() {
        try (Sluice sluice = Sluice.builder()
                .rules(TestRules.parseRules("r.concurrency=1"))
                .exceptionFactory(_ -> {
                    throw new InjectedError();
                })
                .build()) {
            Guard guard = sluice.guard("r");

            assertThatThrownBy(() -> guard.call(guard::enter)).isInstanceOf(InjectedError.class);

            assertThat(guard.stats().inFlight()).isZero();
            Calls.assertPermit(guard.tryEnter());
        }
    }

    @Test
    void breakerListener_throwsError_affectsNoCallOrOtherListener() throws ExecutionException {
        try (FaultFixture fixture = new FaultFixture(RuleMix.BREAKER_OPENS)) {
            CompletableFuture<Monitor.BreakerChange> change = new CompletableFuture<>();
            fixture.sluice.monitor().onBreakerChange(_ -> {
                throw new InjectedError();
            });
            fixture.sluice.monitor().onBreakerChange(change::complete);

            EntryPoint.FAILING_CALL.makeCall(fixture.guard, CALL);

            assertThat(awaitResult(change).rule()).isEqualTo("b");
            fixture.assertIdle();
        }
    }
}
