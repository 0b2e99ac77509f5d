package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.model.TestRules;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The limiter state that a node keeps when a reload changes the parameters of a rule. */
class StateMigrationTest {
    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void reload_duringWarmUp_keepsUsage(String algorithm) {
        try (EngineFixture fixture = new EngineFixture("r.rate=30/d", "r.warm-up=9d", "r.algorithm=" + algorithm)) {
            fixture.countAdmitted(4);
            fixture.loadRules("r.rate=30/d", "r.warm-up=8d", "r.algorithm=" + algorithm);

            assertThat(fixture.countAdmitted(30)).isEqualTo(6);
        }
    }

    @Test
    void reload_addsWarmUp_startsFromCurrentTraffic() {
        try (EngineFixture fixture = new EngineFixture("r.rate=90/s")) {
            fixture.countAdmitted(25);
            fixture.loadRules("r.rate=90/s", "r.warm-up=1h");

            assertThat(fixture.countAdmitted(90)).isEqualTo(25);
        }
    }

    @Test
    void reload_changesWarmUp_keepsRampingOnEarlierTraffic() {
        try (EngineFixture fixture = new EngineFixture("r.rate=90/s", "r.warm-up=6s")) {
            fixture.countAdmitted(30);
            fixture.loadRules("r.rate=90/s", "r.warm-up=3s");
            fixture.advanceMillis(500);

            assertThat(fixture.countAdmitted(90)).isEqualTo(10);
        }
    }

    @Test
    void reload_changesLeakyBucketRate_keepsRemainingFractionOfInterval() {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.algorithm=leaky-bucket")) {
            fixture.advanceMillis(5000);
            fixture.countAdmitted(1);
            fixture.advanceMillis(75);
            fixture.loadRules("r.rate=5/s", "r.algorithm=leaky-bucket");

            assertThat(fixture.assertRejected().retryAfter()).hasMillis(50);
        }
    }

    @Test
    void reload_lowersThenRestoresBurst_keepsUsage() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "r.burst=20")) {
            fixture.countAdmitted(8);
            fixture.loadRules("r.rate=1/h", "r.burst=5");
            fixture.assertRejected();
            fixture.loadRules("r.rate=1/h", "r.burst=20");

            assertThat(fixture.countAdmitted(20)).isEqualTo(12);
        }
    }

    @Test
    void reload_extendsBreakerWindow_keepsOnlyUnexpiredFailures() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=3", "r.breaker.window=10s")) {
            fixture.recordFailures(1);
            fixture.advanceMillis(8000);
            fixture.recordFailures(1);
            fixture.advanceMillis(3000);
            fixture.loadRules("r.breaker.error-count=3", "r.breaker.window=1min");
            fixture.advanceMillis(30_000);
            fixture.recordFailures(2);

            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void override_ofOneRule_leavesOtherRulesUnchanged() {
        try (EngineFixture fixture = new EngineFixture("r.rate=1/h", "other.rate=2/h", "sluice.aliases=other=meant")) {
            Rules loadedRules = fixture.sluice.rules();
            fixture.sluice.override("r", Map.of("rate", "3/h"));
            fixture.sluice.override("added", Map.of("concurrency", "4"));
            Rules rules = fixture.sluice.rules();

            assertThat(rules.findRule("other")).isSameAs(loadedRules.findRule("other"));
            assertThat(rules.getOrigin("sluice.rule.r.rate")).isEqualTo("override");
            assertThat(rules.toMap())
                    .containsExactlyEntriesOf(TestRules.parseRules(
                                    "r.rate=3/h", "other.rate=2/h", "added.concurrency=4", "sluice.aliases=other=meant")
                            .toMap());
            assertThatThrownBy(() -> fixture.sluice.override("OTHER", Map.of("rate", "3/h")))
                    .hasMessageContaining("differ only in case");
        }
    }
}
