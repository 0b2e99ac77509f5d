package io.sluice.runtime.config;

import static java.util.stream.Collectors.toSet;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.internal.config.PropertyMerger;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Defines the precedence of the three rule layers, and loads the result into the engine. From lowest to highest, the
 * layers are the configuration, the console edits, and the overrides of {@link Sluice#override}, which the engine
 * stores.
 *
 * <ul>
 *   <li>Each layer must be valid without the layers above it, since those can be removed at any time. Each distinct
 *       rule set is validated once, so a reload with no edits and no overrides validates exactly once.
 *   <li>An invalid configuration is rejected as a whole, and so is one that conflicts with an override. The exception
 *       is {@code sluice.enabled=false}, which always takes effect.
 *   <li>An invalid edit never blocks a reload or another edit. It is quarantined, and retried on each later load.
 *   <li>Of two conflicting edits, the one that was already stored wins.
 *   <li>A new edit reverts the earlier overrides of its properties, so that the later change wins.
 * </ul>
 *
 * <p>{@link RuleManager} serializes all calls. Only {@link #getSluice} and {@link #getConfiguredRules} are thread-safe.
 */
final class RuleLayers {
    private static final String ENABLED_PROPERTY = "sluice.enabled";

    /**
     * A valid configuration.
     *
     * @param ignoredErrors the errors that did not reject it, because it has {@code sluice.enabled=false}
     */
    private record ConfigLayer(List<ConfigEntry> entries, Rules rules, List<ValidationError> ignoredErrors) {}

    /** Parsed rules, which are usable only if {@code errors} is empty. */
    private record Candidate(Rules rules, List<ValidationError> errors) {}

    private final CachingValidator validator;
    private final Sluice sluice;
    private volatile ConfigLayer config;
    private List<RuleEdit> edits = List.of();
    private Map<String, List<ValidationError>> quarantinedEdits = Map.of();

    /**
     * Builds the engine with the rules of {@code snapshot}.
     *
     * @throws InvalidRulesException if they are invalid
     */
    RuleLayers(ConfigSnapshot snapshot, CachingValidator validator, Sluice.Builder engineBuilder) {
        this.validator = validator;
        config = resolveConfig(snapshot, List.of());
        sluice = engineBuilder
                .rules(config.rules())
                .validator(validator::requireValid)
                .build();
    }

    Sluice getSluice() {
        return sluice;
    }

    Rules getConfiguredRules() {
        return config.rules();
    }

    /** Returns the errors of a configuration that was accepted only because it has {@code sluice.enabled=false}. */
    List<ValidationError> getIgnoredErrors() {
        return config.ignoredErrors();
    }

    Map<String, List<ValidationError>> getQuarantinedEdits() {
        return quarantinedEdits;
    }

    /** Returns whether {@code allEdits} are the stored edits, in any order. */
    boolean hasSameEdits(Collection<RuleEdit> allEdits) {
        return Set.copyOf(allEdits).equals(Set.copyOf(edits));
    }

    /**
     * Replaces the configuration layer.
     *
     * @throws InvalidRulesException if it is invalid; nothing has changed then
     */
    void replaceConfig(ConfigSnapshot snapshot) {
        load(new EditSelection(resolveConfig(snapshot, config.entries()), edits));
    }

    /**
     * Replaces the edit layer, and quarantines its invalid edits.
     *
     * @throws InvalidRulesException if the engine rejects the result; the edits are kept for the next load
     */
    void replaceEdits(Collection<RuleEdit> allEdits) {
        // If the validator throws here, the edits are not recorded, so that the next call with them is not skipped.
        EditSelection selection = new EditSelection(config, orderStoredFirst(allEdits));
        edits = List.copyOf(allEdits);
        load(selection);
    }

    /** Returns the errors that the new or changed edits among {@code allEdits} would cause. It changes nothing. */
    List<ValidationError> validateEdits(Collection<RuleEdit> allEdits) {
        List<RuleEdit> orderedEdits = orderStoredFirst(allEdits);
        List<RuleEdit> storedEdits =
                orderedEdits.stream().filter(Set.copyOf(edits)::contains).toList();
        if (storedEdits.size() == orderedEdits.size()) {
            return List.of();
        }
        // A stored edit that is invalid neither counts against the new ones nor makes them valid.
        boolean storedEditsActive = quarantinedEdits.isEmpty() && storedEdits.size() == edits.size();
        Set<String> invalidRuleIds =
                storedEditsActive ? Set.of() : new EditSelection(config, storedEdits).quarantined.keySet();
        List<RuleEdit> remainingEdits = orderedEdits.stream()
                .filter(edit -> !(invalidRuleIds.contains(edit.ruleId()) && storedEdits.contains(edit)))
                .toList();
        return applyEdits(config, remainingEdits).errors();
    }

    /** Reverts the overrides of the properties that {@code newEdits} affect, unless the rule's edit is quarantined. */
    List<SupersededOverride> supersedeOverrides(Collection<RuleEdit> newEdits) {
        List<SupersededOverride> results = new ArrayList<>();
        sluice.monitor().getOverrides().forEach((ruleId, overrides) -> {
            Set<String> properties = overrides.keySet().stream()
                    .filter(property -> newEdits.stream()
                            .anyMatch(edit -> edit.ruleId().equals(ruleId) && edit.affectsProperty(property)))
                    .collect(toSet());
            if (!properties.isEmpty() && !quarantinedEdits.containsKey(ruleId)) {
                results.add(revertOverrides(ruleId, properties));
            }
        });
        return results;
    }

    private SupersededOverride revertOverrides(String ruleId, Set<String> properties) {
        try {
            sluice.revert(ruleId, properties);
            return new SupersededOverride(ruleId, properties, null);
        } catch (InvalidRulesException e) {
            return new SupersededOverride(ruleId, properties, e);
        }
    }

    private void load(EditSelection selection) {
        sluice.load(selection.rules);
        config = selection.base;
        quarantinedEdits = Collections.unmodifiableMap(selection.quarantined);
    }

    private ConfigLayer resolveConfig(ConfigSnapshot snapshot, List<ConfigEntry> lastValidEntries) {
        Candidate candidate = parseAndValidate(snapshot.entries());
        List<ConfigEntry> configuredEntries =
                SentinelPaths.convertUnmatchedPaths(snapshot.entries(), candidate.errors());
        if (!configuredEntries.equals(snapshot.entries())) {
            candidate = parseAndValidate(configuredEntries);
        }
        List<ValidationError> errors = snapshot.resolved().mergeErrors(candidate.errors());
        if (errors.isEmpty()) {
            return new ConfigLayer(configuredEntries, candidate.rules(), errors);
        }
        if (candidate.rules().getGlobalConfig().enabled()) {
            throw new InvalidRulesException(errors);
        }
        // Take only sluice.enabled=false from the invalid configuration, and keep the last valid entries below it.
        PropertyMerger merger = new PropertyMerger();
        merger.addLayer(lastValidEntries);
        merger.addLayer(List.of(
                new ConfigEntry(ENABLED_PROPERTY, "false", candidate.rules().getOrigin(ENABLED_PROPERTY))));
        List<ConfigEntry> entries = merger.getSluiceEntries();
        return new ConfigLayer(entries, Rules.parse(entries, _ -> {}), errors);
    }

    /** Returns the rules of {@code base} with the edits, and their errors: without the overrides, or else with them. */
    private Candidate applyEdits(ConfigLayer base, List<RuleEdit> orderedEdits) {
        PropertyMerger merger = new PropertyMerger();
        merger.addLayer(base.entries());
        for (RuleEdit edit : orderedEdits) {
            String prefix = ConfigKey.RULE_PREFIX + edit.ruleId() + ".";
            if (edit.replacesRule()) {
                merger.removeByPrefix(prefix);
            }
            merger.addLayer(edit.properties().entrySet().stream()
                    .map(property -> new ConfigEntry(prefix + property.getKey(), property.getValue(), edit.origin()))
                    .toList());
        }
        Candidate candidate = parseAndValidate(merger.getSluiceEntries());
        return candidate.errors().isEmpty()
                ? new Candidate(candidate.rules(), validateWithOverrides(candidate.rules()))
                : candidate;
    }

    private List<ValidationError> validateWithOverrides(Rules rules) {
        Map<String, Map<String, String>> overrides = sluice.monitor().getOverrides();
        try {
            return overrides.isEmpty() ? List.of() : validator.validate(Rules.parse(rules, overrides));
        } catch (InvalidRulesException e) {
            return e.faults();
        }
    }

    private Candidate parseAndValidate(List<ConfigEntry> entries) {
        List<ValidationError> errors = new ArrayList<>();
        Rules rules = Rules.parse(entries, errors::add);
        errors.addAll(validator.validate(rules));
        return new Candidate(rules, List.copyOf(errors));
    }

    private List<RuleEdit> orderStoredFirst(Collection<RuleEdit> allEdits) {
        Predicate<RuleEdit> isStored = Set.copyOf(edits)::contains;
        return Stream.concat(
                        allEdits.stream().filter(isStored), allEdits.stream().filter(isStored.negate()))
                .toList();
    }

    /** Partitions edits into accepted and quarantined ones. Of two conflicting edits, the earlier is accepted. */
    private final class EditSelection {
        private final ConfigLayer base;
        private final Map<String, List<ValidationError>> quarantined = new TreeMap<>();
        private List<RuleEdit> accepted = List.of();

        /** The rules of {@code base} with the accepted edits, and without overrides. */
        private Rules rules;

        EditSelection(ConfigLayer base, List<RuleEdit> orderedEdits) {
            this.base = base;
            rules = base.rules();
            if (!orderedEdits.isEmpty()) {
                addBatch(orderedEdits);
            }
        }

        /** Bisects an invalid batch, since the property of an error need not belong to the edit that caused it. */
        private void addBatch(List<RuleEdit> batch) {
            List<RuleEdit> combined =
                    Stream.concat(accepted.stream(), batch.stream()).toList();
            Candidate candidate = applyEdits(base, combined);
            if (candidate.errors().isEmpty()) {
                accepted = combined;
                rules = candidate.rules();
            } else if (batch.size() == 1) {
                quarantined.put(batch.getFirst().ruleId(), candidate.errors());
            } else {
                addBatch(batch.subList(0, batch.size() / 2));
                addBatch(batch.subList(batch.size() / 2, batch.size()));
            }
        }
    }
}
