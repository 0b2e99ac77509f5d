package io.sluice.model;

import io.sluice.Rules;
import java.time.Instant;
import java.util.ServiceLoader;
import java.util.function.Function;

/**
 * Selects where tests keep limiter state. A cluster store module provides one to run the engine's tests on its store.
 */
public interface StateBackend {
    /** Returns the backend that is registered as a service, or the engine's in-memory state if there is none. */
    static StateBackend loadBackend() {
        return ServiceLoader.load(StateBackend.class).findFirst().orElse(new StateBackend() {});
    }

    /**
     * Returns a parser of {@link TestRules} properties for one engine, whose {@code ticker} starts at {@code start}.
     */
    default Function<String[], Rules> createRuleParser(ManualTicker ticker, Instant start) {
        return TestRules::parseRules;
    }
}
