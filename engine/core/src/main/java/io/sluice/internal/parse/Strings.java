package io.sluice.internal.parse;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

/** String utilities for configuration text, which may contain invisible characters and encoding errors. */
final class Strings {
    private static final int MAX_DISPLAY_LENGTH = 200;
    private static final char REPLACEMENT_CHARACTER = '\uFFFD';
    /** A UTF-8 byte-order mark decoded as ISO-8859-1. */
    private static final String MISDECODED_BOM = new String("\uFEFF".getBytes(UTF_8), ISO_8859_1);

    private Strings() {}

    /** Strips {@linkplain #isWhitespace whitespace} at both ends, and a leading misdecoded byte-order mark. */
    static String trim(String text) {
        int start = text.startsWith(MISDECODED_BOM) ? MISDECODED_BOM.length() : 0;
        int end = text.length();
        while (start < end && isWhitespace(text.charAt(start))) {
            start++;
        }
        while (start < end && isWhitespace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** Includes no-break spaces, the zero-width space and the byte-order mark. */
    static boolean isWhitespace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c) || c == '\uFEFF' || c == '\u200B';
    }

    static boolean containsAny(String text, String characters) {
        return text.chars().anyMatch(c -> characters.indexOf(c) >= 0);
    }

    /**
     * Detects UTF-8 decoded as ISO-8859-1 (non-ASCII text whose ISO-8859-1 bytes are valid UTF-8), and another encoding
     * decoded as UTF-8 (a replacement character).
     */
    static boolean isMisdecoded(String text) {
        int maxCharacter = 0;
        for (int i = 0; i < text.length(); i++) {
            maxCharacter = Math.max(maxCharacter, text.charAt(i));
        }
        return maxCharacter > 0xFF
                ? text.indexOf(REPLACEMENT_CHARACTER) >= 0
                : maxCharacter > 0x7F
                        && new String(text.getBytes(ISO_8859_1), UTF_8).indexOf(REPLACEMENT_CHARACTER) < 0;
    }

    /** Returns {@code text} truncated and in double quotes. */
    static String quoteForMessage(String text) {
        return '"' + truncate(text) + '"';
    }

    static String truncate(String text) {
        return text.length() <= MAX_DISPLAY_LENGTH ? text : text.substring(0, MAX_DISPLAY_LENGTH) + "...";
    }
}
