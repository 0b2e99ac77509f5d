package io.sluice;

import static io.sluice.model.NaiveRate.ALGORITHMS;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.model.Calls;
import io.sluice.model.TestRules;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ReloadTest {
    @Test
    void reload_changesAlgorithm_keepsUsage() {
        for (String oldAlgorithm : ALGORITHMS) {
            for (String newAlgorithm : ALGORITHMS) {
                try (EngineFixture fixture = new EngineFixture("r.rate=1/min", "r.algorithm=" + oldAlgorithm)) {
                    fixture.countAdmitted(1);
                    fixture.loadRules("r.rate=1/min", "r.algorithm=" + newAlgorithm, "r.concurrency=9");
                    fixture.ticker.advance(fixture.assertRejected().retryAfter());
                    assertThat(fixture.countAdmitted(5))
                            .as("%s to %s", oldAlgorithm, newAlgorithm)
                            .isOne();
                }
            }
        }
    }

    @Test
    void reload_raisesBurst_addsOnlyDifference() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/s", "r.burst=5")) {
            fixture.countAdmitted(5);
            fixture.advanceMillis(700);
            fixture.loadRules("r.rate=1/s", "r.burst=8");
            assertThat(fixture.countAdmitted(9)).isEqualTo(3);
            assertThat(fixture.assertRejected().retryAfter()).hasMillis(300);
        }
    }

    @Test
    void reload_raisesLeakyBucketRate_appliesImmediately() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.algorithm=leaky-bucket")) {
            fixture.countAdmitted(1);
            fixture.loadRules("r.rate=10/s", "r.algorithm=leaky-bucket");
            assertThat(fixture.assertRejected().retryAfter()).hasMillis(100);
        }
    }

    @Test
    void reload_changesRateList_keepsUsageOfEachRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=3/s, 5/h")) {
            fixture.countAdmitted(3);
            fixture.advanceMillis(2000);
            fixture.countAdmitted(1);
            fixture.loadRules("r.rate=6/d, 3/s");
            assertThat(fixture.countAdmitted(9)).isEqualTo(2);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(86_398));
        }
    }

    @Test
    void reload_lowersRate_keepsTimestampsOfSparseCalls() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1000000/s")) {
            for (int call = 0; call < 500; call++) {
                fixture.advanceMillis(500);
                fixture.countAdmitted(1);
            }
            fixture.loadRules("r.rate=5/s");
            assertThat(fixture.countAdmitted(9)).isEqualTo(3);
        }
    }

    @Test
    void reload_addsConcurrency_countsCallsInFlight() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1000000/s")) {
            fixture.countAdmitted(1000);
            Permit inFlightPermit = fixture.assertAdmitted();
            fixture.loadRules("r.concurrency=1");
            fixture.assertRejected();
            inFlightPermit.success();
            fixture.assertAdmitted();
        }
    }

    @Test
    void reload_withOpenBreakerAndBan_keepsBoth() {
        try (EngineFixture fixture =
                new EngineFixture("r.breaker.error-count=1", "s.rate=1/s", "s.per=ip", "s.ban=1h")) {
            fixture.recordFailures(1);
            Calls.countAdmitted(fixture.sluice.guard("s"), Call.EMPTY, 2);
            fixture.advanceMillis(4000);
            fixture.loadRules("r.breaker.error-count=5", "s.rate=9/s", "s.per=ip", "s.ban=1h");
            assertThat(fixture.assertRejected().retryAfter()).hasSeconds(6);
            assertThat(Calls.assertRejection(fixture.sluice.guard("s").tryEnter())
                            .retryAfter())
                    .hasSeconds(3596);
        }
    }

    @Test
    void reload_changesPer_resetsState() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.per=ip")) {
            fixture.countAdmitted(1);
            fixture.loadRules("r.rate=1/h", "r.per=principal");
            assertThat(fixture.countAdmitted(2)).isOne();
        }
    }

    @Test
    void reload_disablesAndEnablesRule_keepsUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h")) {
            fixture.countAdmitted(1);
            fixture.loadRules("r.rate=1/h", "r.mode=disabled");
            assertThat(fixture.countAdmitted(5)).isEqualTo(5);
            fixture.loadRules("r.rate=1/h", "sluice.enabled=false");
            assertThat(fixture.countAdmitted(5)).isEqualTo(5);
            assertThat(fixture.guard.getRules()).isEmpty();
            fixture.loadRules("r.rate=1/h");
            fixture.assertRejected();
        }
    }

    @Test
    void override_acrossReloads_takesPrecedenceUntilReverted() {
        try (EngineFixture fixture = new EngineFixture("limit.resource=r", "limit.rate=1/h")) {
            fixture.sluice.override("limit", Map.of("rate", "3/h"));
            fixture.sluice.override("limit", Map.of("Concurrency", "0"));
            fixture.loadRules("limit.resource=r", "limit.rate=5/h");
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.CONCURRENCY);
            fixture.sluice.revert("limit", Set.of("concurrency"));
            assertThat(fixture.countAdmitted(9)).isEqualTo(3);
            fixture.sluice.revert("limit");
            assertThat(fixture.countAdmitted(9)).isEqualTo(2);
            assertThat(fixture.sluice.monitor().getOverrides()).isEmpty();
        }
    }

    @Test
    void override_invalid_changesNothing() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h")) {
            assertThatThrownBy(() -> fixture.sluice.override("r", Map.of("rat", "9/h")))
                    .isInstanceOf(InvalidRulesException.class);
            fixture.loadRules("r.rate=2/h");
            assertThat(fixture.countAdmitted(9)).isEqualTo(2);
        }
    }

    @Test
    void builderCheck_fails_keepsPreviousRules() {
        Sluice.Builder builder =
                Sluice.builder().validator(rules -> assertThat(rules.getAll()).isEmpty());
        try (Sluice sluice = builder.build()) {
            assertThatThrownBy(() -> sluice.load(TestRules.parseRules("r.rate=0/s")))
                    .isInstanceOf(AssertionError.class);
            Calls.assertPermit(sluice.guard("r").tryEnter());
        }
    }

    @Test
    void rate_loweredThenRestored_keepsUsage() {
        for (String algorithm : List.of("sliding-window", "fixed-window", "token-bucket")) {
            for (String temporaryRate : List.of("0/s", "10/d")) {
                try (EngineFixture fixture = new EngineFixture("r.rate=1000/d", "r.algorithm=" + algorithm)) {
                    fixture.countAdmitted(900);
                    fixture.sluice.override("r", Map.of("rate", temporaryRate));
                    fixture.advanceMillis(2000);
                    fixture.assertRejected();
                    fixture.sluice.override("r", Map.of("concurrency", "5"));
                    fixture.sluice.revert("r");
                    assertThat(fixture.countAdmitted(1000))
                            .as("%s through %s", algorithm, temporaryRate)
                            .isEqualTo(100);
                }
            }
        }
    }

    @Test
    void idleKey_afterRateChange_refillsAtNewRate() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5/s", "r.burst=5", "r.per=ip")) {
            fixture.countAdmitted(5);
            fixture.loadRules("r.rate=5/h", "r.burst=5", "r.per=ip");
            fixture.advanceMillis(60_000);
            fixture.loadRules("r.rate=5/h", "r.burst=6", "r.per=ip");
            assertThat(fixture.countAdmitted(9)).isOne();
        }
    }
}
