package io.sluice;

import io.sluice.internal.engine.DefaultSluice;
import io.sluice.internal.engine.EngineSettings;
import java.time.Clock;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/** One engine: a rule set, its state, and a guard for each resource. Engines share no state. */
public interface Sluice extends AutoCloseable {
    /** Returns a builder for an engine, which has no rules by default. */
    static Builder builder() {
        return new Builder();
    }

    /** Returns the guard of {@code resource}. Guards are never evicted, so the set of resource names must be bounded. */
    Guard guard(String resource);

    /**
     * Replaces all rules atomically. A rule that keeps its id and its {@code per} keeps its state.
     *
     * @throws InvalidRulesException if {@code rules} cannot be activated; the engine is then unchanged
     */
    void load(Rules rules);

    /**
     * Sets properties of one rule, in a layer above {@link #load} that lasts until {@link #revert}. The rule's other
     * properties and their overrides are unchanged. An empty value unsets a property.
     *
     * @throws InvalidRulesException if the resulting rules are invalid; the engine is then unchanged
     */
    void override(String id, Map<String, String> properties);

    /** Removes every override of the rule {@code id}. */
    void revert(String id);

    /** Removes the overrides of {@code properties} from the rule {@code id}, and keeps its other overrides. */
    void revert(String id, Set<String> properties);

    /** Returns the active rules, including overrides. It is the same instance until they change. */
    Rules rules();

    /** Returns the operator's view: rule statistics, keys and recent rejections. */
    Monitor monitor();

    /** Rejects all waiters and stops the engine's threads. Later calls are still decided, but never wait. */
    @Override
    void close();

    /** Configures and creates an engine. */
    final class Builder {
        private Rules rules = Rules.parse(Map.of());
        private Ticker ticker = System::nanoTime;
        private Clock clock = Clock.systemUTC();
        private Consumer<Rules> validator = _ -> {};
        private Function<Rejection, RejectedException> exceptionFactory = RejectedException::new;

        private Builder() {}

        /** Sets the initial rules. */
        public Builder rules(Rules rules) {
            this.rules = rules;
            return this;
        }

        /** Sets the monotonic clock. The default is {@code System::nanoTime}. */
        public Builder ticker(Ticker ticker) {
            this.ticker = ticker;
            return this;
        }

        /** Sets the wall clock, which is read once to map the ticker to UTC. */
        public Builder clock(Clock clock) {
            this.clock = clock;
            return this;
        }

        /** Sets a check of every rule set, including overrides, before its activation. It throws to prevent that. */
        public Builder validator(Consumer<Rules> validator) {
            this.validator = validator;
            return this;
        }

        /** Sets the factory of what {@link Guard#enter} and {@link Guard#call} throw, for a container's subclass. */
        public Builder exceptionFactory(Function<Rejection, RejectedException> exceptionFactory) {
            this.exceptionFactory = exceptionFactory;
            return this;
        }

        /** Creates the engine. */
        public Sluice build() {
            return new DefaultSluice(new EngineSettings(rules, ticker, clock, validator, exceptionFactory));
        }
    }
}
