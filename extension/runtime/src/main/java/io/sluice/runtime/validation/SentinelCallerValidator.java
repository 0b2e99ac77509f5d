package io.sluice.runtime.validation;

import io.sluice.Rules;
import io.sluice.internal.parse.ConfigKey;
import io.sluice.rule.Attribute;
import io.sluice.rule.ValidationError;
import io.sluice.runtime.attribute.AttributeReference;
import io.sluice.runtime.config.SentinelPaths;
import java.util.List;

/**
 * Requires {@code sluice.caller} if a Sentinel rule file refers to callers. In Sentinel, a caller is whatever the
 * application's origin parser returns, so Sluice's default, {@code principal}, may be wrong.
 */
final class SentinelCallerValidator {
    private SentinelCallerValidator() {}

    static List<ValidationError> validate(Rules rules) {
        if (rules.getGlobalConfig().callerAttribute() != null) {
            return List.of();
        }
        // Sentinel has no principal attribute, so in its files that attribute can only be the default for caller.
        return rules.getAll().stream()
                .flatMap(rule -> AttributeReference.findAll(rule, rules.getGlobalConfig()).stream()
                        .filter(reference -> reference.hasKind(Attribute.Kind.PRINCIPAL))
                        .map(reference -> ConfigKey.RULE_PREFIX + rule.id() + "." + reference.property())
                        .filter(property -> SentinelPaths.isSentinelOrigin(rules.getOrigin(property)))
                        .limit(1))
                .map(property -> new ValidationError(
                        property,
                        rules.getOrigin(property),
                        "refers to callers; set the attribute that identifies them, such as"
                                + " sluice.caller=header:X-Caller"))
                .toList();
    }
}
