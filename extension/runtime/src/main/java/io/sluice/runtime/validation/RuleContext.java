package io.sluice.runtime.validation;

import io.sluice.Rules;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.ResourcePattern;
import io.sluice.rule.Rule;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.validation.ResourceIndex.Match;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The rule that is being validated, the resources that it matches, and the sink for its errors. */
final class RuleContext {
    private final Rules rules;
    private final Rule rule;
    private final Consumer<ValidationError> errorSink;
    private final Map<ResourcePattern, Match> matches = new LinkedHashMap<>();

    RuleContext(Rules rules, Rule rule, ResourceIndex index, Consumer<ValidationError> errorSink) {
        this.rules = rules;
        this.rule = rule;
        this.errorSink = errorSink;
        rule.resources().forEach(pattern -> matches.put(pattern, index.findMatch(pattern, rules)));
    }

    Rules getRules() {
        return rules;
    }

    Rule getRule() {
        return rule;
    }

    /** Returns the match of each of the rule's resource patterns, including the empty ones. */
    Map<ResourcePattern, Match> getMatches() {
        return matches;
    }

    /** Visits each resource pattern that matches something, so that one that does not causes no follow-up errors. */
    void forEachNonEmptyMatch(BiConsumer<ResourcePattern, Match> visitor) {
        matches.forEach((pattern, match) -> {
            if (!match.isEmpty()) {
                visitor.accept(pattern, match);
            }
        });
    }

    /** Returns whether the rule sets {@code property} explicitly. */
    boolean hasProperty(String property) {
        return rules.keysOf(rule.id()).containsKey(property);
    }

    /** Reports an error for {@code property}, or for the rule's first property if that one is not set explicitly. */
    void reportError(String property, String message) {
        Set<String> explicitProperties = rules.keysOf(rule.id()).keySet();
        String reportedProperty = explicitProperties.contains(property)
                ? property
                : explicitProperties.stream().findFirst().orElse(property);
        String fullName = ConfigKey.RULE_PREFIX + rule.id() + "." + reportedProperty;
        errorSink.accept(new ValidationError(fullName, rules.getOrigin(fullName), message));
    }
}
