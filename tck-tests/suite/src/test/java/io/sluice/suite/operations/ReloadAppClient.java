package io.sluice.suite.operations;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.harness.TestResponse;
import java.util.List;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** An HTTP client for the control endpoints of a {@link ReloadApp}. */
record ReloadAppClient(DeployedApp app) {
    static TestApp createApp(String name) {
        return TestApp.create(name)
                .withClasses(ReloadApp.class, Alerts.class)
                .withFile(
                        "META-INF/services/" + ConfigSource.class.getName(),
                        ReloadApp.MutableConfigSource.class.getName());
    }

    List<String> getLines(String path) {
        TestResponse response = app.get("controls/" + path);
        assertThat(response.status()).as(response.body()).isEqualTo(200);
        return response.body().lines().toList();
    }

    void post(String path, String body) {
        assertThat(app.send("POST", "controls/" + path, body, "Content-Type", "text/plain")
                        .status())
                .isEqualTo(204);
    }

    void awaitLine(String path, String expectedLine) {
        awaitCondition().untilAsserted(() -> assertThat(getLines(path)).contains(expectedLine));
    }
}
