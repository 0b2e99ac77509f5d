package io.sluice.sentinel;

import io.sluice.internal.parse.ConfigKey;
import io.sluice.internal.parse.ResourcePatternParser;
import io.sluice.internal.parse.RuleFiles;
import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Translates the gateway API groups of one file to {@code sluice.resource-groups}, which rules of any file can use. */
final class ApiGroupTranslator {
    // The values of the matchStrategy field. Sentinel calls 1 a prefix, but evaluates it as an Ant pattern.
    private static final int MATCH_EXACT = 0;
    private static final int MATCH_ANT = 1;
    private static final int MATCH_REGEX = 2;

    private static final int MAX_NAME_LENGTH = 128;
    /** In an Ant pattern, a variable without a regular expression is a wildcard within one segment. */
    private static final Pattern ANT_VARIABLE = Pattern.compile("\\{[\\w.-]++}");

    private ApiGroupTranslator() {}

    /** Returns the property for the API groups among {@code entries}; empty if there are none. */
    static List<ConfigEntry> translateAll(List<SentinelEntry> entries, Consumer<ValidationError> errors) {
        var elements = new StringJoiner(", ");
        Set<String> names = new HashSet<>();
        List<SentinelEntry> groups = entries.stream()
                .filter(entry -> EntryKind.inferFrom(entry) == EntryKind.API_GROUP)
                .toList();
        for (SentinelEntry group : groups) {
            try {
                String name = translateName(group);
                if (!names.add(name)) {
                    throw new TranslationException("apiName", "is the same as in an earlier group; merge the two");
                }
                translatePatterns(group).forEach(pattern -> elements.add(name + "=" + pattern));
            } catch (TranslationException e) {
                errors.accept(group.createError(e.getMessage()));
            }
            if (elements.length() > RuleFiles.MAX_BYTES) {
                break; // The parser rejects the value for its length.
            }
        }
        return elements.length() == 0
                ? List.of()
                : List.of(new ConfigEntry(
                        ConfigKey.RESOURCE_GROUPS.getName(),
                        elements.toString(),
                        groups.getFirst().origin()));
    }

    /** Translates the name as the {@code resource} of a rule that refers to the group is translated. */
    private static String translateName(SentinelEntry group) throws TranslationException {
        String name = group.getString("apiName");
        if (name.length() > MAX_NAME_LENGTH || name.contains("=")) {
            throw new TranslationException(
                    "apiName", "contains = or is longer than " + MAX_NAME_LENGTH + " characters; rename the group");
        }
        return ResourceNames.translateLiteral(name);
    }

    private static List<String> translatePatterns(SentinelEntry group) throws TranslationException {
        var patterns = new ArrayList<String>();
        for (SentinelEntry item : group.getObjects("predicateItems")) {
            String pattern = ResourceNames.getResourceName(item, "pattern");
            switch (item.getCode("matchStrategy", MATCH_EXACT, MATCH_REGEX)) {
                case MATCH_EXACT -> patterns.add(translateExactPath(pattern));
                case MATCH_ANT -> patterns.add(translateAntPattern(pattern));
                default -> {
                    for (String glob : RegexTranslator.toGlobs("pattern", pattern)) {
                        patterns.add(
                                ResourceNames.translateGlob("pattern", requirePath(glob.equals("*") ? "/*" : glob)));
                    }
                }
            }
        }
        if (patterns.isEmpty()) {
            throw new TranslationException("predicateItems", "has no pattern, so the group matches nothing; add one");
        }
        return patterns;
    }

    private static String translateExactPath(String path) throws TranslationException {
        if (path.contains("*")) {
            throw createPatternException(path, "has a *, which matchStrategy 0 takes literally; set it to 1");
        }
        return ResourceNames.translateLiteral(requirePath(path));
    }

    private static String translateAntPattern(String pattern) throws TranslationException {
        String glob = ANT_VARIABLE.matcher(requirePath(pattern)).replaceAll("*");
        if (glob.contains("?") || glob.contains("{")) {
            throw createPatternException(pattern, "has a ? or a regular expression; use only * and ** as wildcards");
        }
        if (!glob.contains("*")) {
            throw createPatternException(
                    pattern, "has no wildcard, so Sentinel never matches it; append /**, or set matchStrategy to 0");
        }
        return ResourcePatternParser.formatPattern(glob);
    }

    private static String requirePath(String pattern) throws TranslationException {
        if (!pattern.startsWith("/")) {
            throw createPatternException(pattern, "is not a path; start it with a slash");
        }
        return pattern;
    }

    private static TranslationException createPatternException(String pattern, String problem) {
        return new TranslationException("pattern", SentinelEntry.quoteForMessage(pattern) + " " + problem);
    }
}
