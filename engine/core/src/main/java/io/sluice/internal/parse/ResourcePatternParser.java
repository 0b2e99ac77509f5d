package io.sluice.internal.parse;

import io.sluice.internal.match.EndpointPattern;
import io.sluice.internal.match.ExactPattern;
import io.sluice.internal.match.GlobPattern;
import io.sluice.internal.match.JoinedPathPattern;
import io.sluice.internal.parse.ListTokenizer.QuotedText;
import io.sluice.rule.ResourcePattern;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses a {@link ResourcePattern}. */
public final class ResourcePatternParser {
    private static final int MAX_LENGTH = 1024;
    /** Optional HTTP methods (group 1) and a path (group 2). */
    private static final Pattern ENDPOINT =
            Pattern.compile("(?:(\\*|[A-Za-z-]++(?:\\h*+\\|\\h*+[A-Za-z-]++)*+)\\h++)?(/.*)", Pattern.DOTALL);
    /** A template variable: its name (group 1) and an optional regular expression. */
    private static final Pattern VARIABLE = Pattern.compile("\\{\\h*+([^{}:/\\h]++)\\h*+(?::[^{}]*+)?}");

    private static final String UNSUPPORTED_QUOTES = "\"\u2018\u201C";

    private ResourcePatternParser() {}

    /** Returns the pattern that matches exactly {@code name}, whatever characters it contains. */
    public static ResourcePattern createLiteral(String name) {
        return new ExactPattern(name, formatLiteral(name));
    }

    /** Returns the text of the pattern that matches exactly {@code name}, quoted only if necessary. */
    public static String formatLiteral(String name) {
        return requiresQuotes(name) ? ListTokenizer.quote(name) : name;
    }

    /** Returns whether {@code text} is a pattern in the notation of {@link JoinedPathPattern}. */
    public static boolean isJoinedPath(String text) {
        return JoinedPathPattern.tryParse(text) != null;
    }

    /** Returns the canonical text of {@code pattern} as an element of a list. */
    static String format(ResourcePattern pattern) {
        String text = pattern.toString();
        return pattern.getExactName() == null ? formatPattern(text) : text;
    }

    /** Returns a wildcard pattern or a path template as an element of a list, quoted only if necessary. */
    public static String formatPattern(String text) {
        String glob = !text.contains("*") && Punctuation.hasComment(text) ? addRedundantWildcard(text) : text;
        return glob.contains("*") && ListTokenizer.requiresQuotes(glob, ",")
                ? ListTokenizer.quoteGlob(glob)
                : text.replace(",", "\\,");
    }

    /**
     * Quoted text is a pattern only if it has a wildcard, so this adds one that does not change what {@code template}
     * matches: as the HTTP method, or as the ignored regular expression of a variable. Returns a template that has
     * methods and no variable unchanged.
     */
    private static String addRedundantWildcard(String template) {
        return template.startsWith("/") ? "* " + template : template.replaceFirst("}", ":*}");
    }

    /** Parses the pattern that ends at the next character in {@code delimiters}. */
    static ResourcePattern parse(ListTokenizer tokenizer, String delimiters) throws SyntaxException {
        QuotedText quoted = tokenizer.isNext('\'') ? tokenizer.readQuotedGlob(delimiters) : null;
        String text = quoted == null ? tokenizer.readUntil(delimiters) : quoted.text();
        if (text.isBlank() || text.length() > MAX_LENGTH) {
            throw new SyntaxException(text, "is not a resource name of 1 to " + MAX_LENGTH + " characters");
        }
        if (quoted != null && !quoted.glob()) {
            return createLiteral(text);
        }
        ResourcePattern pattern = parseUnquoted(text);
        return pattern.getExactName() instanceof String name ? createLiteral(name) : pattern;
    }

    private static boolean requiresQuotes(String name) {
        try {
            return name.length() > MAX_LENGTH
                    || ListTokenizer.requiresQuotes(name, ",")
                    || !name.equals(parseUnquoted(name).getExactName());
        } catch (SyntaxException _) {
            return true;
        }
    }

    /** The text of an exact result is not quoted, because {@link #requiresQuotes} itself calls this method. */
    private static ResourcePattern parseUnquoted(String text) throws SyntaxException {
        Matcher endpoint = ENDPOINT.matcher(text);
        if (endpoint.matches()) {
            return parseEndpoint(parseMethods(endpoint.group(1)), endpoint.group(2));
        }
        if (JoinedPathPattern.tryParse(text) instanceof JoinedPathPattern pattern) {
            return pattern;
        }
        if (text.contains("|") || UNSUPPORTED_QUOTES.indexOf(text.charAt(0)) >= 0) {
            throw new SyntaxException(
                    text,
                    "is not a resource name or pattern; use commas between names, GET|POST /path for several methods,"
                            + " and single quotes around a literal name");
        }
        return text.contains("*") ? new GlobPattern(text) : new ExactPattern(text, text);
    }

    /** Returns the distinct HTTP methods in upper case; empty for any method. */
    private static List<String> parseMethods(@Nullable String text) {
        if (text == null || text.equals("*")) {
            return List.of();
        }
        return Arrays.stream(text.split("\\|", -1))
                .map(method -> Strings.trim(method).toUpperCase(Locale.ROOT))
                .distinct()
                .toList();
    }

    private static ResourcePattern parseEndpoint(List<String> methods, String template) throws SyntaxException {
        String path = VARIABLE.matcher(template).replaceAll("{$1}");
        String pathWithoutVariables = VARIABLE.matcher(path).replaceAll("x");
        if (Strings.containsAny(pathWithoutVariables, "{}?|")
                || Arrays.stream(pathWithoutVariables.split("/", -1))
                        .anyMatch(segment -> segment.contains("**") && segment.length() > 2)) {
            throw new SyntaxException(
                    template,
                    "is not a path template; use a value such as /orders/{id} or /orders/**, with no query or regular"
                            + " expression, and commas between paths");
        }
        return createEndpoint(methods, path);
    }

    /** Returns the pattern for a valid path template whose variables have no regular expression. */
    static ResourcePattern createEndpoint(List<String> methods, String path) {
        boolean matchesOneName = methods.size() == 1
                && !Strings.containsAny(path, "*{")
                && !path.contains("//")
                && (path.length() == 1 || !path.endsWith("/"));
        if (matchesOneName) {
            String name = methods.getFirst() + " " + path;
            return new ExactPattern(name, name);
        }
        // A trailing slash is not significant, and keeps a final backslash from escaping the list's next comma.
        return new EndpointPattern(methods, path.endsWith("\\") ? path + "/" : path);
    }
}
