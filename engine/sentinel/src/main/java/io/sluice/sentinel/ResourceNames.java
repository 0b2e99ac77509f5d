package io.sluice.sentinel;

import static java.util.stream.Collectors.joining;

import io.sluice.internal.parse.ConditionParser;
import io.sluice.internal.parse.ResourcePatternParser;
import io.sluice.rule.ResourcePattern;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Converts resource names between Sentinel's syntax ({@code GET:/orders}) and Sluice's ({@code GET /orders}). */
final class ResourceNames {
    /** The patterns that together match every resource. In Sluice, {@code *} matches only guards. */
    static final List<String> ALL_RESOURCES = List.of("*", "/**");

    private static final String HTTP_METHODS = "(GET|HEAD|POST|PUT|PATCH|DELETE|OPTIONS|TRACE)";
    private static final Pattern SENTINEL_ENDPOINT = Pattern.compile("^" + HTTP_METHODS + ":/");
    /** The JAX-RS adapter adds no slash to a {@code @Path}. The name of a client call has a URL in that position. */
    private static final Pattern MISSING_LEADING_SLASH = Pattern.compile("^" + HTTP_METHODS + ":(?!/|https?\\b)");
    /** A position next to a template variable at which the adapter may have joined two paths without a slash. */
    private static final Pattern VARIABLE_BOUNDARY = Pattern.compile("(?<=[^/:])(?=\\{)|(?<=})(?=[\\p{L}\\p{N}])");

    private static final Pattern SLUICE_ENDPOINT = Pattern.compile("^" + HTTP_METHODS + " /");
    /** A template variable: its name (group 1) and an optional regular expression. */
    private static final Pattern VARIABLE = Pattern.compile("\\{\\s*+([\\w.-]++)\\s*+(?::(?:[^{}]|\\{[^{}]*+})*+)?}");
    /** An endpoint that contains no wildcard or other character that is special in a resource pattern. */
    private static final Pattern PLAIN_ENDPOINT =
            Pattern.compile("(" + HTTP_METHODS + " )?/(?:[^{}?|,*\\\\\\s\\h]| (?![#/])|\\{[\\w.-]++})*+");

    private static final Pattern REGEX_METACHARACTER = Pattern.compile("[\\\\.\\[\\]{}()+?^$|]");
    private static final int MAX_NAME_LENGTH = 1024;
    private static final int MAX_VARIABLE_BOUNDARIES = 8;

    private ResourceNames() {}

    /** Returns the value of the {@code resource} property for {@code entry}. */
    static String translateResource(SentinelEntry entry) throws TranslationException {
        String name = getResourceName(entry, "resource");
        if (!entry.getBoolean("regex", false)) {
            return translateLiteral(name);
        }
        var patterns = new LinkedHashSet<String>();
        for (String glob : RegexTranslator.toGlobs("resource", name)) {
            patterns.addAll(glob.equals("*") ? ALL_RESOURCES : List.of(translateGlob("resource", glob)));
        }
        return String.join(", ", patterns);
    }

    /** Returns the values of a condition on the attribute {@code resource} that match the resources of {@code entry}. */
    static List<String> toConditionValues(SentinelEntry entry) throws TranslationException {
        String resource = getResourceName(entry, "resource");
        boolean regex = entry.getBoolean("regex", false);
        var values = new ArrayList<String>();
        for (String sentinelName : regex ? RegexTranslator.toGlobs("resource", resource) : List.of(resource)) {
            for (String name : listCandidateNames(sentinelName)) {
                values.add(regex ? ConditionParser.formatGlob("resource", name) : ConditionParser.formatLiteral(name));
                if (name.startsWith("/") && (regex || !name.contains("*"))) {
                    values.add(ConditionParser.formatGlob("resource", "* " + name));
                }
            }
        }
        return values;
    }

    /** Returns the value of the {@code yield-to} property for {@code entry}. */
    static String translateRelatedResource(SentinelEntry entry) throws TranslationException {
        return translateLiteral(getResourceName(entry, "refResource"));
    }

    /** Returns the condition that the entry's {@code refResource} encloses the call. */
    static String translateViaCondition(SentinelEntry entry) throws TranslationException {
        String name = toSluiceName(getResourceName(entry, "refResource"));
        if (name.startsWith("sentinel_") && name.endsWith("_context")) {
            throw new TranslationException(
                    "refResource",
                    SentinelEntry.quoteForMessage(name)
                            + " is a built-in context of Sentinel; name the enclosing resource, or"
                            + " set strategy to 0");
        }
        // A path without a method also matches that path with any method.
        boolean isPath = name.startsWith("/") && !name.contains("*");
        return "via is " + ConditionParser.formatLiteral(name)
                + (isPath ? "|" + ConditionParser.formatGlob("via", "* " + name) : "");
    }

    static String toSentinelName(String sluiceName) {
        return SLUICE_ENDPOINT.matcher(sluiceName).replaceFirst("$1:/");
    }

    static String toSentinelName(ResourcePattern pattern) {
        String exactName = pattern.getExactName();
        return toSentinelName(exactName == null ? pattern.toString() : exactName);
    }

    /** Returns whether Sentinel can express {@code patterns} only as a regular expression. */
    static boolean requiresRegex(List<ResourcePattern> patterns) {
        return patterns.size() > 1
                || (patterns.getFirst().getExactName() == null
                        && !ResourcePatternParser.isJoinedPath(
                                patterns.getFirst().toString())
                        && !PLAIN_ENDPOINT
                                .matcher(patterns.getFirst().toString())
                                .matches());
    }

    static String toRegex(List<ResourcePattern> patterns) {
        return patterns.stream()
                .map(pattern ->
                        REGEX_METACHARACTER.matcher(toSentinelName(pattern)).replaceAll("\\\\$0"))
                .map(escaped -> escaped.replace("*/**", "*").replace("**", "*").replace("*", ".*"))
                .collect(joining("|"));
    }

    static String getResourceName(SentinelEntry entry, String field) throws TranslationException {
        String name = entry.getString(field);
        if (name.length() > MAX_NAME_LENGTH) {
            throw new TranslationException(field, "is longer than " + MAX_NAME_LENGTH + " characters");
        }
        return name;
    }

    private static String toSluiceName(String sentinelName) {
        Matcher endpoint = SENTINEL_ENDPOINT.matcher(sentinelName);
        return endpoint.find() ? VARIABLE.matcher(endpoint.replaceFirst("$1 /")).replaceAll("{$1}") : sentinelName;
    }

    /** Returns the names that the resource may have in Sluice. They differ in the slashes that the adapter omits. */
    private static List<String> listCandidateNames(String sentinelName) {
        String joinedPath = findJoinedPath(sentinelName);
        if (joinedPath == null) {
            return List.of(toSluiceName(sentinelName.contains("*") ? addLeadingSlash(sentinelName) : sentinelName));
        }
        String name = toSluiceName(addLeadingSlash(joinedPath));
        var names = new ArrayList<>(List.of(joinedPath, name));
        VARIABLE_BOUNDARY
                .matcher(name)
                .results()
                .limit(MAX_VARIABLE_BOUNDARIES)
                .forEach(boundary -> names.add(
                        new StringBuilder(name).insert(boundary.start(), '/').toString()));
        return List.copyOf(names);
    }

    private static String addLeadingSlash(String sentinelName) {
        return MISSING_LEADING_SLASH.matcher(sentinelName).replaceFirst("$1:/");
    }

    /** Returns {@code sentinelName} without regular expressions if it may lack a slash, otherwise null. */
    private static @Nullable String findJoinedPath(String sentinelName) {
        String name = VARIABLE.matcher(sentinelName).replaceAll("{$1}");
        boolean mayLackSlash = !SENTINEL_ENDPOINT.matcher(name).find()
                || VARIABLE_BOUNDARY.matcher(name).find();
        return mayLackSlash && ResourcePatternParser.isJoinedPath(name) ? name : null;
    }

    /** Returns the pattern for a name that has no wildcard. */
    static String translateLiteral(String sentinelName) {
        if (findJoinedPath(sentinelName) instanceof String joinedPath) {
            return joinedPath;
        }
        String name = toSluiceName(sentinelName);
        return PLAIN_ENDPOINT.matcher(name).matches() ? name : ResourcePatternParser.formatLiteral(name);
    }

    /**
     * Returns the pattern for a glob from a regular expression. In a path, {@code *} does not match a slash as
     * {@code .*} does, so only a trailing wildcard is translatable.
     *
     * @param field the JSON field that contains the expression, for the error message
     */
    static String translateGlob(String field, String glob) throws TranslationException {
        if (!glob.contains("*")) {
            return translateLiteral(glob);
        }
        String name = toSluiceName(addLeadingSlash(glob));
        if (!ResourcePattern.isEndpoint(name)) {
            return ResourcePatternParser.formatPattern(name);
        }
        if (name.indexOf('*') < name.length() - 1) {
            throw new TranslationException(
                    field, "has .* inside a path; define the rule in Sluice's properties, as in resource=/a/**/b");
        }
        return ResourcePatternParser.formatPattern(name.endsWith("/*") ? name + "*" : name + "/**");
    }
}
