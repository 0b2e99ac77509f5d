package io.sluice;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.NaiveRule;
import io.sluice.model.NaiveRule.Feature;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Extends {@link SimulationTest} with what is modeled for {@code scope=node} only. */
class LocalSimulationTest {
    private static final int STEP_COUNT = SimulationScenario.STEP_COUNT / 10;

    static Stream<Set<Feature>> createFeatureSets() {
        return Stream.of(
                Set.of(Feature.RATE_EDITS),
                Set.of(Feature.REFUNDS),
                Set.of(Feature.FULL_TABLES),
                Set.of(Feature.FULL_TABLES, Feature.REFUNDS));
    }

    @ParameterizedTest
    @MethodSource("createFeatureSets")
    void decisions_randomScenarios_matchNaiveModel(Set<Feature> features) {
        SimulationScenario.runScenarios(STEP_COUNT, features, LocalSimulationTest::assertRuleTotals);
    }

    @Test
    void keys_idleAfterRandomEditsAndRefunds_areReclaimed() {
        SimulationScenario.runScenarios(STEP_COUNT, Set.of(Feature.RATE_EDITS, Feature.REFUNDS), scenario -> {
            assertRuleTotals(scenario);
            scenario.finishAllCalls();
            scenario.fixture.ticker.advance(KeyedRules.LONG_IDLE_TIME);
            for (int i = 0; i < KeyedRules.computeReclaimCallCount(scenario.userCount); i++) {
                scenario.makeCall("a", "u1", 1);
                scenario.makeCall("b", "u1", 1);
            }
            assertRuleTotals(scenario);
            for (NaiveRule rule : scenario.rules) {
                // An open breaker never expires.
                assertThat(scenario.getRuleStats(rule).keyCount())
                        .as("keyCount of %s", rule.id)
                        .isLessThanOrEqualTo(rule.hasBreaker() ? scenario.userCount : 1);
            }
        });
    }

    private static void assertRuleTotals(SimulationScenario scenario) {
        for (NaiveRule rule : scenario.rules) {
            Monitor.RuleStats stats = scenario.getRuleStats(rule);
            assertThat(stats.admitted()).as("admitted of %s", rule.id).isEqualTo(rule.getAdmittedCount());
            assertThat(stats.inFlight()).as("inFlight of %s", rule.id).isEqualTo(rule.countInFlight());
            if (rule.maxKeys == 0) {
                assertThat(stats.evictedKeyCount()).isZero();
            }
        }
    }
}
