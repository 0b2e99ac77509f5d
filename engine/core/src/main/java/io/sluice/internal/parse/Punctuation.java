package io.sluice.internal.parse;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Recognizes enclosing quotes and trailing comments, in a whole value or in one element of a list. */
final class Punctuation {
    private static final Pattern COMMENT_START = Pattern.compile("(?<![^\\s\\h])(?:#|//(?![^\\s\\h]))");
    /** The opening and the closing character of each kind of quotes. */
    private static final List<String> QUOTE_PAIRS = List.of("\"\"", "''", "\u201C\u201D", "\u2018\u2019");

    private Punctuation() {}

    static boolean hasComment(String text) {
        return COMMENT_START.matcher(text).find();
    }

    /** Throws if the unquoted {@code text} has a part that may be either a comment or literal text. */
    static void checkNoComment(String text) throws SyntaxException {
        Matcher comment = COMMENT_START.matcher(text);
        if (comment.find()) {
            throw new SyntaxException(
                    text.substring(comment.start()),
                    "may be a comment or a part of the value; move a comment to its own line, or put single quotes"
                            + " around literal text");
        }
    }

    /** Removes the quotes that enclose all of {@code text}, within which a doubled quote is a literal one. */
    static String unquote(String text) {
        for (String pair : QUOTE_PAIRS) {
            String closingQuote = pair.substring(1);
            if (text.length() > 1 && text.charAt(0) == pair.charAt(0) && text.endsWith(closingQuote)) {
                String content = text.substring(1, text.length() - 1);
                String doubledQuote = closingQuote.repeat(2);
                if (!content.replace(doubledQuote, "").contains(closingQuote)) {
                    return Strings.trim(content.replace(doubledQuote, closingQuote));
                }
            }
        }
        return text;
    }

    /** A value that consists of only a comment is returned unchanged, so that it is an error and unsets nothing. */
    static String removeComment(String text) {
        Matcher comment = COMMENT_START.matcher(text);
        return comment.find() && comment.start() > 0 ? Strings.trim(text.substring(0, comment.start())) : text;
    }
}
