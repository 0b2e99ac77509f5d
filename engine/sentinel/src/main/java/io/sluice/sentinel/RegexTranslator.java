package io.sluice.sentinel;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Translates the regular expressions that globs can express. Sluice evaluates no other regular expression, so that
 * matching takes linear time.
 */
final class RegexTranslator {
    /**
     * One supported token: {@code .*}, {@code |}, an escaped character, a literal character, or an anchor at the edge of
     * an alternative. Literals that are special in Sluice's lists ({@code * | , '}) are not supported.
     */
    private static final Pattern TOKEN = Pattern.compile(
            "(\\.\\*\\??)|(\\|)|\\\\([^\\p{Alnum}*|,'])|([^\\\\.\\[\\]{}()*+?^$|,'])|\\$(?=\\||\\z)|(?<=\\A|\\|)\\^");

    private static final int WILDCARD_GROUP = 1;
    private static final int ALTERNATION_GROUP = 2;
    private static final int ESCAPED_GROUP = 3;
    private static final int LITERAL_GROUP = 4;

    private RegexTranslator() {}

    /**
     * Returns one glob for each alternative of {@code regex}, which must match a whole value.
     *
     * @param field the JSON field that contains {@code regex}, for the error message
     */
    static List<String> toGlobs(String field, String regex) throws TranslationException {
        var globs = new ArrayList<String>();
        var glob = new StringBuilder();
        Matcher token = TOKEN.matcher(regex).useTransparentBounds(true).useAnchoringBounds(false);
        for (int index = 0; index < regex.length(); index = token.end()) {
            if (!token.region(index, regex.length()).lookingAt()) {
                throw createUnsupportedException(field, regex);
            }
            if (token.group(WILDCARD_GROUP) != null) {
                glob.append('*');
            } else if (token.group(ALTERNATION_GROUP) != null) {
                globs.add(glob.toString());
                glob.setLength(0);
            } else if (token.group(ESCAPED_GROUP) != null) {
                glob.append(token.group(ESCAPED_GROUP));
            } else if (token.group(LITERAL_GROUP) != null) {
                glob.append(token.group(LITERAL_GROUP));
            }
        }
        globs.add(glob.toString());
        if (globs.stream().anyMatch(text -> text.isEmpty() || !text.equals(text.strip()))) {
            throw createUnsupportedException(field, regex);
        }
        return globs;
    }

    private static TranslationException createUnsupportedException(String field, String regex) {
        return new TranslationException(
                field,
                SentinelEntry.quoteForMessage(regex)
                        + " is a regular expression that wildcards cannot express; use only"
                        + " literal text, \\. for a dot, .* and |");
    }
}
