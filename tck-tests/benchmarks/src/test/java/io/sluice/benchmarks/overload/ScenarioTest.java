package io.sluice.benchmarks.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ScenarioTest {
    /** Returns the first scenario of each pattern that simulates quickly and has enough workers to meet every objective. */
    static Stream<Scenario> selectScenarios() {
        return Stream.of(Scenario.LoadPattern.values())
                .map(pattern -> LongStream.iterate(0, seed -> seed + 1)
                        .mapToObj(Scenario::generate)
                        .filter(scenario -> scenario.pattern() == pattern
                                && !scenario.processorSharing()
                                && scenario.findMinWorkerCount() >= 32)
                        .filter(scenario -> scenario.phases().getFirst().getCapacityPerSecond() < 1000)
                        .findFirst()
                        .orElseThrow());
    }

    private static List<Objective> findMissedObjectives(List<PhaseResult> phases) {
        return Stream.of(Objective.values())
                .filter(objective -> !objective
                        .findWorstPhase(phases)
                        .map(objective::isMetBy)
                        .orElse(true))
                .toList();
    }

    @ParameterizedTest
    @MethodSource("selectScenarios")
    void autoConcurrency_eachLoadPattern_meetsEveryObjective(Scenario scenario) {
        assertThat(findMissedObjectives(LimiterKind.SLUICE.runScenario(scenario)))
                .isEmpty();
    }

    @Test
    void unguardedServer_spike_missesGoodputAndLatency() {
        Scenario spike = selectScenarios()
                .filter(scenario -> scenario.pattern() == Scenario.LoadPattern.SPIKE)
                .findFirst()
                .orElseThrow();
        assertThat(findMissedObjectives(LimiterKind.NONE.runScenario(spike)))
                .containsExactly(Objective.GOODPUT, Objective.LATENCY);
    }
}
