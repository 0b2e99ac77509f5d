package io.sluice.suite.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@OnEachPlatform(with = Capability.FAULT_TOLERANCE)
class FaultToleranceIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("tolerance")
            .withClasses(FaultToleranceApp.class, TransactionRecorder.class)
            .withConfig("""
                    sluice.rule.future.concurrency=1
                    sluice.rule.keyed.rate=1/h
                    sluice.rule.keyed.per=header:X-Key
                    """)
            .deployForAllTests();

    @Test
    void retry_failingMethod_countsEachAttempt() {
        assertThat(app.get("call/retried/x").body()).isEqualTo("threw IllegalStateException");
        assertThat(app.getCounts("retried")).isEqualTo(new ResourceCounts(3, 0, 3, 0, 0));
    }

    @Test
    void guardedMethod_withoutFaultTolerance_isGuardedOnce() {
        app.get("call/plain/x");

        assertThat(app.getCounts("plain")).isEqualTo(new ResourceCounts(1, 0, 0, 0, 0));
    }

    @Test
    void asynchronousMethod_running_holdsSlot() {
        var first = app.sendAsync("call/future/f1");
        app.awaitArrivals("f1", 1);

        assertThat(app.getCounts("future").inFlight()).isOne();
        app.releaseLatch("f1");

        assertThat(first.join().body()).isEqualTo("f1");
    }

    @Test
    void asynchronousMethod_keyedByHeader_readsRequestAttributes() {
        assertThat(app.getBodies(2, "call/keyed/x", "X-Key", "a"))
                .containsExactly("ok", "failed with a rejection for RATE");
        assertThat(app.get("call/keyed/x", "X-Key", "b").body()).isEqualTo("ok");
    }

    @Test
    void transaction_failureHandledByFallback_rollsBack() {
        assertThat(app.get("call/booked/good").body()).isEqualTo("written, committed");
        assertThat(app.get("call/booked/bad").body()).isEqualTo("fallback, rolled back");
    }
}
