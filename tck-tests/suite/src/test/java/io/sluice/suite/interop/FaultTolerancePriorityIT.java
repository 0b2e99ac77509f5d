package io.sluice.suite.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;

@OnEachPlatform(with = Capability.FAULT_TOLERANCE)
class FaultTolerancePriorityIT {
    @Test
    void retry_customInterceptorPriority_countsEachAttempt(Host host) {
        TestApp customPriorityApp = TestApp.create("tolerance-priority")
                .withClasses(FaultToleranceApp.class, TransactionRecorder.class)
                .withConfig("mp.fault.tolerance.interceptor.priority=6000");

        try (DeployedApp app = host.deploy(customPriorityApp)) {
            assertThat(app.get("call/retried/x").body()).isEqualTo("threw IllegalStateException");
            assertThat(app.getCounts("retried")).isEqualTo(new ResourceCounts(3, 0, 3, 0, 0));
        }
    }
}
