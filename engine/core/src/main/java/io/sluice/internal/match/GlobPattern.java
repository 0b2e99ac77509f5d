package io.sluice.internal.match;

import io.sluice.rule.ResourcePattern;
import org.jspecify.annotations.Nullable;

/** Matches guard names against a glob. It never matches an endpoint. */
public final class GlobPattern implements ResourcePattern {
    private final Glob glob;

    /** Compiles {@code pattern}, in which {@code *} matches any sequence of characters. */
    public GlobPattern(String pattern) {
        glob = Glob.compile(pattern);
    }

    @Override
    public boolean matches(String resource) {
        return glob.matches(resource) && !ResourcePattern.isEndpoint(resource);
    }

    @Override
    public @Nullable String getExactName() {
        return null;
    }

    @Override
    public @Nullable String getIndexKey() {
        return null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof GlobPattern that && glob.equals(that.glob);
    }

    @Override
    public int hashCode() {
        return glob.hashCode();
    }

    @Override
    public String toString() {
        return glob.toString();
    }
}
