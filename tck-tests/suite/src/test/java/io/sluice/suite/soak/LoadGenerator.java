package io.sluice.suite.soak;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.RawHttpConnection;
import io.sluice.suite.harness.TestResponse;
import io.sluice.suite.soak.Workload.ClientOutcome;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The workloads for one {@link SoakApp}: at most about 70 calls per second in total. */
final class LoadGenerator {
    /** The calls per day that {@link #RULES} allow for each key. */
    static final int QUOTA = 3;

    /** The concurrency limits are low, so that leaked slots soon cause rejections. */
    static final String RULES = """
            sluice.request-lease=10s
            sluice.rule.each.resource=/soak/**
            sluice.rule.each.per=resource
            sluice.rule.each.concurrency=32
            sluice.rule.shared.resource=GET /soak/shared
            sluice.rule.shared.rate=3/s
            sluice.rule.shared.concurrency=2
            sluice.rule.shared.scope=cluster
            sluice.rule.shared.on-outage=refuse
            sluice.rule.flaky.resource=GET /soak/flaky
            sluice.rule.flaky.breaker.error-ratio=50%
            sluice.rule.flaky.breaker.window=3s
            sluice.rule.flaky.breaker.min-calls=5
            sluice.rule.flaky.breaker.open-for=1s
            sluice.rule.queue.resource=GET /soak/suspended, staged
            sluice.rule.queue.per=resource
            sluice.rule.queue.concurrency=1
            sluice.rule.queue.max-wait=50ms
            sluice.rule.pooled.pool=1
            sluice.rule.pooled.timeout=300ms
            sluice.rule.many-keys.resource=GET /soak/many-keys
            sluice.rule.many-keys.per=query:key
            sluice.rule.many-keys.rate=3/d
            sluice.rule.many-keys.max-keys=100
            sluice.rule.lookup.per=arg:0
            sluice.rule.lookup.rate=100/d
            sluice.rule.lookup.max-keys=1000
            """;

    private final DeployedApp app;
    private final AtomicInteger hotKeyAdmissions = new AtomicInteger();
    private final Workload manyKeys = new Workload("GET /soak/many-keys", 2, ofMillis(100), this::callWithManyKeys);
    private final List<Workload> workloads;

    LoadGenerator(DeployedApp app) {
        this.app = app;
        workloads = List.of(
                manyKeys,
                createEndpointWorkload("reloaded", 1, ofMillis(100)),
                createEndpointWorkload("shared", 1, ofMillis(200)),
                createEndpointWorkload("thrown", 1, ofSeconds(1)),
                createEndpointWorkload("flaky", 1, ofMillis(200)),
                createEndpointWorkload("suspended", 3, ofMillis(300)),
                createEndpointWorkload("timed-out", 1, ofSeconds(1)),
                createMethodWorkload("pooled"),
                createMethodWorkload("staged"),
                new Workload("GET /soak/events", 1, ofMillis(500), _ -> readEventStream()),
                createDisconnectAfterStatusWorkload("events-disconnected"),
                createDisconnectAfterStatusWorkload("download"),
                createDisconnectAfterAdmissionWorkload("GET", "disconnected"),
                createDisconnectAfterAdmissionWorkload("GET", "lease-expired"),
                createDisconnectAfterAdmissionWorkload(
                        "POST", "upload", "Content-Type: text/plain", "Content-Length: 1000", "", "partial body"));
    }

    List<Workload> getWorkloads() {
        return workloads;
    }

    /** Returns the number of admitted calls of the one key that recurs among the unique keys. */
    int getHotKeyAdmissions() {
        return hotKeyAdmissions.get();
    }

    long getLookupCount() {
        return manyKeys.getExpectedCounts().admitted() * SoakApp.KEYS_PER_CALL;
    }

    private Workload createEndpointWorkload(String path, int clientCount, Duration pause) {
        return new Workload(
                "GET /soak/" + path,
                clientCount,
                pause,
                callNumber -> classifyResponse(app.get("soak/" + path + "?n=" + callNumber)));
    }

    /** Creates a workload for a guarded method whose handlers report each outcome in the response body. */
    private Workload createMethodWorkload(String resource) {
        return new Workload(
                resource, 2, ofMillis(300), callNumber -> switch (app.get("soak/" + resource + "?n=" + callNumber)
                        .body()) {
                    case "ok" -> ClientOutcome.SUCCEEDED;
                    case "failed" -> ClientOutcome.FAILED;
                    case "rejected" -> ClientOutcome.REJECTED;
                    case String other -> throw new AssertionError(resource + " returned the unexpected body " + other);
                });
    }

    private Workload createDisconnectAfterStatusWorkload(String path) {
        return new Workload("GET /soak/" + path, 1, ofSeconds(1), _ -> {
            assertThat(RawHttpConnection.requestStatus(app, "GET", "soak/" + path))
                    .as(path)
                    .isEqualTo(200);
            return ClientOutcome.DISCONNECTED;
        });
    }

    /**
     * Disconnects only after admission. An earlier disconnect could drop the request, which makes the expected counts
     * unknown.
     */
    private Workload createDisconnectAfterAdmissionWorkload(String method, String path, String... lines) {
        String resource = method + " /soak/" + path;
        return new Workload(resource, 1, ofSeconds(1), callNumber -> {
            try (var _ = new RawHttpConnection(app, method, "soak/" + path, lines)) {
                app.awaitCounts(resource, counts -> counts.admitted() >= callNumber);
            }
            return ClientOutcome.DISCONNECTED;
        });
    }

    private ClientOutcome readEventStream() {
        TestResponse stream = app.get("soak/events");
        assertThat(stream.body().lines().filter(line -> line.endsWith("tick"))).hasSize(3);
        return classifyResponse(stream);
    }

    private ClientOutcome callWithManyKeys(long callNumber) {
        if (callNumber % 10 != 0) {
            ClientOutcome outcome = classifyResponse(
                    app.get("soak/many-keys?key=" + callNumber + "x".repeat((int) (callNumber % 200))));
            assertThat(outcome).as("a new key").isEqualTo(ClientOutcome.SUCCEEDED);
            return outcome;
        }
        ClientOutcome outcome = classifyResponse(app.get("soak/many-keys?key=hot"));
        hotKeyAdmissions.addAndGet(outcome == ClientOutcome.SUCCEEDED ? 1 : 0);
        return outcome;
    }

    private static ClientOutcome classifyResponse(TestResponse response) {
        if ("application/problem+json".equals(response.getHeader("Content-Type"))) {
            return ClientOutcome.REJECTED;
        }
        assertThat(response.status()).as(response.body()).isIn(200, 500, 503);
        return response.status() == 200 ? ClientOutcome.SUCCEEDED : ClientOutcome.FAILED;
    }
}
