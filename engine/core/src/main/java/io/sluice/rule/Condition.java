package io.sluice.rule;

import java.util.List;

/**
 * A predicate on one attribute: {@code <attribute> is <value>|<value>}. Implementations are immutable and compare by
 * value, and {@code toString()} returns the canonical text.
 */
public interface Condition {
    /** Returns the attribute that is tested. */
    Attribute getAttribute();

    /**
     * Returns whether {@code value} matches one of the condition's values. They are indexed, so the cost grows only
     * slightly with their number.
     */
    boolean matches(String value);

    /** Returns the values without a wildcard, in their original case. */
    List<String> getLiterals();

    /** Returns the values with a wildcard, in their original case. */
    List<String> getPatterns();

    /** Returns the elements of {@link #getPatterns()} that match none of {@code candidates}. */
    List<String> findUnmatchedPatterns(List<String> candidates);
}
