package io.sluice;

import java.util.Set;
import org.junit.jupiter.api.Test;

/**
 * Compares random scenarios with the naive model, on any {@link io.sluice.model.StateBackend}. The system property
 * {@code simulation.steps} sets the length of the run.
 */
class SimulationTest {
    @Test
    void decisions_randomScenarios_matchNaiveModel() {
        SimulationScenario.runScenarios(SimulationScenario.STEP_COUNT, Set.of(), _ -> {});
    }
}
