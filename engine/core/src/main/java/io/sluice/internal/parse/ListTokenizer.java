package io.sluice.internal.parse;

import java.util.ArrayList;
import java.util.List;

/**
 * Tokenizes a comma-separated list whose literals may be in single quotes. As in MicroProfile Config, {@code \,} is a
 * literal comma. Any other backslash is an ordinary character.
 */
final class ListTokenizer {
    private static final String ESCAPED_COMMA = "\\,";

    private final String text;
    /** Whether the text has the syntax of release 0.1.0, which knows neither escapes nor comments. */
    private final boolean legacySyntax;

    private int position;

    private ListTokenizer(String text, boolean legacySyntax) {
        this.text = text;
        this.legacySyntax = legacySyntax;
    }

    /** Text that was read from quotes. If it is a {@code glob}, each {@code *} in it is a wildcard. */
    record QuotedText(String text, boolean glob) {}

    /** Parses one element, and leaves the tokenizer at the following comma or at the end. */
    interface ElementParser {
        ParsedValue parse(ListTokenizer tokenizer) throws SyntaxException;
    }

    /** Parses each element of {@code text}. Empty elements are skipped, as in MicroProfile Config. */
    static List<ParsedValue> parseList(String text, ElementParser elementParser) throws SyntaxException {
        return new ListTokenizer(text, false).parseElements(elementParser);
    }

    /** Parses a list in the syntax of release 0.1.0, for {@link ValueMigration}. */
    static List<ParsedValue> parseLegacyList(String text, ElementParser elementParser) throws SyntaxException {
        return new ListTokenizer(text, true).parseElements(elementParser);
    }

    private List<ParsedValue> parseElements(ElementParser elementParser) throws SyntaxException {
        var elements = new ArrayList<ParsedValue>();
        while (!isAtEnd()) {
            if (!tryConsume(',')) {
                elements.add(elementParser.parse(this));
            }
        }
        if (elements.isEmpty()) {
            throw new SyntaxException(text, "has no elements; add one, or use an empty value to unset the property");
        }
        return elements;
    }

    /** The inverse of {@link #readQuoted}. */
    static String quote(String literal) {
        return "'" + literal.replace("'", "''").replace(ESCAPED_COMMA, "\\" + ESCAPED_COMMA) + "'";
    }

    /** The inverse of {@link #readQuotedGlob}. The result starts with a quote, even if its first literal is empty. */
    static String quoteGlob(String glob) {
        String[] literals = glob.split("\\*", -1);
        var result = new StringBuilder(quote(literals[0]));
        for (int i = 1; i < literals.length; i++) {
            result.append('*').append(literals[i].isEmpty() ? "" : quote(literals[i]));
        }
        return result.toString();
    }

    /** Returns whether {@link #readUntil} would not return {@code text} unchanged. */
    static boolean requiresQuotes(String text, String delimiters) {
        return text.isEmpty()
                || text.startsWith("'")
                || text.endsWith("\\")
                || !text.equals(Strings.trim(text))
                || Strings.containsAny(text, delimiters)
                || Punctuation.hasComment(text);
    }

    /** Consumes {@code expected} if it is the next character after whitespace, and returns whether it was. */
    boolean tryConsume(char expected) {
        boolean found = isNext(expected);
        if (found) {
            position++;
        }
        return found;
    }

    /** Skips whitespace, and returns whether the next character is {@code expected}. */
    boolean isNext(char expected) {
        return !isAtEnd() && text.charAt(position) == expected;
    }

    /** Returns the trimmed text up to the next comma, without any quotes that enclose it. */
    String readElement() throws SyntaxException {
        return Punctuation.unquote(readUntil(","));
    }

    /** Returns the trimmed and unescaped text up to the next character that is in {@code delimiters}. */
    String readUntil(String delimiters) throws SyntaxException {
        int start = position;
        while (position < text.length() && delimiters.indexOf(text.charAt(position)) < 0) {
            position += !legacySyntax && text.startsWith(ESCAPED_COMMA, position) ? ESCAPED_COMMA.length() : 1;
        }
        String token = Strings.trim(text.substring(start, position));
        if (!legacySyntax) {
            Punctuation.checkNoComment(token);
        }
        return unescapeCommas(token);
    }

    /** Skips whitespace, and returns the text up to the next whitespace or comma. */
    String readWord() {
        skipWhitespace();
        int start = position;
        while (position < text.length()
                && !Strings.isWhitespace(text.charAt(position))
                && text.charAt(position) != ',') {
            position++;
        }
        return text.substring(start, position);
    }

    /**
     * Returns the unescaped literal whose opening quote is the next character. One of {@code delimiters}, or the end of
     * the text, must follow the closing quote.
     */
    String readQuoted(String delimiters) throws SyntaxException {
        int start = position;
        String literal = readLiteral();
        checkEndOfToken(start, delimiters);
        return literal;
    }

    /** Like {@link #readQuoted}, but wildcards and further literals may follow the first literal: {@code 'a'*'b'}. */
    QuotedText readQuotedGlob(String delimiters) throws SyntaxException {
        int start = position;
        var result = new StringBuilder(readLiteral());
        int wildcardCount = 0;
        while (!legacySyntax && text.startsWith("*", position)) {
            position++;
            wildcardCount++;
            result.append('*').append(text.startsWith("'", position) ? readLiteral() : "");
        }
        checkEndOfToken(start, delimiters);
        if (wildcardCount > 0 && result.chars().filter(c -> c == '*').count() > wildcardCount) {
            throw new SyntaxException(
                    text.substring(start, position), "has both a wildcard and a literal *; remove one of them");
        }
        return new QuotedText(result.toString(), wildcardCount > 0);
    }

    private String readLiteral() throws SyntaxException {
        int start = position;
        do {
            position = text.indexOf('\'', position + 1) + 1;
            if (position == 0) {
                throw new SyntaxException(text.substring(start), "is missing its closing quote");
            }
        } while (position < text.length() && text.charAt(position) == '\'');
        return unescapeCommas(text.substring(start + 1, position - 1).replace("''", "'"));
    }

    private void checkEndOfToken(int start, String delimiters) throws SyntaxException {
        if (!readUntil(delimiters).isEmpty()) {
            throw new SyntaxException(
                    text.substring(start, position), "has text after its closing quote; escape a quote by doubling it");
        }
    }

    private String unescapeCommas(String token) {
        return legacySyntax ? token : token.replace(ESCAPED_COMMA, ",");
    }

    private boolean isAtEnd() {
        skipWhitespace();
        return position == text.length();
    }

    private void skipWhitespace() {
        while (position < text.length() && Strings.isWhitespace(text.charAt(position))) {
            position++;
        }
    }
}
