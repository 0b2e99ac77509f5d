package io.sluice.rule;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One element of {@code resource}: a name, a wildcard pattern or an endpoint pattern. Implementations are immutable and
 * compare by value, and {@code toString()} returns the canonical text.
 */
public interface ResourcePattern {
    /** Returns whether this pattern matches the resource name. */
    boolean matches(String resource);

    /** Returns the only name that this pattern matches, or null if it can match several. */
    @Nullable
    String getExactName();

    /**
     * Returns the {@linkplain #computeIndexKey index key} that every matching name has, or null if they can have
     * different keys.
     */
    @Nullable
    String getIndexKey();

    /**
     * Returns the key under which an index of patterns holds the candidates for {@code resource}. Endpoints that differ
     * only in HTTP method, variable names or redundant slashes have the same key.
     */
    static String computeIndexKey(String resource) {
        return isEndpoint(resource) ? "/" + String.join("/", splitPath(resource)) : resource;
    }

    /** Returns whether {@code resource} is a path, optionally preceded by an upper-case HTTP method and a space. */
    static boolean isEndpoint(String resource) {
        int methodLength = 0;
        while (methodLength < resource.length() && isMethodCharacter(resource.charAt(methodLength))) {
            methodLength++;
        }
        return resource.startsWith(methodLength == 0 ? "/" : " /", methodLength);
    }

    /**
     * Returns the non-empty path segments of {@code endpoint}, with each template variable reduced to its braces.
     *
     * @param endpoint a name for which {@link #isEndpoint} is true
     */
    static List<String> splitPath(String endpoint) {
        var segments = new ArrayList<String>();
        var segment = new StringBuilder();
        boolean inVariable = false;
        for (int i = endpoint.indexOf('/'); i <= endpoint.length(); i++) {
            char c = i < endpoint.length() ? endpoint.charAt(i) : '/';
            if (c != '/') {
                if (!inVariable || c == '}') {
                    segment.append(c);
                    inVariable = c == '{';
                }
            } else if (!segment.isEmpty()) {
                segments.add(segment.toString());
                segment.setLength(0);
                inVariable = false;
            }
        }
        return segments;
    }

    private static boolean isMethodCharacter(char c) {
        return (c >= 'A' && c <= 'Z') || c == '-';
    }
}
