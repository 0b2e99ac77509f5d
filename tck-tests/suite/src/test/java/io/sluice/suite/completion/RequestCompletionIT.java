package io.sluice.suite.completion;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.RawHttpConnection;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A concurrency slot is released when its request completes, in whichever way, and not earlier. */
@OnEachPlatform
class RequestCompletionIT {
    private static final ResourceCounts ONE_SUCCESS = new ResourceCounts(1, 0, 0, 0, 0);

    @RegisterExtension
    static final DeployedApp app = TestApp.create("completion")
            .withClasses(CompletionApp.class, CaughtRejectionApp.class)
            .withConfig("""
                    sluice.rule.one.resource=/complete/**
                    sluice.rule.one.concurrency=1
                    sluice.rule.one.per=resource, path:name
                    sluice.rule.rejecting.refuse=100%
                    """)
            .deployForAllTests();

    @ParameterizedTest
    @CsvSource({
        "text,200",
        "empty,204",
        "content-length,200",
        "input-stream,200",
        "resumed,200",
        "missing,404",
        "mapped,409",
        "aborted,400"
    })
    void slot_sequentialRequests_isReleasedBeforeNextRequest(String endpoint, int status) {
        assertThat(app.getStatuses(20, "complete/" + endpoint)).containsOnly(status);
        assertThat(app.getCounts("GET /complete/" + endpoint)).isEqualTo(new ResourceCounts(20, 0, 0, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"unmapped", "checked", "error", "filter-failure", "unwritable", "timed-out", "failed-stage"})
    void request_serverError_countsFailureAndReleasesSlot(String endpoint) {
        assertThat(app.get("complete/" + endpoint).status()).isGreaterThanOrEqualTo(500);
        assertThat(app.awaitIdle("GET /complete/" + endpoint)).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @Test
    void request_bodyFailsAfterStatusWasSent_countsFailureAndReleasesSlot() {
        app.sendAsync("complete/broken").exceptionally(_ -> null).join();

        assertThat(app.awaitIdle("GET /complete/broken")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @ParameterizedTest
    @CsvSource({"thrown,500,1", "broken,500,1", "unavailable,503,0"})
    void request_errorAfterCaughtRejection_isClassifiedByOwnOutcome(String endpoint, int status, int failed) {
        assertThat(app.get("caught/" + endpoint).status()).isEqualTo(status);
        assertThat(app.awaitIdle("GET /caught/" + endpoint)).isEqualTo(new ResourceCounts(1, 0, failed, 0, 0));
    }

    @Test
    @OnEachPlatform(with = Capability.SERVER)
    void request_servletSendError_isClassifiedByStatus(Host host) {
        TestApp sendErrorApp = TestApp.create("sends-error")
                .withClasses(SendErrorResource.class)
                .withConfig("""
                sluice.rule.sent.resource=/sent/*
                sluice.rule.sent.concurrency=10
                """);
        try (DeployedApp deployed = host.deploy(sendErrorApp)) {
            assertThat(deployed.get("sent/404").status()).isEqualTo(404);
            assertThat(deployed.get("sent/500").status()).isEqualTo(500);

            assertThat(deployed.awaitIdle("GET /sent/{status}")).isEqualTo(new ResourceCounts(2, 0, 1, 0, 0));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"streamed", "suspended", "staged"})
    void slot_responseIncomplete_isHeld(String endpoint) {
        var pendingResponse = app.sendAsync("complete/" + endpoint);
        app.awaitArrivals(endpoint, 1);

        int concurrentStatus = app.get("complete/" + endpoint).status();
        app.releaseLatch(endpoint);

        assertThat(concurrentStatus).isEqualTo(429);
        assertThat(pendingResponse.join().status()).isEqualTo(200);
        assertThat(app.awaitIdle("GET /complete/" + endpoint)).isEqualTo(new ResourceCounts(1, 1, 0, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(strings = {"download", "disconnected"})
    void request_clientDisconnectsBeforeResponse_isNoFailure(String endpoint) throws IOException {
        try (var _ = new RawHttpConnection(app, "GET", "complete/" + endpoint)) {
            app.awaitArrivals(endpoint, 1);
        }
        app.releaseLatch(endpoint);

        assertThat(app.awaitIdle("GET /complete/" + endpoint)).isEqualTo(ONE_SUCCESS);
    }

    @Test
    void request_clientDisconnectsDuringUpload_isNoFailure() throws IOException {
        try (var _ = new RawHttpConnection(
                app,
                "POST",
                "complete/upload",
                "Content-Type: text/plain",
                "Content-Length: 1000",
                "",
                "partial body")) {
            app.awaitCounts("POST /complete/upload", counts -> counts.inFlight() == 1);
        }

        assertThat(app.awaitIdle("POST /complete/upload")).isEqualTo(ONE_SUCCESS);
    }

    @Test
    void eventStream_open_holdsSlotUntilClosed() throws IOException {
        try (var stream = new RawHttpConnection(app, "GET", "complete/events/closed")) {
            assertThat(stream.readStatus()).isEqualTo(200);
            app.send("POST", "streams/closed/send", null);
            assertThat(app.get("complete/events/closed").status()).isEqualTo(429);

            app.send("POST", "streams/closed/close", null);

            assertThat(app.awaitIdle("GET /complete/events/{name}").failed()).isZero();
        }
    }

    @Test
    void eventStream_clientDisconnected_releasesSlotOnNextEvent() throws IOException {
        assertThat(RawHttpConnection.requestStatus(app, "GET", "complete/events/disconnected"))
                .isEqualTo(200);

        awaitCondition().until(() -> {
            app.send("POST", "streams/disconnected/send", null);
            return app.getCounts("GET /complete/events/{name}").inFlight() == 0;
        });

        assertThat(app.getCounts("GET /complete/events/{name}").failed()).isZero();
    }

    @Test
    void response_underRule_hasSameHeadersAsWithoutRule() {
        assertThat(app.get("complete/guarded").headers().map().keySet())
                .isEqualTo(app.get("plain").headers().map().keySet());
    }
}
