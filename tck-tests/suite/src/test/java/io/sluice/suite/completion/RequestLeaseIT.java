package io.sluice.suite.completion;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.RawHttpConnection;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@OnEachPlatform
class RequestLeaseIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("lease")
            .withClasses(CompletionApp.class)
            .withConfig("""
                    sluice.request-lease=500ms
                    sluice.rule.one.resource=/complete/**
                    sluice.rule.one.concurrency=1
                    """)
            .deployForAllTests();

    @ParameterizedTest
    @CsvSource({"complete/never-resumed,GET /complete/never-resumed", "complete/events/idle,GET /complete/events/{name}"
    })
    void request_neverCompleted_releasesSlotAfterLease(String path, String resource) throws IOException {
        try (var _ = new RawHttpConnection(app, "GET", path)) {
            app.awaitCounts(resource, counts -> counts.admitted() == 1);

            assertThat(app.awaitIdle(resource)).isEqualTo(new ResourceCounts(1, 0, 0, 0, 0));
            assertThat(app.get("complete/text").status()).isEqualTo(200);
        }
    }
}
