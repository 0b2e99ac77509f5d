package io.sluice.runtime;

import io.sluice.Rules;
import io.sluice.rule.Rule;
import io.sluice.runtime.attribute.AttributeReader;
import io.sluice.runtime.attribute.AttributeReference;
import java.util.List;

/**
 * What the runtime does for one resource under one rule set, in addition to admission.
 *
 * @param enabled the value of {@code sluice.enabled}
 * @param hasRules whether any rule that is not disabled matches the resource
 * @param tracksVia whether any rule of the application reads {@code via}
 * @param requiresAuthentication whether admission must run after authentication
 * @param reportsQuotas whether an enforced rule has {@code response.quota-headers}
 * @param countsFailures whether a rule refunds successful calls
 * @param hasIsolation whether an enforced rule has a {@code timeout} or a {@code pool}
 */
public record ResourcePolicy(
        boolean enabled,
        boolean hasRules,
        boolean tracksVia,
        boolean requiresAuthentication,
        boolean reportsQuotas,
        boolean countsFailures,
        boolean hasIsolation) {
    static ResourcePolicy of(List<Rule> matchingRules, Rules rules, AttributeReader attributeReader) {
        List<Rule> enforcedRules = matchingRules.stream()
                .filter(rule -> rule.mode() == Rule.Mode.ENFORCE)
                .toList();
        return new ResourcePolicy(
                rules.getGlobalConfig().enabled(),
                !matchingRules.isEmpty(),
                attributeReader.getRequiredAttributes().readsVia(),
                matchingRules.stream()
                        .flatMap(rule -> AttributeReference.findAll(rule, rules.getGlobalConfig()).stream())
                        .anyMatch(attributeReader::requiresAuthentication),
                enforcedRules.stream().anyMatch(rule -> rule.response().quotaHeaders()),
                matchingRules.stream()
                        .anyMatch(rule ->
                                rule.rateConfig() != null && rule.rateConfig().failuresOnly()),
                enforcedRules.stream().anyMatch(rule -> rule.isolation() != null));
    }
}
