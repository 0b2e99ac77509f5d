package io.sluice.suite.interop;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

@OnEachPlatform(with = Capability.REST_CLIENT)
class RestClientIT {
    private static DeployedApp app;

    @BeforeAll
    static void deploy(Host host) {
        app = host.deploy(TestApp.create("client")
                .withClasses(RestClientApp.class)
                .withConfig("partner/mp-rest/url=" + host.getServer().resolveUri("/client/api") + "\n" + """
                        sluice.rule.limited.resource=PartnerClient.getLimited
                        sluice.rule.limited.rate=1/h
                        sluice.rule.async.resource=PartnerClient.getAsync
                        sluice.rule.async.concurrency=1
                        sluice.rule.async.max-wait=1min
                        sluice.rule.slow.resource=PartnerClient.getSlow
                        sluice.rule.slow.pool=1
                        sluice.rule.slow.timeout=300ms
                        """));
    }

    @AfterAll
    static void undeploy() {
        app.close();
    }

    @Test
    void restClient_downstream429Or5xx_countsFailure() {
        List.of(200, 404, 429, 500).forEach(status -> app.get("client/counted/" + status));

        assertThat(app.getCounts("PartnerClient.getCounted")).isEqualTo(new ResourceCounts(4, 0, 2, 0, 0));
    }

    @Test
    void restClient_defaultMethodAsFallback_handlesFailure() {
        assertThat(app.get("client/recovered/503").body()).isEqualTo("fallback for 503");
        assertThat(app.get("client/recovered/404").body()).startsWith("threw");
    }

    @Test
    void restClient_rejectionLeavesEndpoint_returns503AndCountsNoFailure() {
        assertThat(app.getStatuses(2, "client/propagated")).containsExactly(200, 503);
        assertThat(app.awaitIdle("GET /client/propagated").failed()).isZero();
    }

    @Test
    void restClient_queuedStage_isGuardedOnce() {
        var first = app.sendAsync("client/async/a");
        app.awaitArrivals("a", 1);
        var second = app.sendAsync("client/async/a");
        app.awaitCounts("PartnerClient.getAsync", counts -> counts.waiting() == 1);

        app.releaseLatch("a");

        assertThat(List.of(first, second))
                .allMatch(response -> response.join().body().equals("a"));
        assertThat(app.getCounts("PartnerClient.getAsync")).isEqualTo(new ResourceCounts(2, 0, 0, 0, 0));
    }

    @Test
    void restClient_slowDownstream_timesOut() {
        assertThat(app.get("client/slow/b").body()).isEqualTo("threw GuardTimeoutException");

        app.releaseLatch("b");

        assertThat(app.awaitIdle("PartnerClient.getSlow")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }

    @Test
    void override_namesRestClientPath_isInvalid() {
        assertThat(app.overrideRule("limited", "resource", "GET /downstream/status/200")
                        .body())
                .contains("matches no");
    }
}
