package io.sluice.internal.parse;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Splits the text of a properties file into properties. {@link Properties} decodes each logical line, but it neither
 * reports line numbers nor rejects a backslash that it drops, as in {@code C:\shop}.
 */
public final class PropertiesSyntax {
    /** A backslash and the escaped text (group 1). The match of a line continuation includes the line break. */
    private static final Pattern ESCAPE = Pattern.compile("\\\\(u\\p{XDigit}{4}|.)", Pattern.DOTALL);
    /** The escapes that have one meaning in any value. */
    private static final String LITERAL_ESCAPES = "\\\n :=#!\"'";

    private static final String CONTROL_ESCAPES = "tnrf";
    private static final Pattern NAME = Pattern.compile("(?:[^=:\\s\\\\]|\\\\.)*+", Pattern.DOTALL);
    private static final Pattern CONTINUED_PROPERTY = Pattern.compile("\\\\\nsluice\\.[\\w.\\[\\]-]++ *+=");

    /**
     * One logical line.
     *
     * @param lineNumber the number of its first physical line, starting at 1
     * @param problem why {@code value} may differ from what its author meant; null if the line is valid
     */
    public record Property(
            String name,
            String value,
            int lineNumber,
            @Nullable String problem) {}

    private PropertiesSyntax() {}

    /** Passes each property of {@code text} to {@code consumer}, until that returns false. */
    public static void readProperties(String text, Predicate<Property> consumer) {
        Iterator<String> lines = text.lines().map(Strings::trim).iterator();
        int lineNumber = 0;
        while (lines.hasNext()) {
            String line = lines.next();
            int firstLineNumber = ++lineNumber;
            if (line.isEmpty() || line.startsWith("#") || line.startsWith("!")) {
                continue;
            }
            var logicalLine = new StringBuilder(line);
            while (hasContinuation(line) && lines.hasNext()) {
                line = lines.next();
                lineNumber++;
                logicalLine.append('\n').append(line);
            }
            if (!consumer.test(parseLine(logicalLine.toString(), firstLineNumber))) {
                return;
            }
        }
    }

    /** A line continues if it ends in an odd number of backslashes. */
    private static boolean hasContinuation(String line) {
        int end = line.length();
        while (end > 0 && line.charAt(end - 1) == '\\') {
            end--;
        }
        return (line.length() - end) % 2 == 1;
    }

    private static Property parseLine(String line, int lineNumber) {
        Matcher nameMatcher = NAME.matcher(line);
        String rawName = nameMatcher.lookingAt() ? nameMatcher.group() : "";
        // Properties would read a truncated line as an empty value, which unsets the property.
        String problem = rawName.length() == line.length()
                ? "has no value; expected name=value, or name= to unset the property"
                : null;
        String validLine = line;
        if (line.contains("\\")) {
            PropertyName name = PropertyName.tryParse(PropertyName.removeProfile(rawName));
            ConfigKey property = name == null ? null : name.configKey();
            if (CONTINUED_PROPERTY.matcher(line).find()) {
                problem = "ends in a backslash, which joins the next property to its value; remove it, or escape it"
                        + " as \\\\";
            } else if (ESCAPE.matcher(line).results().anyMatch(escape -> !isValidEscape(escape, line, property))) {
                problem = "has a single backslash, which a properties file drops or reads as a control character;"
                        + " escape a backslash as \\\\, or use / in a path";
            }
            validLine = ESCAPE.matcher(line)
                    .replaceAll(escape -> keepsBackslash(escape.group(1), property) ? "\\\\$0" : "$0");
        }
        Map.Entry<Object, Object> entry = decodeLine(validLine);
        return new Property(
                Strings.trim(entry.getKey().toString()), entry.getValue().toString(), lineNumber, problem);
    }

    private static boolean isValidEscape(MatchResult escape, String line, @Nullable ConfigKey property) {
        String escaped = escape.group(1);
        if (CONTROL_ESCAPES.contains(escaped)) {
            // The \t in CORP\tom starts a word. Only a response body, or text that one refers to, has a tab there.
            return property == null
                    || property == ConfigKey.RESPONSE_BODY
                    || escape.end() == line.length()
                    || !Character.isLetterOrDigit(line.charAt(escape.end()));
        }
        return (escaped.startsWith("u") && escaped.length() > 1)
                || LITERAL_ESCAPES.contains(escaped)
                || (escaped.equals(",") && property != null);
    }

    /** In a list, {@code \,} can only mean a literal comma. A malformed Unicode escape would make the decoder throw. */
    private static boolean keepsBackslash(String escaped, @Nullable ConfigKey property) {
        return escaped.equals("u")
                || (escaped.equals(",")
                        && property != null
                        && property.getKind().isList());
    }

    private static Map.Entry<Object, Object> decodeLine(String line) {
        var properties = new Properties(1);
        try {
            properties.load(new StringReader(line));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return properties.entrySet().stream().findAny().orElse(Map.entry("", ""));
    }
}
