package io.sluice;

import io.sluice.internal.config.ResolvedConfig;
import io.sluice.internal.config.StandaloneConfig;
import io.sluice.internal.parse.RuleSetParser;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.Rule;
import io.sluice.rule.RuleSet;
import io.sluice.rule.ValidationError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A validated, immutable set of rules and global properties. Two instances are equal if their parsed values are equal,
 * however they were written: {@code 5/60s} equals {@code 5/min}.
 */
public final class Rules {
    private final RuleSet ruleSet;
    private final List<Rule> rules;

    private Rules(RuleSet ruleSet) {
        this.ruleSet = ruleSet;
        rules = List.copyOf(ruleSet.rules().values());
    }

    /**
     * Parses the properties whose names start with {@code sluice.}, and ignores the others.
     *
     * @throws InvalidRulesException with every validation error
     */
    public static Rules parse(Map<String, String> properties) {
        var errors = new ArrayList<ValidationError>();
        return requireValid(RuleSetParser.parse(properties, errors::add), errors);
    }

    /**
     * Parses {@code entries} without throwing, so that the caller can add its own validation errors to one report. An
     * entry replaces an earlier entry that has the same name and a different origin.
     *
     * @param errors receives each validation error; if it receives any, the result is partial and must not be loaded
     */
    public static Rules parse(List<ConfigEntry> entries, Consumer<ValidationError> errors) {
        return new Rules(RuleSetParser.parse(entries, errors));
    }

    /**
     * Parses {@code overrides} as a layer above {@code base}. Only the overridden rules are parsed again.
     *
     * @param overrides by rule id, the properties without their {@code sluice.rule.<id>.} prefix; an empty value unsets
     *     a property
     * @throws InvalidRulesException with every validation error
     */
    public static Rules parse(Rules base, Map<String, Map<String, String>> overrides) {
        var errors = new ArrayList<ValidationError>();
        return requireValid(RuleSetParser.applyOverrides(base.ruleSet, overrides, errors::add), errors);
    }

    /**
     * Reads a UTF-8 {@code .properties} file or, with {@code sluice-sentinel} present, a {@code .json} file, as a
     * deployment reads a file of {@code sluice.files}. The config profile and the values of expressions come from the
     * system properties, the environment and the file, in that order.
     *
     * @throws InvalidRulesException with every validation error, or if {@code file} cannot be read
     */
    public static Rules read(Path file) {
        var errors = new ArrayList<ValidationError>();
        ResolvedConfig config = StandaloneConfig.resolveFile(file);
        RuleSet ruleSet = RuleSetParser.parse(config.entries(), errors::add);
        return requireValid(ruleSet, config.mergeErrors(errors));
    }

    private static Rules requireValid(RuleSet ruleSet, List<ValidationError> errors) {
        if (!errors.isEmpty()) {
            throw new InvalidRulesException(errors);
        }
        return new Rules(ruleSet);
    }

    /**
     * Returns every property in canonical form. The result parses to equal rules, and so contains the secrets
     * {@code sluice.console.token} and {@code sluice.cluster.uri}.
     */
    public Map<String, String> toMap() {
        var properties = new LinkedHashMap<String, String>();
        ruleSet.entries().forEach((name, entry) -> properties.put(name, entry.value()));
        return Collections.unmodifiableMap(properties);
    }

    /** Returns every rule, sorted by id. */
    public List<Rule> getAll() {
        return rules;
    }

    /** Returns the rule with this {@code id}, or null. */
    public @Nullable Rule findRule(String id) {
        return ruleSet.rules().get(id);
    }

    /**
     * Returns one rule's properties in canonical form, without their {@code sluice.rule.<id>.} prefix. The map is empty
     * if no rule has this {@code id}.
     */
    public Map<String, String> keysOf(String id) {
        return ruleSet.ruleProperties().getOrDefault(id, Map.of());
    }

    /** Returns the {@link ConfigEntry#origin() origin} of the property with this full name; empty if it is unknown. */
    public String getOrigin(String propertyName) {
        ConfigEntry entry = ruleSet.entries().get(propertyName);
        return entry == null ? "" : entry.origin();
    }

    /** Returns the properties outside {@code sluice.rule.}. */
    public GlobalConfig getGlobalConfig() {
        return ruleSet.globalConfig();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Rules that
                && rules.equals(that.rules)
                && getGlobalConfig().equals(that.getGlobalConfig());
    }

    @Override
    public int hashCode() {
        return Objects.hash(rules, getGlobalConfig());
    }

    /** Returns the properties in canonical form, with secrets masked. */
    @Override
    public String toString() {
        return "Rules" + ruleSet;
    }
}
