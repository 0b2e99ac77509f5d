package io.sluice.suite.exceptions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** An endpoint's guard classifies a request by the exception that caused the response, wherever it was thrown. */
@OnEachPlatform
class ExceptionMappingIT {
    private static final int REJECTED_STATUS = 502;

    static final List<String> ORIGINS = List.of("bean", "unscoped", "located", "filter", "stage", "resumed");

    @RegisterExtension
    static final DeployedApp app = TestApp.create("exceptions")
            .withClasses(ExceptionMappingApp.class)
            .withConfig("""
                    sluice.resources=rejecting
                    sluice.rule.rejecting.refuse=100%
                    sluice.rule.login.resource=/bean/*, /unscoped/*, /located/*, /filter/*, /stage/*, /resumed/*
                    sluice.rule.login.rate=2/h
                    sluice.rule.login.counts=failures
                    sluice.rule.login.per=resource, path:behavior
                    """)
            .deployForAllTests();

    /** Sends one request, and returns the number of failures that it adds. */
    private static long countFailures(String origin, String behavior, int status) {
        String resource = "GET /" + origin + "/{behavior}";
        long failedBefore = app.awaitIdle(resource).failed();
        assertThat(app.get(origin + "/" + behavior).status()).isEqualTo(status);
        return app.awaitIdle(resource).failed() - failedBefore;
    }

    @ParameterizedTest
    @FieldSource("ORIGINS")
    void countsFailures_redirect_isRefundedOnlyIfReturned(String origin) {
        assertThat(app.getStatuses(3, origin + "/wrong-password")).containsExactly(303, 303, REJECTED_STATUS);
        assertThat(app.getStatuses(3, origin + "/locked")).containsExactly(303, 303, REJECTED_STATUS);
        assertThat(app.getStatuses(3, origin + "/303")).containsOnly(303);
    }

    @ParameterizedTest
    @FieldSource("ORIGINS")
    void status408Or429_thrownOrReturned_isFailureOnlyIfThrown(String origin) {
        assumeFalse(
                Platform.current() == Platform.LIBERTY
                        && List.of("stage", "resumed").contains(origin),
                "Liberty cannot log an unmapped exception on a plain thread");

        assertThat(countFailures(origin, "timeout", 408)).isOne();
        assertThat(countFailures(origin, "throttled", 429)).isOne();
        assertThat(countFailures(origin, "throttled-with-body", 429)).isOne();
        assertThat(countFailures(origin, "429", 429)).isZero();
    }

    @ParameterizedTest
    @FieldSource("ORIGINS")
    void notFoundException_mappedTo500_isNoFailure(String origin) {
        assertThat(countFailures(origin, "missing", 500)).isZero();
        assertThat(countFailures(origin, "500", 500)).isOne();
    }

    @Test
    void exceptionOfUnmatchedRequest_laterRequest_doesNotAffectItsOutcome() {
        app.getStatuses(40, "unmatched");

        assertThat(countFailures("bean", "501", 501)).isOne();
    }

    @Test
    void nestedRejection_customMapper_isNoFailure() {
        assertThat(app.get("programmatic").status()).isEqualTo(REJECTED_STATUS);
        assertThat(app.awaitIdle("GET /programmatic")).isEqualTo(new ResourceCounts(1, 0, 0, 0, 0));
    }
}
