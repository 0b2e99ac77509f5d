package io.sluice.internal.parse;

import java.util.regex.Pattern;

/**
 * The syntax that surrounds a value of any type: enclosing quotes, a trailing comment, and the escape of <code>${</code>.
 * None of it applies to {@code response.body}, which is verbatim.
 */
public final class ValueText {
    private static final String EXPRESSION_START = "${";
    private static final String ESCAPED_EXPRESSION_START = "\\${";
    private static final Pattern UNESCAPED_EXPRESSION = Pattern.compile("(?<!\\\\)\\$\\{");

    private ValueText() {}

    /** Returns {@code expandedValue} in a form in which the parser takes each <code>${</code> literally. */
    public static String escapeExpressions(String propertyName, String expandedValue) {
        PropertyName name = PropertyName.tryParse(propertyName);
        return name == null ? expandedValue : escapeExpressions(name.configKey(), expandedValue);
    }

    /** Returns whether the trimmed {@code value} unsets {@code property}. */
    static boolean isEmpty(ConfigKey property, String value) {
        return value.isEmpty()
                || (property != ConfigKey.RESPONSE_BODY
                        && unquoteValue(property, value).isEmpty());
    }

    /** Returns the part of the trimmed {@code value} that the type of {@code property} parses. */
    static String decodeValue(ConfigKey property, String value) throws SyntaxException {
        String subject = property.isSecret() ? "the value" : Strings.quoteForMessage(value);
        if (Strings.isMisdecoded(value)) {
            throw new SyntaxException(subject + " was decoded in the wrong encoding, such as UTF-8 read as ISO-8859-1;"
                    + " use \\uXXXX escapes, or move the property to a UTF-8 file in sluice.files");
        }
        if (property == ConfigKey.RESPONSE_BODY) {
            return value;
        }
        if (UNESCAPED_EXPRESSION.matcher(value).find()) {
            throw new SyntaxException(subject + " contains an unresolved ${expression}; define it, give it a default,"
                    + " or write \\${ for literal text (\\\\${ in a properties file)");
        }
        String text = value.replace(ESCAPED_EXPRESSION_START, EXPRESSION_START);
        if (!property.getKind().isFreeText()) {
            return unquoteValue(property, Punctuation.removeComment(text));
        }
        String unquoted = unquoteValue(property, text);
        if (property.getKind() == ValueKind.TEXT && unquoted.chars().anyMatch(Character::isISOControl)) {
            throw new SyntaxException(
                    subject + " contains a control character; in a properties file, escape a backslash as \\\\");
        }
        // ListTokenizer checks the elements of a list, which have their own quotes.
        if (!property.getKind().isList() && !property.isSecret() && unquoted.equals(text)) {
            Punctuation.checkNoComment(text);
        }
        return unquoted;
    }

    /** The inverse of {@link #decodeValue}, for a scalar value or one element of a list. */
    static String encodeValue(ConfigKey property, String text) {
        boolean requiresQuotes = property != ConfigKey.RESPONSE_BODY
                && !property.getKind().isList()
                && (!Punctuation.unquote(text).equals(text) || (!property.isSecret() && Punctuation.hasComment(text)));
        return escapeExpressions(property, requiresQuotes ? '"' + text.replace("\"", "\"\"") + '"' : text);
    }

    /** In a list of names, single quotes belong to an element, which they make literal. */
    private static String unquoteValue(ConfigKey property, String text) {
        return switch (property.getKind()) {
            case RESOURCES, ALIASES, STRINGS -> text.startsWith("\"") ? Punctuation.unquote(text) : text;
            default -> Punctuation.unquote(text);
        };
    }

    private static String escapeExpressions(ConfigKey property, String text) {
        return property == ConfigKey.RESPONSE_BODY ? text : text.replace(EXPRESSION_START, ESCAPED_EXPRESSION_START);
    }
}
