package io.sluice.suite.ejb;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import io.sluice.suite.interop.TransactionRecorder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@OnEachPlatform(with = Capability.EJB)
class PooledEjbIT {
    @RegisterExtension
    static final DeployedApp app = TestApp.create("pooled-ejb")
            .withClasses(PooledReportBean.class, TransactionRecorder.class)
            .withConfig("""
                    sluice.rule.write.pool=1
                    sluice.rule.slow.pool=1
                    sluice.rule.slow.timeout=200ms
                    """)
            .deployForAllTests();

    @Test
    void statelessEjb_onPool_usesOwnTransactionAndCountsOnce() {
        assertThat(app.get("reports/write/good").body()).isEqualTo("written on sluice-pool-write");
        assertThat(app.get("reports/outcome/good").body()).isEqualTo("committed");

        assertThat(app.get("reports/write/bad").body()).isEqualTo("fallback");
        assertThat(app.get("reports/outcome/bad").body()).isEqualTo("rolled back");

        assertThat(app.awaitIdle("write")).isEqualTo(new ResourceCounts(2, 0, 1, 0, 0));
    }

    @Test
    void override_poolOnAsynchronousOrMandatoryMethod_isInvalid() {
        assertThat(app.overrideRule("mail", "pool", "1").body()).contains("PooledReportBean.sendMail is an EJB method");
        assertThat(app.overrideRule("mandatory", "pool", "1").body())
                .contains("PooledReportBean.joinTransaction is an EJB method");
    }

    @Test
    void statelessEjb_onPoolWithTimeout_timesOut() {
        assertThat(app.get("reports/slow").body()).isEqualTo("timed out");
        app.releaseLatch("slow");

        assertThat(app.awaitIdle("slow")).isEqualTo(new ResourceCounts(1, 0, 1, 0, 0));
    }
}
