package io.sluice;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Latency;
import io.sluice.stats.Usage;
import org.junit.jupiter.api.Test;

class MonitorTest {
    @Test
    void ruleStats_severalResources_coversAllOfThem() {
        try (EngineFixture fixture =
                new EngineFixture("r.resource=r*", "r.rate=900000/s", "r.concurrency=7", "r.breaker.error-count=4")) {
            Calls.countAdmitted(fixture.sluice.guard("r2"), Call.EMPTY, 30_000);
            fixture.recordFailures(1);
            fixture.assertAdmitted();
            Monitor.RuleStats stats = fixture.sluice.monitor().getAllRuleStats().getFirst();
            assertThat(stats.admitted()).isEqualTo(30_002);
            assertThat(stats.failed()).isOne();
            assertThat(stats.inFlight()).isOne();
            assertThat(stats.breakerState()).isEqualTo(BreakerState.CLOSED);
            assertThat(stats.usage())
                    .containsExactly(
                            new Usage("rate", 30_002, 900_000, ofSeconds(1)),
                            new Usage("breaker.error-count", 1, 4, ofSeconds(10)),
                            new Usage("concurrency", 1, 7, ZERO));
            assertThat(fixture.sluice.monitor().getGuards()).map(Guard::getName).containsExactlyInAnyOrder("r", "r2");
        }
    }

    @Test
    void rejectionLog_keyedRule_recordsKeyAndUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/min", "r.per=principal")) {
            fixture.advanceMillis(5000);
            fixture.countAdmitted(Calls.createUserCall("ann"), 3);
            Monitor.RejectionEvent event =
                    fixture.sluice.monitor().getRecentRejections().getFirst();
            assertThat(event.time()).isEqualTo(EngineFixture.START.plusSeconds(5));
            assertThat(event.resource()).isEqualTo("r");
            assertThat(event.key()).isEqualTo("ann");
            assertThat(event.usage()).isEqualTo(new Usage("rate", 2, 2, ofSeconds(60)));
        }
    }

    @Test
    void rejections_atHighRate_areAllCountedAndLoggedAsSample() {
        try (EngineFixture fixture = new EngineFixture("r.rate=0/s")) {
            fixture.countAdmitted(5000);
            assertThat(fixture.guard.stats().refused(Reason.RATE)).isEqualTo(5000);
            assertThat(fixture.sluice.monitor().getRecentRejections()).hasSize(10);
            for (int second = 0; second < 30; second++) {
                fixture.advanceMillis(1000);
                fixture.countAdmitted(50);
            }
            assertThat(fixture.sluice.monitor().getRecentRejections()).hasSize(200);
        }
    }

    @Test
    void latency_completedCalls_measuresAdmissionToCompletion() {
        try (EngineFixture fixture = new EngineFixture()) {
            Latency before = fixture.guard.stats().latency();
            for (int millis = 1; millis <= 100; millis++) {
                Permit permit = fixture.assertAdmitted();
                fixture.advanceMillis(millis);
                permit.success();
            }
            Latency latency = fixture.guard.stats().latency().subtract(before);
            assertThat(latency.getCount()).isEqualTo(100);
            assertThat(latency.getMean()).isEqualTo(ofMillis(5050).dividedBy(100));
            assertThat(latency.getQuantile(0.5)).isBetween(ofMillis(48), ofMillis(52));
            assertThat(latency.getQuantile(0.99)).isBetween(ofMillis(95), ofMillis(101));
        }
    }

    @Test
    void rejectedException_created_hasMessageAndNoStackTrace() {
        try (EngineFixture fixture = new EngineFixture("r.rate=0/s")) {
            RejectedException thrown = new RejectedException(fixture.assertRejected());
            assertThat(thrown.getStackTrace()).isEmpty();
            assertThat(thrown).hasMessage("Rejected by rule 'r' (RATE); retry after PT1S");
        }
    }
}
