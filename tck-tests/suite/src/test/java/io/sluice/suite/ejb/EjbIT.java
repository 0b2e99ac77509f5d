package io.sluice.suite.ejb;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.interop.TransactionRecorder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@OnEachPlatform(with = Capability.EJB)
class EjbIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("ejb")
            .withClasses(
                    DispatchResource.class,
                    AccountService.class,
                    TellerService.class,
                    DefaultTellerService.class,
                    StatefulBean.class,
                    StatelessResource.class,
                    StartupBean.class,
                    BookingService.class,
                    TransactionRecorder.class)
            .withConfig("""
                    sluice.rule.each.resource=limited, async, DefaultTellerService.serveCustomer, StatefulBean.callGuarded, GET /stateless
                    sluice.rule.each.rate=1/h
                    sluice.rule.each.per=resource
                    sluice.rule.rejecting.refuse=100%
                    sluice.resources=programmatic
                    sluice.rule.programmatic.rate=1/h
                    sluice.rule.booking.rate=2/h
                    sluice.rule.pooled.pool=1
                    """)
            .deployForAllTests();

    private static String callBean(String path) {
        return app.get("ejb/call/" + path).body();
    }

    @ParameterizedTest
    @ValueSource(strings = {"limited", "local-view", "stateful", "programmatic"})
    void rejection_insideEjb_isUnwrappedAndKeepsInstance(String method) {
        assertThat(callBean(method + "/x")).startsWith("ok");
        assertThat(app.getBodies(2, "ejb/call/" + method + "/x"))
                .allMatch(body -> body.startsWith("threw a rejection for RATE"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"propagated", "programmatic"})
    void rejection_leavesEjbAndEndpoint_returnsProblem(String path) {
        assertThat(app.get("ejb/" + path).body()).contains("\"status\":503", "\"rule\":\"rejecting\"");
    }

    @Test
    void endpoint_implementedByEjb_isGuarded() {
        assertThat(app.getStatuses(2, "stateless")).containsExactly(200, 429);
    }

    @Test
    void rules_callFromStartupBean_alreadyApply() {
        assertThat(callBean("startup/x")).startsWith("ok");
        assertThat(callBean("async/x")).startsWith("failed with a rejection for RATE");
    }

    @Test
    void ejbTransaction_failureHandledByFallback_rollsBack() {
        assertThat(callBean("recovered/good")).isEqualTo("written, committed");
        assertThat(callBean("recovered/bad")).isEqualTo("fallback, rolled back");
    }

    @Test
    void transactionalMethod_guarded_runsGuardOutsideTransaction() {
        assertThat(callBean("booking/good-booking")).isEqualTo("written, committed");
        assertThat(callBean("booking/bad-booking")).isEqualTo("fallback outside, rolled back");
        assertThat(callBean("booking/rejected")).isEqualTo("fallback outside, not started");
    }

    @Test
    void transactionalMethod_onPool_commitsOwnTransaction() {
        assertThat(callBean("pooled/on-pool")).isEqualTo("written, committed");
    }

    @Test
    void override_movesEjbCallToAnotherThread_isInvalid() {
        assertThat(app.overrideRule("async", "pool", "1").body()).contains("AccountService.callAsync is an EJB method");
        assertThat(app.overrideRule("pooled", "resource", "StatefulBean.callGuarded")
                        .body())
                .contains("StatefulBean.callGuarded is an EJB method");
        assertThat(app.overrideRule("each", "max-wait", "1s").body())
                .contains("AccountService.callAsync returns a stage from an EJB");
    }
}
