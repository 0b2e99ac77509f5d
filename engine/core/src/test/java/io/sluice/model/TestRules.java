package io.sluice.model;

import io.sluice.Rules;
import java.util.HashMap;
import java.util.Map;

/** Parses rules from properties that may omit the prefix {@code sluice.rule.}, such as {@code orders.rate=5/s}. */
public final class TestRules {
    private TestRules() {}

    public static Rules parseRules(String... lines) {
        Map<String, String> properties = new HashMap<>();
        for (String line : lines) {
            String[] nameAndValue = line.split("=", 2);
            properties.put(
                    nameAndValue[0].startsWith("sluice.") ? nameAndValue[0] : "sluice.rule." + nameAndValue[0],
                    nameAndValue[1]);
        }
        return Rules.parse(properties);
    }
}
