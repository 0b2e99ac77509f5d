package io.sluice;

import static io.sluice.fault.FaultFixture.CALL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.fault.EntryPoint;
import io.sluice.fault.FaultFixture;
import io.sluice.fault.FaultInjector;
import io.sluice.fault.RuleMix;
import io.sluice.fault.StackLimit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Throws an {@link Error} into calls whose concurrency slots are in Redis. */
class RedisErrorSafetyIT {
    private final FaultInjector faults = new FaultInjector();

    @ParameterizedTest
    @EnumSource(names = {"CONCURRENCY", "REFUNDED"})
    void ticker_throwsAtAnyRead_losesNoSlot(RuleMix mix) {
        try (FaultFixture fixture = new FaultFixture(mix, faults)) {
            sweepFaults(fixture, entryPoint -> entryPoint.makeCall(fixture.guard, CALL));
        }
    }

    @Test
    void attribute_throwsAtAnyRead_losesNoSlot() {
        Call failingCall = attribute -> {
            faults.countOperation();
            return CALL.value(attribute);
        };
        try (FaultFixture fixture = new FaultFixture(RuleMix.KEYED)) {
            sweepFaults(fixture, entryPoint -> entryPoint.makeCall(fixture.guard, failingCall));
        }
    }

    @Test
    void calls_atEveryDepth_loseNoSlot() {
        try (FaultFixture fixture = new FaultFixture(RuleMix.CONCURRENCY)) {
            for (EntryPoint entryPoint : EntryPoint.values()) {
                StackLimit.runAtEveryDepth(() -> entryPoint.makeCall(fixture.guard, CALL));
                fixture.assertIdle();
            }
        }
    }

    private void sweepFaults(FaultFixture fixture, Consumer<EntryPoint> caller) {
        for (EntryPoint entryPoint : EntryPoint.values()) {
            for (int successCount = 0; ; successCount++) {
                faults.failAfter(successCount);
                Throwable thrown = catchThrowable(() -> caller.accept(entryPoint));
                boolean injected = faults.disarm() != null;
                // Redis answers in order, so an abandoned grant is refunded before this call is decided.
                EntryPoint.CALL.makeCall(fixture.guard, CALL);
                fixture.assertIdle();
                if (!injected) {
                    assertThat(thrown).isNull();
                    assertThat(successCount).isPositive();
                    break;
                }
            }
        }
    }
}
