package io.sluice.jaxrs.route;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parsed value of one {@code @Path}.
 *
 * @param text the template without regular expressions, with a slash before each segment and no trailing slash; empty
 *     for {@code /}
 * @param prefixPattern matches the part of a decoded path that the template covers
 * @param literalCount the number of literal characters
 * @param regexCount the number of variables that have a regular expression
 */
record PathTemplate(String text, Pattern prefixPattern, int literalCount, int variableCount, int regexCount) {
    /** The order in which JAX-RS matches templates. */
    static final Comparator<PathTemplate> PRECEDENCE = Comparator.comparingInt(PathTemplate::literalCount)
            .thenComparingInt(PathTemplate::variableCount)
            .thenComparingInt(PathTemplate::regexCount)
            .reversed();

    private static final Pattern PERCENT_ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

    static PathTemplate parse(String annotationValue) {
        StringBuilder text = new StringBuilder();
        StringBuilder regex = new StringBuilder();
        int literalCount = 0;
        int variableCount = 0;
        int regexCount = 0;
        String path = "/" + annotationValue.strip();
        Matcher escapes = PERCENT_ESCAPES.matcher(path);
        for (int i = 0; i < path.length(); i++) {
            char c = path.charAt(i);
            if (c == '{') {
                int closingIndex = findClosingBrace(path, i);
                String[] nameAndRegex = path.substring(i + 1, closingIndex).split(":", 2);
                text.append('{').append(nameAndRegex[0].strip()).append('}');
                regex.append(nameAndRegex.length > 1 ? "(?:" + nameAndRegex[1].strip() + ")" : "[^/]+");
                variableCount++;
                regexCount += nameAndRegex.length - 1;
                i = closingIndex;
            } else if (c == '%' && escapes.region(i, path.length()).lookingAt()) {
                // JAX-RS treats escapes in a literal as already encoded, whereas prefixPattern matches a decoded path.
                text.append(escapes.group());
                regex.append(
                        Pattern.quote(URLDecoder.decode(escapes.group(), UTF_8).replace("/", "%2F")));
                literalCount += escapes.group().length();
                i = escapes.end() - 1;
            } else if (c != '/' || (i + 1 < path.length() && path.charAt(i + 1) != '/')) {
                text.append(c);
                regex.append(c == '/' ? "/+" : Pattern.quote(String.valueOf(c)));
                literalCount++;
            }
        }
        return new PathTemplate(
                text.toString(), Pattern.compile(regex + "(?=/|$)"), literalCount, variableCount, regexCount);
    }

    /** Returns the end index of this template's match in {@code path} at {@code startIndex}, or -1 if there is none. */
    int matchPrefix(String path, int startIndex) {
        Matcher matcher = prefixPattern.matcher(path).region(startIndex, path.length());
        return matcher.lookingAt() ? matcher.end() : -1;
    }

    private static int findClosingBrace(String path, int openingIndex) {
        int depth = 0;
        for (int i = openingIndex; i < path.length(); i++) {
            if (path.charAt(i) == '{') {
                depth++;
            } else if (path.charAt(i) == '}' && --depth == 0) {
                return i;
            }
        }
        return path.length();
    }
}
