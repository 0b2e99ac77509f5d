package io.sluice.internal.engine;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.state.RuleScope;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Applies the overrides to the loaded rules, validates the result and activates it. Its monitor is the reload monitor,
 * the first lock in the engine's lock order.
 */
final class RuleLoader {
    private final Consumer<Rules> validator;
    private final ActiveRuleSet activeRuleSet;

    @GuardedByLock("this")
    private Rules loadedRules;

    /** The overridden properties by rule id. It is immutable, and replaced under this monitor. */
    private volatile Map<String, Map<String, String>> overrides = Map.of();

    RuleLoader(Rules initialRules, Consumer<Rules> validator, ActiveRuleSet activeRuleSet) {
        loadedRules = initialRules;
        this.validator = validator;
        this.activeRuleSet = activeRuleSet;
    }

    Map<String, Map<String, String>> getOverrides() {
        return overrides;
    }

    synchronized void loadRules(Rules rules) {
        applyLayers(rules, overrides);
    }

    void addOverrides(String ruleId, Map<String, String> properties) {
        updateOverrides(
                ruleId, current -> properties.forEach((name, value) -> current.put(normalizeName(name), value)));
    }

    void removeOverrides(String ruleId, Set<String> properties) {
        updateOverrides(ruleId, current -> properties.forEach(name -> current.remove(normalizeName(name))));
    }

    void removeAllOverrides(String ruleId) {
        updateOverrides(ruleId, Map::clear);
    }

    /** Synchronized so that a concurrent reload cannot leave a newly opened store behind. */
    synchronized void closeClusterStore() {
        activeRuleSet.closeClusterStore();
    }

    private synchronized void updateOverrides(String ruleId, Consumer<Map<String, String>> update) {
        Map<String, String> ruleOverrides = new HashMap<>(overrides.getOrDefault(ruleId, Map.of()));
        update.accept(ruleOverrides);
        Map<String, Map<String, String>> updated = new HashMap<>(overrides);
        updated.compute(ruleId, (_, _) -> ruleOverrides.isEmpty() ? null : Map.copyOf(ruleOverrides));
        if (!updated.equals(overrides)) {
            applyLayers(loadedRules, updated);
        }
    }

    /** Runs every step that can throw {@link InvalidRulesException} before the first change. */
    private void applyLayers(Rules baseRules, Map<String, Map<String, String>> overrideLayer) {
        Rules rules = overrideLayer.isEmpty() ? baseRules : Rules.parse(baseRules, overrideLayer);
        validator.accept(rules);
        RuleScope sharedScope = activeRuleSet.resolveSharedScope(rules);
        loadedRules = baseRules;
        overrides = Map.copyOf(overrideLayer);
        activeRuleSet.replaceRules(rules, sharedScope);
    }

    private static String normalizeName(String property) {
        return property.strip().toLowerCase(Locale.ROOT);
    }
}
