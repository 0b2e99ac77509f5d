package io.sluice.internal.match;

import io.sluice.rule.ResourcePattern;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Matches endpoints segment by segment. As in JAX-RS, variable names and redundant slashes are not significant. The
 * segment {@code **} matches any number of segments, including none.
 */
public final class EndpointPattern implements ResourcePattern {
    private static final Glob DOUBLE_WILDCARD = Glob.compile("**");

    private final List<String> methods;
    private final String path;
    private final List<Glob> segmentGlobs;

    /**
     * Compiles a path template.
     *
     * @param methods HTTP methods in upper case; empty for any method
     * @param path starts with a slash
     */
    public EndpointPattern(List<String> methods, String path) {
        this.methods = List.copyOf(methods);
        this.path = path;
        segmentGlobs =
                ResourcePattern.splitPath(path).stream().map(Glob::compile).toList();
    }

    @Override
    public boolean matches(String resource) {
        return ResourcePattern.isEndpoint(resource)
                && matchesMethod(resource)
                && mayContainFirstSegment(resource)
                && matchesSegments(ResourcePattern.splitPath(resource));
    }

    private boolean matchesMethod(String endpoint) {
        int pathIndex = endpoint.indexOf('/');
        return methods.isEmpty() || (pathIndex > 0 && methods.contains(endpoint.substring(0, pathIndex - 1)));
    }

    /** A prefilter that rejects most mismatches without splitting, since a reload tests each rule on each resource. */
    private boolean mayContainFirstSegment(String endpoint) {
        String prefix =
                segmentGlobs.isEmpty() ? "" : segmentGlobs.getFirst().literals().getFirst();
        return endpoint.contains(prefix) || prefix.contains("{");
    }

    private boolean matchesSegments(List<String> segments) {
        int globIndex = 0;
        int segmentIndex = 0;
        // On a mismatch, the most recent ** consumes one more segment. Backtracking to an earlier ** finds no new
        // match.
        int backtrackGlobIndex = -1;
        int backtrackSegmentIndex = 0;
        while (segmentIndex < segments.size()) {
            if (isDoubleWildcard(globIndex)) {
                backtrackGlobIndex = ++globIndex;
                backtrackSegmentIndex = segmentIndex;
            } else if (globIndex < segmentGlobs.size()
                    && segmentGlobs.get(globIndex).matches(segments.get(segmentIndex))) {
                globIndex++;
                segmentIndex++;
            } else if (backtrackGlobIndex >= 0) {
                globIndex = backtrackGlobIndex;
                segmentIndex = ++backtrackSegmentIndex;
            } else {
                return false;
            }
        }
        while (isDoubleWildcard(globIndex)) {
            globIndex++;
        }
        return globIndex == segmentGlobs.size();
    }

    private boolean isDoubleWildcard(int globIndex) {
        return globIndex < segmentGlobs.size() && segmentGlobs.get(globIndex).equals(DOUBLE_WILDCARD);
    }

    @Override
    public @Nullable String getExactName() {
        return null;
    }

    @Override
    public @Nullable String getIndexKey() {
        return path.contains("*") ? null : ResourcePattern.computeIndexKey(path);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof EndpointPattern that && methods.equals(that.methods) && path.equals(that.path);
    }

    @Override
    public int hashCode() {
        return Objects.hash(methods, path);
    }

    @Override
    public String toString() {
        return methods.isEmpty() ? path : String.join("|", methods) + " " + path;
    }
}
