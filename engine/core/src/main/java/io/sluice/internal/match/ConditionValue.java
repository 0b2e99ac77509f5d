package io.sluice.internal.match;

import org.jspecify.annotations.Nullable;

/**
 * One alternative of a condition: a literal, a glob or a CIDR block.
 *
 * @param text without quotes
 * @param wildcard whether {@code text} is a glob
 * @param block non-null if {@code text} is a CIDR block
 */
public record ConditionValue(
        String text, boolean wildcard, @Nullable CidrBlock block) {
    /** Returns a value that matches exactly {@code text}. */
    public static ConditionValue ofLiteral(String text) {
        return new ConditionValue(text, false, null);
    }

    /** Returns a value in which {@code *} matches any sequence of characters. */
    public static ConditionValue ofGlob(String pattern) {
        return new ConditionValue(pattern, true, null);
    }

    /** Returns a value that matches the addresses in {@code block}. */
    public static ConditionValue ofBlock(CidrBlock block) {
        return new ConditionValue(block.text(), false, block);
    }
}
