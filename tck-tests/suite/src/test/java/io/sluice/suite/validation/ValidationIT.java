package io.sluice.suite.validation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** No rule is silently ineffective: one failed deployment reports all of these validation errors together. */
@OnEachPlatform
class ValidationIT {
    private static final String RULES = """
            sluice.rule.billing.ratte=1/s
            sluice.rule.biling.rate=1/s
            sluice.rule.path.resource=GET /invoces/{number}
            sluice.rule.path.rate=1/s
            sluice.rule.prefixed.resource=GET /api/invoices/{number}
            sluice.rule.prefixed.rate=1/s
            sluice.rule.yielding.resource=billing
            sluice.rule.yielding.rate=1/s
            sluice.rule.yielding.yield-to=handeld
            sluice.rule.endpoint.resource=/invoices/*
            sluice.rule.endpoint.rate=1/s
            sluice.rule.endpoint.per=arg:0, path:numbr, via, ip
            sluice.rule.endpoint.timeout=1s
            sluice.rule.method.resource=billing
            sluice.rule.method.rate=1/s
            sluice.rule.method.per=arg:0, arg:1, arg:0.tenant, bean:regoin, bean:unrelated
            sluice.rule.method.when=via is handeld
            sluice.rule.method.deny=role is guest-*
            sluice.rule.partial.resource=billing
            sluice.rule.partial.deny=role is banned|ban*|trial-*
            sluice.rule.method.timeout=1s
            sluice.rule.handled.rate=1/s
            sluice.rule.handled.response.status=202
            sluice.resources=job-*
            sluice.rule.job.resource=job-nightly
            sluice.rule.job.pool=2
            """;

    private static List<String> errorLines;

    @BeforeAll
    static void deployInvalidApp(Host host) {
        TestApp app = TestApp.create("invalid")
                .withClasses(ValidApp.class, InvalidAnnotationsApp.class)
                .withConfig(RULES);
        errorLines = catchThrowable(() -> host.deploy(app).close())
                .getMessage()
                .lines()
                .toList();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "sluice.rule.billing.ratte           | rate?",
                "sluice.rule.biling.rate             | did you mean billing?",
                "sluice.rule.path.resource           | did you mean GET /invoices/{number}?",
                "sluice.rule.prefixed.resource       | below the application path",
                "sluice.rule.yielding.yield-to       | did you mean handled?",
                "sluice.rule.endpoint.per            | only a @Guarded method has arguments",
                "sluice.rule.endpoint.per            | did you mean path:number?",
                "sluice.rule.endpoint.per            | an endpoint has no enclosing guarded call",
                "sluice.rule.endpoint.per            | needs sluice.trusted-proxies",
                "sluice.rule.endpoint.timeout        | only for @Guarded methods",
                "sluice.rule.method.per              | Cart has no toString() of its own",
                "sluice.rule.method.per              | billCart has 1 parameter",
                "sluice.rule.method.per              | no property 'tenant'; it has tenantId",
                "sluice.rule.method.per              | did you mean region?",
                "sluice.rule.method.per              | 'unrelated' must implement Supplier",
                "sluice.rule.method.when             | did you mean handled?",
                "sluice.rule.method.deny             | @DeclareRoles",
                "sluice.rule.partial.deny            | no known role matches 'trial-*',",
                "sluice.rule.method.timeout          | needs sluice.rule.method.pool",
                "sluice.rule.handled.response.status | handles its rejections",
                "sluice.rule.job.pool                | only for @Guarded methods"
            })
    void deployment_invalidRule_reportsPropertyOriginAndCorrection(String property, String correction) {
        assertThat(errorLines).anyMatch(line -> line.contains(property + " (") && line.contains(correction));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "callWithMisspelledHandler | did you mean handleRejection?",
                "callWithWrongParameters   | wrong signature; write void handleRejection(String)",
                "callWithWrongResult       | wrong signature; write String handleRejection()",
                "callWithWrongException    | may take RejectedException",
                "callWithWrongStage        | write CompletionStage<String> getNumber()",
                "callWithNonBeanHandlers   | must be exactly one bean",
                "callPrivateMethod         | private or static",
                "callInterfaceMethod       | does not inherit @Guarded from its interface"
            })
    void deployment_invalidAnnotation_reportsMethodAndCorrection(String method, String correction) {
        assertThat(errorLines).anyMatch(line -> line.contains("InvalidBean." + method) && line.contains(correction));
    }

    @Test
    void deployment_invalidAnnotationOnUnscopedResource_fails(Host host) {
        TestApp app = TestApp.create("no-scope").withClasses(UnscopedResource.class);

        assertThat(catchThrowable(() -> host.deploy(app).close())).hasStackTraceContaining("onReject 'absent'");
    }

    @Test
    void override_invalidRule_keepsActiveRules(Host host) {
        TestApp app = TestApp.create("valid").withClasses(ValidApp.class).withConfig("""
                sluice.resources=job-*
                sluice.rule.jobs.resource=*-nightly, job-hourly
                sluice.rule.jobs.rate=1/s
                sluice.rule.invoices.resource=GET /invoices/{id}
                sluice.rule.invoices.rate=1/h
                sluice.rule.invoices.per=bean:region
                """);
        try (DeployedApp deployed = host.deploy(app)) {
            assertThat(deployed.overrideRule("invoices", "resource", "GET /invoces/{id}")
                            .body())
                    .contains("did you mean GET /invoices/{number}?");
            assertThat(deployed.getStatuses(2, "invoices/1")).containsExactly(200, 429);
        }
    }
}
