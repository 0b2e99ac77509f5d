package io.sluice.internal.parse;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Distinguishes a property that is meant for Sluice, but lacks the exact prefix, from an unrelated property. */
final class MisplacedNames {
    private static final int MAX_NAME_LENGTH = 512;
    /** A name that starts with sluice, after any other prefix and without a closing quote. */
    private static final Pattern EMBEDDED_NAME =
            Pattern.compile("(?<![a-z]{2})sluice[._/-][\\w./\\[\\]-]++", Pattern.CASE_INSENSITIVE);
    /** Punctuation, a JVM option or Sluice's package. Any other prefix may be the namespace of an application. */
    private static final Pattern NOTATION_PREFIX = Pattern.compile("\\W*+(?:D|io[._/-])?", Pattern.CASE_INSENSITIVE);
    /** The words of a shell script, a Dockerfile or a YAML list that can precede an assignment. */
    private static final Pattern COMMAND = Pattern.compile("export|set|env|-|-e", Pattern.CASE_INSENSITIVE);

    private static final EnvironmentNames ENVIRONMENT_NAMES = new EnvironmentNames(List.of());

    private MisplacedNames() {}

    /** Returns the validation message for a property without the prefix {@code sluice.}, or null if it is unrelated. */
    static @Nullable String describeMistake(String name, String value) {
        if (name.equalsIgnoreCase("sluice")) {
            return "is not a property, and a properties file has no nesting as YAML has; write each name in full, as in"
                    + " sluice.rule.orders.rate=100/s";
        }
        String candidate = COMMAND.matcher(name).matches() ? value.split("[=:\\s]", 2)[0] : name;
        // These two are not comment markers in a properties file, but they can have no other meaning.
        if (candidate.length() > MAX_NAME_LENGTH || name.startsWith("//") || name.startsWith(";")) {
            return null;
        }
        String correction = findCorrection(candidate);
        return correction == null ? null : "is not a known property; did you mean " + correction + "?";
    }

    private static @Nullable String findCorrection(String name) {
        Matcher embedded = EMBEDDED_NAME.matcher(name);
        if (embedded.find()) {
            String property = PropertyName.tryParse(embedded.group()) instanceof PropertyName parsed
                    ? parsed.toString()
                    : ENVIRONMENT_NAMES.toPropertyName(embedded.group());
            // The name of a rule property is too specific to be unrelated, whatever its prefix.
            boolean isRuleProperty = property != null && property.startsWith(ConfigKey.RULE_PREFIX);
            return isRuleProperty
                            || NOTATION_PREFIX
                                    .matcher(name.substring(0, embedded.start()))
                                    .matches()
                    ? property
                    : null;
        }
        if (name.startsWith("rule.") && PropertyName.tryParse(ConfigKey.PREFIX + name) instanceof PropertyName parsed) {
            return parsed.toString();
        }
        int dotIndex = name.indexOf('.');
        PropertyName corrected =
                dotIndex < 0 ? null : PropertyName.tryParse(ConfigKey.PREFIX + name.substring(dotIndex + 1));
        return corrected != null && NameSuggester.findClosest(name.substring(0, dotIndex), List.of("sluice")) != null
                ? corrected.toString()
                : null;
    }
}
