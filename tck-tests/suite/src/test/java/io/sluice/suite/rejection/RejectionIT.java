package io.sluice.suite.rejection;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.harness.TestResponse;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnEachPlatform
class RejectionIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("rejection")
            .withClasses(RejectionApp.class)
            .withConfig("""
                    sluice.rule.rate-limited.resource=GET /rate-limited
                    sluice.rule.rate-limited.rate=3/h
                    sluice.rule.short-window.resource=GET /short-window
                    sluice.rule.short-window.rate=1/1500ms
                    sluice.rule.denied.resource=/denied
                    sluice.rule.denied.deny=header:User-Agent is *bot*
                    sluice.rule.manual.resource=/manual
                    sluice.rule.manual.refuse=100%
                    sluice.rule.static.resource=/static
                    sluice.rule.static.refuse=100%
                    sluice.rule.static.response.status=200
                    sluice.rule.static.response.type=application/json
                    sluice.rule.static.response.body={"items":["caf\\u00e9",2]}
                    sluice.rule.accepted.resource=/accepted
                    sluice.rule.accepted.refuse=100%
                    sluice.rule.accepted.response.status=202
                    sluice.rule.quota.resource=/quota
                    sluice.rule.quota.rate=2/h, 100/d
                    sluice.rule.quota.response.quota-headers=true
                    sluice.rule.shadow.resource=/shadow
                    sluice.rule.shadow.rate=0/s
                    sluice.rule.shadow.mode=shadow
                    sluice.rule.disabled.resource=/unlimited
                    sluice.rule.disabled.rate=0/s
                    sluice.rule.disabled.mode=disabled
                    sluice.rule.concurrent.resource=GET /concurrent
                    sluice.rule.concurrent.concurrency=2
                    sluice.rule.queued.resource=GET /queued
                    sluice.rule.queued.concurrency=1
                    sluice.rule.queued.max-wait=1min
                    sluice.rule.queued.max-waiting=1
                    sluice.rule.per-user.resource=GET /concurrent/{user}
                    sluice.rule.per-user.concurrency=1
                    sluice.rule.per-user.per=path:user
                    sluice.rule.breaker-default.resource=/breaker-default/*
                    sluice.rule.breaker-default.breaker.error-count=2
                    sluice.rule.breaker-default.breaker.window=1h
                    sluice.rule.breaker-default.breaker.open-for=1h
                    sluice.rule.breaker-custom.resource=/breaker-custom/*
                    sluice.rule.breaker-custom.breaker.error-count=1
                    sluice.rule.breaker-custom.breaker.open-for=1h
                    sluice.rule.breaker-custom.failure-status=404
                    sluice.rule.login.resource=/login/*
                    sluice.rule.login.rate=2/h
                    sluice.rule.login.counts=failures
                    sluice.rule.stock.refuse=100%
                    sluice.rule.outer.resource=/nested, /nested-stage, /nested-programmatic
                    sluice.rule.outer.breaker.error-count=1
                    sluice.rule.reserve.rate=5/h
                    sluice.rule.reserve.response.quota-headers=true
                    """)
            .deployForAllTests();

    @Test
    void rate_exceeded_returns429WithProblem() {
        assertThat(app.getStatuses(3, "rate-limited")).containsOnly(200);

        // The first rejection goes through exception mapping. Later ones abort the request directly.
        for (TestResponse rejection :
                Stream.generate(() -> app.get("rate-limited")).limit(2).toList()) {
            assertThat(rejection.status()).isEqualTo(429);
            assertThat(rejection.getHeader("Content-Type")).isEqualTo("application/problem+json");
            assertThat(Integer.parseInt(rejection.getHeader("Retry-After"))).isBetween(3400, 3640);
            assertThat(rejection.body())
                    .isEqualTo(
                            "{\"status\":429,\"title\":\"Too Many Requests\",\"reason\":\"rate\",\"rule\":\"rate-limited\"}");
        }
        assertThat(app.awaitIdle("GET /rate-limited")).isEqualTo(new ResourceCounts(3, 2, 0, 0, 0));
    }

    @Test
    void retryAfter_clientWaitsThatLong_isAdmitted() throws InterruptedException {
        TestResponse rejection =
                DeployedApp.awaitCondition().until(() -> app.get("short-window"), response -> response.status() == 429);

        Thread.sleep(Duration.ofSeconds(Long.parseLong(rejection.getHeader("Retry-After"))));

        assertThat(app.get("short-window").status()).isEqualTo(200);
    }

    @Test
    void deny_matchingRequest_returns403WithoutRuleOrRetryAfter() {
        TestResponse rejection = app.get("denied", "User-Agent", "a-bot/1");

        assertThat(rejection.status()).isEqualTo(403);
        assertThat(rejection.getHeader("Retry-After")).isNull();
        assertThat(rejection.body()).isEqualTo("{\"status\":403,\"title\":\"Forbidden\",\"reason\":\"denied\"}");
        assertThat(app.get("denied").status()).isEqualTo(200);
    }

    @Test
    void manualRejection_allRequests_returns503AndCountsNoFailure() {
        TestResponse rejection = app.get("manual");

        assertThat(rejection.status()).isEqualTo(503);
        assertThat(rejection.getHeader("Retry-After")).matches("[1-9][0-9]*");
        assertThat(rejection.body()).contains("\"reason\":\"manual\"");
        assertThat(app.getCounts("GET /manual")).isEqualTo(new ResourceCounts(0, 1, 0, 0, 0));
    }

    @Test
    void concurrency_limitReached_returns503UntilSlotIsFree() {
        var pendingResponses =
                Stream.generate(() -> app.sendAsync("concurrent")).limit(2).toList();
        app.awaitArrivals("concurrent", 2);

        TestResponse rejection = app.get("concurrent");
        app.releaseLatch("concurrent");

        assertThat(rejection.status()).isEqualTo(503);
        assertThat(rejection.body()).contains("\"reason\":\"concurrency\"");
        assertThat(pendingResponses).allMatch(response -> response.join().status() == 200);
        assertThat(app.get("concurrent").status()).isEqualTo(200);
    }

    @Test
    void waitQueue_full_rejectsWhileWaitersAreAdmitted() {
        var first = app.sendAsync("queued");
        app.awaitArrivals("queued", 1);
        var second = app.sendAsync("queued");
        app.awaitCounts("GET /queued", counts -> counts.waiting() == 1);

        int thirdStatus = app.get("queued").status();
        app.releaseLatch("queued");

        assertThat(thirdStatus).isEqualTo(503);
        assertThat(Stream.of(first, second))
                .allMatch(response -> response.join().status() == 200);
    }

    @Test
    void concurrency_perKeyLimitReached_returns429() {
        var pendingResponse = app.sendAsync("concurrent/ann");
        app.awaitArrivals("ann", 1);
        app.releaseLatch("bob");

        int sameKeyStatus = app.get("concurrent/ann").status();
        int otherKeyStatus = app.get("concurrent/bob").status();
        app.releaseLatch("ann");

        assertThat(sameKeyStatus).isEqualTo(429);
        assertThat(otherKeyStatus).isEqualTo(200);
        assertThat(pendingResponse.join().status()).isEqualTo(200);
    }

    @Test
    void breaker_defaultFailureStatus_opensOnlyFrom500() {
        assertThat(app.getStatuses(3, "breaker-default/404")).containsOnly(404);
        assertThat(app.getStatuses(3, "breaker-default/502")).containsExactly(502, 502, 503);
        assertThat(app.get("breaker-default/200").body()).contains("\"reason\":\"breaker\"");
    }

    @Test
    void breaker_customFailureStatus_opensOnlyOnThatStatus() {
        assertThat(app.getStatuses(2, "breaker-custom/500")).containsOnly(500);
        assertThat(app.getStatuses(2, "breaker-custom/404")).containsExactly(404, 503);
    }

    @Test
    void rate_countsFailures_consumesOnlyForFailedLogins() {
        assertThat(app.getStatuses(5, "login/200")).containsOnly(200);
        assertThat(app.getStatuses(3, "login/403")).containsExactly(403, 403, 429);
    }

    @Test
    void staticResponse_configured_replacesProblem() {
        TestResponse response = app.get("static");

        assertThat(response.status()).isEqualTo(200);
        assertThat(response.getHeader("Content-Type")).startsWith("application/json");
        assertThat(response.getHeader("Retry-After")).isNull();
        assertThat(response.body()).isEqualTo("{\"items\":[\"café\",2]}");
        assertThat(app.get("accepted")).returns(202, TestResponse::status).returns("", TestResponse::body);
    }

    @Test
    void quotaHeaders_severalRates_reportEachOnEveryResponse() {
        TestResponse first = app.get("quota");
        app.get("quota");
        TestResponse rejection = app.get("quota");

        assertThat(first.getHeader("RateLimit-Policy"))
                .isEqualTo("\"quota-3600s\";q=2;w=3600, \"quota-86400s\";q=100;w=86400");
        assertThat(first.getHeader("RateLimit")).matches("\"quota-3600s\";r=1;t=\\d+, \"quota-86400s\";r=99;t=\\d+");
        assertThat(rejection.status()).isEqualTo(429);
        assertThat(rejection.getHeader("RateLimit")).startsWith("\"quota-3600s\";r=0;t=");
    }

    @Test
    void quotaHeaders_ruleOnGuardedMethod_areSent() {
        assertThat(app.get("nested-quota").getHeader("RateLimit")).startsWith("\"reserve\";r=4;t=");
    }

    @Test
    void shadowRule_limitExceeded_rejectsNothing() {
        assertThat(app.getStatuses(2, "shadow")).containsOnly(200);
    }

    @Test
    void endpoint_withoutActiveRule_isCountedAndAcceptsLaterRule() {
        assertThat(app.getStatuses(2, "unlimited")).containsOnly(200);
        assertThat(app.awaitIdle("GET /unlimited").admitted()).isEqualTo(2);

        app.overrideRule("disabled", "mode", "enforce");

        assertThat(app.get("unlimited").status()).isEqualTo(429);
    }

    @ParameterizedTest
    @ValueSource(strings = {"nested", "nested-stage", "nested-programmatic"})
    void nestedRejection_leavesEndpoint_isMappedAndCountsNoFailure(String path) {
        assertThat(app.getBodies(2, path)).allMatch(body -> body.contains("\"status\":503") && body.contains("stock"));
        assertThat(app.awaitIdle("GET /" + path)).isEqualTo(new ResourceCounts(2, 0, 0, 0, 0));
    }

    @Test
    void startup_withRules_logsEachRuleWithItsResources(Host host) {
        assertThat(host.getLog()).containsPattern("breaker-default +GET /breaker-default/\\{status} +breaker\\.");
    }
}
