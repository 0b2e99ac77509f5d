package io.sluice.runtime.config;

import io.sluice.Rules;
import io.sluice.Sluice;
import java.util.function.Function;

/**
 * Caches a value that is derived from the active rules, and recomputes it on first use after they change. This is the
 * only mechanism by which the extensions detect a change, whether a reload, an edit or an override caused it.
 *
 * <p>It takes no lock. Concurrent callers may each compute the value, so the function must be safe to repeat.
 *
 * @param <T> the type of the derived value
 */
public final class RulesCache<T> {
    private record Entry<T>(Rules rules, T value) {}

    private final Sluice sluice;
    private final Function<Rules, T> deriveValue;
    private volatile Entry<T> entry;

    /** Creates the cache, and applies {@code deriveValue} to the rules that are active in {@code sluice}. */
    public RulesCache(Sluice sluice, Function<Rules, T> deriveValue) {
        this.sluice = sluice;
        this.deriveValue = deriveValue;
        entry = computeEntry();
    }

    /** Returns the value for the active rules. It allocates nothing while they are unchanged. */
    public T get() {
        Entry<T> current = entry;
        if (!isActive(sluice, current.rules())) {
            current = computeEntry();
            entry = current;
        }
        return current.value();
    }

    /** Returns whether {@code rules} are still the active rules of {@code sluice}. */
    @SuppressWarnings("ReferenceEquality") // Sluice.rules() returns the same instance until the rules change.
    static boolean isActive(Sluice sluice, Rules rules) {
        return sluice.rules() == rules;
    }

    /**
     * Repeats the computation if the rules change during it. The function may read the engine's active state, and a
     * revert restores an earlier {@code Rules} instance, under which a value from newer rules would stay cached.
     */
    private Entry<T> computeEntry() {
        while (true) {
            Rules rules = sluice.rules();
            T value = deriveValue.apply(rules);
            if (isActive(sluice, rules)) {
                return new Entry<>(rules, value);
            }
        }
    }
}
