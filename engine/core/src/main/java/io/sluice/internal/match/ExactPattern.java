package io.sluice.internal.match;

import io.sluice.rule.ResourcePattern;

/**
 * Matches exactly one resource name.
 *
 * @param canonicalText {@code name}, in single quotes if it would otherwise parse as something else
 */
public record ExactPattern(String name, String canonicalText) implements ResourcePattern {
    @Override
    public boolean matches(String resource) {
        return name.equals(resource);
    }

    @Override
    public String getExactName() {
        return name;
    }

    @Override
    public String getIndexKey() {
        return ResourcePattern.computeIndexKey(name);
    }

    @Override
    public String toString() {
        return canonicalText;
    }
}
