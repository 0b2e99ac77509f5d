package io.sluice.suite.overload;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@OnEachPlatform
class OverloadIT {
    /** Serving any request uses more CPU than this {@code max-cpu}. */
    @RegisterExtension
    static final DeployedApp app = TestApp.create("overload")
            .withClasses(OverloadApp.class)
            .withConfig("""
                    sluice.rule.system.resource=/work
                    sluice.rule.system.max-cpu=0.01%
                    """)
            .deployForAllTests();

    @Test
    void maxCpu_usageAboveThreshold_shedsLoadAndReportsUsage() {
        DeployedApp.awaitCondition().until(() -> app.getStatuses(10, "work").contains(503));
        DeployedApp.awaitCondition().untilAsserted(() -> {
            app.get("work");
            assertThat(Double.parseDouble(app.get("cpu").body())).isPositive().isLessThanOrEqualTo(1);
        });
    }
}
