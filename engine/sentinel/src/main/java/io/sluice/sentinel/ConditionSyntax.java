package io.sluice.sentinel;

import static java.util.stream.Collectors.joining;

import io.sluice.internal.parse.ConditionParser;
import java.util.Collection;

/** Formats Sluice conditions. */
final class ConditionSyntax {
    private ConditionSyntax() {}

    /** Returns the condition that {@code attribute} equals one of {@code literals}. */
    static String formatAnyOf(String attribute, Collection<String> literals) {
        return literals.stream().map(ConditionParser::formatLiteral).collect(joining("|", attribute + " is ", ""));
    }

    /** Returns the condition that {@code attribute} has any value. */
    static String formatPresent(String attribute) {
        return attribute + " is *";
    }
}
