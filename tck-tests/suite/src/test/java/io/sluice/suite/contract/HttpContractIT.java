package io.sluice.suite.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.harness.TestResponse;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The released HTTP format, character for character. Clients parse these texts, so none of them may change. */
@OnEachPlatform
class HttpContractIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("http-contract")
            .withClasses(HttpContractApp.class)
            .withConfig("sluice.trusted-proxies=none\n"
                    + formatRule("unregistered", "refuse=100%", "response.status=499")
                    + formatRule("forbidden", "refuse=100%", "response.status=403")
                    + formatRule("disguised", "deny=path:rule is disguised", "response.status=404")
                    + formatRule("text", "refuse=100%", "response.body=busy")
                    + formatRule("subsecond", "rate=5/500ms, 100/h", "response.quota-headers=true")
                    + formatRule("peer", "deny=ip is 192.0.2.7"))
            .deployForAllTests();

    /** Returns the properties of a rule that applies to the path {@code rules/<id>} only. */
    private static String formatRule(String id, String... properties) {
        String prefix = "sluice.rule." + id + ".";
        return prefix + "resource=/rules/*\n" + prefix + "when=path:rule is " + id + "\n" + prefix
                + String.join("\n" + prefix, properties) + "\n";
    }

    private static void assertProblem(TestResponse response, int status, String body) {
        assertThat(response.status()).isEqualTo(status);
        assertThat(response.getHeader("Content-Type")).isEqualTo("application/problem+json");
        assertThat(response.getHeader("Cache-Control")).isEqualTo("no-store");
        assertThat(response.body()).isEqualTo(body);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        RATE        | 429 | 2 | {"status":429,"title":"Too Many Requests","reason":"rate","rule":"a"}
        CONCURRENCY | 503 | 2 | {"status":503,"title":"Service Unavailable","reason":"concurrency","rule":"a"}
        BREAKER     | 503 | 2 | {"status":503,"title":"Service Unavailable","reason":"breaker","rule":"a"}
        OVERLOAD    | 503 | 2 | {"status":503,"title":"Service Unavailable","reason":"overload","rule":"a"}
        MANUAL      | 503 | 2 | {"status":503,"title":"Service Unavailable","reason":"manual","rule":"a"}
        DENIED      | 403 |   | {"status":403,"title":"Forbidden","reason":"denied"}
        """)
    void problem_eachReason_hasReleasedFieldsAndHeaders(String reason, int status, String retryAfter, String body) {
        TestResponse response = app.get("thrown?rule=a&retryAfterMillis=2000&reason=" + reason);

        assertProblem(response, status, body);
        assertThat(response.getHeader("Retry-After")).isEqualTo(retryAfter);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
        unregistered | 499 | true  | {"status":499,"title":"Refused","reason":"manual","rule":"unregistered"}
        forbidden    | 403 | false | {"status":403,"title":"Forbidden","reason":"manual"}
        disguised    | 404 | false | {"status":404,"title":"Not Found","reason":"denied"}
        """)
    void problem_configuredStatus_hasReleasedFieldsAndHeaders(
            String rule, int status, boolean hasRetryAfter, String body) {
        TestResponse response = app.get("rules/" + rule);

        assertProblem(response, status, body);
        assertThat(response.headers().firstValue("Retry-After").isPresent()).isEqualTo(hasRetryAfter);
    }

    @Test
    void problem_ruleIdWithJsonMetacharacters_replacesThemWithUnderscores() {
        assertProblem(
                app.get("thrown?reason=RATE&rule=a%22b%5Cc%0Ad"),
                429,
                "{\"status\":429,\"title\":\"Too Many Requests\",\"reason\":\"rate\",\"rule\":\"a_b_c_d\"}");
    }

    @ParameterizedTest
    @CsvSource({"0,1", "1,1", "1000,1", "1001,2"})
    void retryAfter_anyDelay_isRoundedUpToAtLeastOneSecond(long retryAfterMillis, String expected) {
        TestResponse response = app.get("thrown?reason=RATE&rule=a&retryAfterMillis=" + retryAfterMillis);

        assertThat(response.getHeader("Retry-After")).isEqualTo(expected);
    }

    @Test
    void staticResponse_withoutType_isUtf8TextWithRejectionHeaders() {
        TestResponse response = app.get("rules/text");

        assertThat(response.status()).isEqualTo(503);
        assertThat(response.body()).isEqualTo("busy");
        assertThat(response.getHeader("Content-Type")).matches("text/plain; ?charset=UTF-8");
        assertThat(response.getHeader("Cache-Control")).isEqualTo("no-store");
        assertThat(response.getHeader("Retry-After")).matches("[1-9][0-9]*");
    }

    @Test
    void rateLimitHeaders_subsecondWindow_nameItInMillisAndOmitWindowParameter() {
        TestResponse response = app.get("rules/subsecond");

        assertThat(response.getHeader("RateLimit-Policy"))
                .isEqualTo("\"subsecond-500ms\";q=5, \"subsecond-3600s\";q=100;w=3600");
        assertThat(response.getHeader("RateLimit"))
                .matches("\"subsecond-500ms\";r=[45];t=[01], \"subsecond-3600s\";r=99;t=\\d+");
    }

    @Test
    void peerProperty_setByPreMatchingFilter_isTheIpAttribute() {
        assumeFalse(
                Platform.current().hasCapability(Capability.SERVER), "a servlet container supplies the peer address");

        assertThat(app.get("rules/peer", "Peer", "192.0.2.7").status()).isEqualTo(403);
        assertThat(app.get("rules/peer", "Peer", "192.0.2.8").status()).isEqualTo(200);
    }
}
