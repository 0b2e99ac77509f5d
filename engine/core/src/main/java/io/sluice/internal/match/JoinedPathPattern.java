package io.sluice.internal.match;

import io.sluice.rule.ResourcePattern;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Matches a name in the notation of Sentinel's JAX-RS adapter, which concatenates the HTTP method, a colon, the path of
 * the class and the path of the method. The name may therefore lack its leading slash and one other slash:
 * {@code GET:orders{id}} matches {@code GET /orders/{id}}. It also matches a guard that has exactly this name.
 *
 * @param method the HTTP method
 * @param path the text after the colon
 * @param normalizedPath {@code path} without variable names and redundant slashes
 */
public record JoinedPathPattern(String method, String path, String normalizedPath) implements ResourcePattern {
    private static final Pattern NAME = Pattern.compile(
            "(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE):((?:[^{}?|,*:='\\\\\\s\\h]|\\{[\\w.-]++})*+)");

    /** Returns the pattern for {@code name}, or null if it is not in this notation. */
    public static @Nullable JoinedPathPattern tryParse(String name) {
        Matcher matcher = NAME.matcher(name);
        return matcher.matches()
                ? new JoinedPathPattern(
                        matcher.group(1), matcher.group(2), ResourcePattern.computeIndexKey("/" + matcher.group(2)))
                : null;
    }

    @Override
    public boolean matches(String resource) {
        if (!resource.startsWith(method)) {
            return false;
        }
        if (!resource.startsWith(" /", method.length())) {
            return resource.equals(toString());
        }
        String endpointPath = ResourcePattern.computeIndexKey(resource);
        int index = 0;
        while (index < normalizedPath.length()
                && index < endpointPath.length()
                && normalizedPath.charAt(index) == endpointPath.charAt(index)) {
            index++;
        }
        return endpointPath.equals(normalizedPath)
                || endpointPath.equals(normalizedPath.substring(0, index) + "/" + normalizedPath.substring(index));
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
    public String toString() {
        return method + ":" + path;
    }
}
