package io.sluice.rule;

import static java.util.stream.Collectors.joining;

import java.util.Map;
import java.util.Set;
import java.util.SortedMap;

/**
 * The result of parsing. Applications use it through {@code io.sluice.Rules}.
 *
 * @param rules by id
 * @param ruleProperties by rule id, the rule's properties in canonical form, without their prefix
 * @param entries by full name, every property in canonical form; the global properties come first
 * @param secretNames the full names of the properties whose values must not be displayed
 */
public record RuleSet(
        SortedMap<String, Rule> rules,
        GlobalConfig globalConfig,
        Map<String, Map<String, String>> ruleProperties,
        Map<String, ConfigEntry> entries,
        Set<String> secretNames) {

    /** Returns the properties in canonical form, with secrets masked. */
    @Override
    public String toString() {
        return entries.values().stream()
                .map(entry -> entry.name() + "=" + (secretNames.contains(entry.name()) ? "***" : entry.value()))
                .collect(joining(", ", "[", "]"));
    }
}
