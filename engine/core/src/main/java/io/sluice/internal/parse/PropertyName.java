package io.sluice.internal.parse;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parsed property name. {@code toString()} returns its canonical text.
 *
 * @param ruleId empty for a global property
 * @param index the index of a list element, as in {@code when[0]}; negative if the name has none
 */
public record PropertyName(String ruleId, ConfigKey configKey, int index) {
    static final int NO_INDEX = -1;

    private static final int MAX_LENGTH = 512;
    private static final Pattern RULE_ID = Pattern.compile("[\\w-]{1,128}");
    private static final Pattern INDEX_SUFFIX = Pattern.compile("\\[(\\d{1,6})]");
    private static final List<String> RULE_PROPERTY_NAMES = listNames(false);
    private static final List<String> GLOBAL_PROPERTY_NAMES = listNames(true);

    /** Returns whether {@code name} starts with {@code sluice.}, ignoring case, whitespace and a byte-order mark. */
    public static boolean hasSluicePrefix(String name) {
        return startsWithIgnoreCase(Strings.trim(name), ConfigKey.PREFIX);
    }

    /** Returns {@code name} without a profile prefix such as {@code %dev.}. */
    public static String removeProfile(String name) {
        return name.startsWith("%") ? name.substring(name.indexOf('.') + 1) : name;
    }

    /** Parses {@code name}. Returns null if it is not a valid property name. */
    public static @Nullable PropertyName tryParse(String name) {
        try {
            return parse(name, false);
        } catch (SyntaxException _) {
            return null;
        }
    }

    /**
     * Parses {@code rawName}.
     *
     * @param withSuggestion whether the exception for an unknown property suggests a correction, which costs a search
     */
    static PropertyName parse(String rawName, boolean withSuggestion) throws SyntaxException {
        String name = Strings.trim(rawName);
        if (name.length() > MAX_LENGTH) {
            throw new SyntaxException("is longer than " + MAX_LENGTH + " characters, the limit for a property name");
        }
        int index = NO_INDEX;
        int bracketIndex = name.lastIndexOf('[');
        if (bracketIndex >= 0) {
            Matcher indexSuffix = INDEX_SUFFIX.matcher(name.substring(bracketIndex));
            if (indexSuffix.matches()) {
                index = Integer.parseInt(indexSuffix.group(1));
                name = name.substring(0, bracketIndex);
            }
        }
        boolean isRuleProperty = startsWithIgnoreCase(name, ConfigKey.RULE_PREFIX);
        int idEnd = isRuleProperty ? name.indexOf('.', ConfigKey.RULE_PREFIX.length()) : -1;
        String ruleId = idEnd < 0 ? "" : name.substring(ConfigKey.RULE_PREFIX.length(), idEnd);
        String suffix = name.substring(idEnd + 1).toLowerCase(Locale.ROOT);
        ConfigKey configKey = ConfigKey.findByName(suffix);
        if (configKey == null || configKey.isGlobal() == isRuleProperty) {
            String suggestion = "";
            if (withSuggestion) {
                suggestion = idEnd < 0 ? suggestGlobalProperty(name) : suggestRuleProperty(ruleId, suffix);
            }
            throw new SyntaxException("is not a known property" + suggestion);
        }
        if (isRuleProperty && !RULE_ID.matcher(ruleId).matches()) {
            throw new SyntaxException(
                    ruleId,
                    "is not a rule id; expected 1 to 128 ASCII letters, digits, - and _, with the resource name in the"
                            + " resource property");
        }
        if (index >= 0 && !configKey.getKind().isList()) {
            throw new SyntaxException("is not a list; set " + configKey.getFullName(ruleId) + " without an index");
        }
        return new PropertyName(ruleId, configKey, index);
    }

    PropertyName withoutIndex() {
        return new PropertyName(ruleId, configKey, NO_INDEX);
    }

    private static String suggestGlobalProperty(String name) {
        // A misspelled "rule" segment, as in sluice.rules.orders.rate.
        String[] segments = name.split("\\.", 4);
        if (segments.length == 4 && RULE_PROPERTY_NAMES.contains(segments[3])) {
            return "; did you mean " + ConfigKey.RULE_PREFIX + segments[2] + "." + segments[3] + "?";
        }
        int prefixLength = ConfigKey.PREFIX.length();
        String closest = NameSuggester.findClosest(
                name.substring(Math.min(name.length(), prefixLength)),
                GLOBAL_PROPERTY_NAMES.stream()
                        .map(candidate -> candidate.substring(prefixLength))
                        .toList());
        return closest == null
                ? "; a rule property has the form " + ConfigKey.RULE_PREFIX + "<id>.<property>"
                : "; did you mean " + ConfigKey.PREFIX + closest + "?";
    }

    private static String suggestRuleProperty(String ruleId, String suffix) {
        // The dot is not part of the id in a misspelled breaker.* or response.* property, or in place of a hyphen.
        boolean idContainsDot = !suffix.startsWith("break")
                && !suffix.startsWith("resp")
                && !RULE_PROPERTY_NAMES.contains(suffix.replace('.', '-'))
                && RULE_PROPERTY_NAMES.stream().anyMatch(candidate -> suffix.endsWith("." + candidate));
        if (idContainsDot) {
            return "; a rule id cannot contain a dot, so put the resource name in the resource property";
        }
        String closest = NameSuggester.findClosest(suffix, RULE_PROPERTY_NAMES);
        return closest == null
                ? "; the rule properties are " + String.join(", ", RULE_PROPERTY_NAMES)
                : "; did you mean " + ConfigKey.RULE_PREFIX + ruleId + "." + closest + "?";
    }

    private static boolean startsWithIgnoreCase(String text, String prefix) {
        return text.regionMatches(true, 0, prefix, 0, prefix.length());
    }

    private static List<String> listNames(boolean global) {
        return Arrays.stream(ConfigKey.values())
                .filter(property -> property.isGlobal() == global)
                .map(ConfigKey::getName)
                .toList();
    }

    @Override
    public String toString() {
        return configKey.getFullName(ruleId) + (index < 0 ? "" : "[" + index + "]");
    }
}
