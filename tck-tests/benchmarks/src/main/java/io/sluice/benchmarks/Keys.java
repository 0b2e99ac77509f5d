package io.sluice.benchmarks;

import io.sluice.benchmarks.peers.Case;
import io.sluice.benchmarks.peers.Library;

/** Compares keyed rules with the best-suited peers on Caffeine. {@link Arguments} select cases and libraries. */
public final class Keys {
    private Keys() {}

    public static void main(String[] arguments) {
        Case[] cases = Case.findByTables(Case.Table.KEYS);
        Arguments.requireKnownNames(arguments, cases, Library.values());
        ComparisonTable.measureCases(
                Arguments.selectConstants(cases, arguments), Arguments.selectConstants(Library.values(), arguments));
    }
}
