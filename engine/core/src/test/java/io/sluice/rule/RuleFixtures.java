package io.sluice.rule;

import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Parses {@code name=value} lines. A name that does not start with {@code sluice} is a property of the rule {@code r}. */
final class RuleFixtures {
    private RuleFixtures() {}

    static Rules parseRules(String... lines) {
        Map<String, String> properties = new LinkedHashMap<>();
        for (String line : lines) {
            String[] nameAndValue = line.split("=", 2);
            properties.put(
                    nameAndValue[0].startsWith("sluice") ? nameAndValue[0] : "sluice.rule.r." + nameAndValue[0],
                    nameAndValue[1]);
        }
        return Rules.parse(properties);
    }

    static Rule parseRule(String... lines) {
        return parseRules(lines).findRule("r");
    }

    static List<ValidationError> collectErrors(String... lines) {
        var exception = catchThrowableOfType(InvalidRulesException.class, () -> parseRules(lines));
        return exception == null ? List.of() : exception.faults();
    }
}
