package io.sluice.suite.events;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import org.junit.jupiter.api.Test;

@OnEachPlatform(with = Capability.EJB)
class ObserverContextIT {
    @Test
    void observer_breakerChange_hasApplicationJndiContext(Host host) {
        TestApp observingApp = TestApp.create("observing")
                .withClasses(BreakerObserverResource.class)
                .withConfig("""
                sluice.rule.failing.resource=GET /observer/broken
                sluice.rule.failing.breaker.error-count=1
                sluice.rule.failing.breaker.open-for=1h
                """);

        try (DeployedApp app = host.deploy(observingApp)) {
            app.get("observer/broken");

            assertThat(awaitCondition().until(() -> app.get("observer").body(), alert -> !alert.equals("none")))
                    .isEqualTo("failing in observing");
        }
    }
}
