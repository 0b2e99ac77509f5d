package io.sluice.runtime.config;

import java.util.Map;

/**
 * An operator's change to one rule, which takes precedence over the configuration.
 *
 * @param ruleId the id of the rule
 * @param properties literal values by property name, without the {@code sluice.rule.<id>.} prefix; an empty value
 *     unsets the property
 * @param replacesRule whether the rule's configured properties are dropped; with empty {@code properties}, that
 *     removes the rule
 * @param origin the origin that messages show for these values
 */
public record RuleEdit(String ruleId, Map<String, String> properties, boolean replacesRule, String origin) {
    /** Copies {@code properties}. */
    public RuleEdit {
        properties = Map.copyOf(properties);
    }

    /** Returns whether this edit sets or drops {@code property}. */
    public boolean affectsProperty(String property) {
        return replacesRule || properties.containsKey(property);
    }
}
