package io.sluice.suite.ejb;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A guarded message-driven bean on the server's embedded broker. */
@OnEachPlatform(with = Capability.BROKER)
class MessageDrivenBeanIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("listener")
            .withClasses(QueueListener.class, QueueResource.class)
            .withConfig("""
                    sluice.rule.listener.rate=20/s
                    sluice.rule.listener.algorithm=leaky-bucket
                    sluice.rule.listener.max-wait=forever
                    """)
            .deployForAllTests();

    @Test
    void messageBacklog_rateLimitedListener_drainsAtRateWithoutLoss() {
        List<String> backlog =
                IntStream.range(0, 41).mapToObj(i -> "message " + i).toList();
        long startNanos = System.nanoTime();

        app.send("POST", "messages", String.join("\n", backlog), "Content-Type", "text/plain");

        awaitCondition()
                .untilAsserted(() ->
                        assertThat(app.get("messages").body().lines()).containsExactlyInAnyOrderElementsOf(backlog));
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
        assertThat(app.awaitIdle("listener")).isEqualTo(new ResourceCounts(41, 0, 0, 0, 0));
    }
}
