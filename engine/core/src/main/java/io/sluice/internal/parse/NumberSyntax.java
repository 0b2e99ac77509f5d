package io.sluice.internal.parse;

import java.math.BigDecimal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The syntax of non-negative decimal numbers, in which no separator depends on the writer's locale. */
public final class NumberSyntax {
    /** A regular expression with one group: a number whose digits may be grouped by spaces, _ or apostrophes. */
    static final String NUMBER = "(\\d{1,3}(?:[_'\u2019\\h]\\d{3}){1,6}|\\d{1,20}(?:\\.\\d{1,20})?|\\.\\d{1,20})";

    /** A regular expression with two groups: a {@link #NUMBER}, and an optional multiplier. */
    static final String COUNT = NUMBER + "\\h*+([kKM]?)";

    /** A number such as 1.500, whose dot is a thousands separator in many locales. ISO-8601 text does not match. */
    static final Pattern THREE_DECIMALS = Pattern.compile("(?<![\\d.\\p{L}])[1-9]\\d{0,2}\\.\\d{3}(?![\\d.])");

    private static final Pattern COMMA_OR_SEVERAL_DOTS =
            Pattern.compile("(?<![\\d.\\p{L}])\\d++(?:(?:\\.\\d++)*+(?:,\\d[\\d.]*+)++|(?:\\.\\d++){2,}+)");
    private static final Pattern GROUP_SEPARATOR = Pattern.compile("[^\\d.]");

    private NumberSyntax() {}

    /** Returns the canonical text of {@code number}. A fourth decimal place marks 1.1250 as a fraction. */
    public static String formatNumber(BigDecimal number) {
        String text = number.stripTrailingZeros().toPlainString();
        return THREE_DECIMALS.matcher(text).matches() ? text + "0" : text;
    }

    /** Converts the text that {@link #NUMBER} matched. */
    static BigDecimal parseNumber(String text) {
        return new BigDecimal(GROUP_SEPARATOR.matcher(text).replaceAll(""));
    }

    /** Converts the first two groups of {@code matcher}, whose pattern starts with {@link #COUNT}. */
    static BigDecimal parseCount(Matcher matcher) {
        int exponent = switch (matcher.group(2)) {
            case "" -> 0;
            case "M" -> 6;
            default -> 3;
        };
        return parseNumber(matcher.group(1)).movePointRight(exponent);
    }

    /** Throws if a number in {@code text} contains a comma or several dots. */
    static void checkSeparators(String text) throws SyntaxException {
        Matcher number = COMMA_OR_SEVERAL_DOTS.matcher(text);
        if (number.find()) {
            throw new SyntaxException(
                    number.group(),
                    "has a separator whose meaning depends on the locale; write thousands as 1000 or 1_000, and a"
                            + " fraction with a dot, as in 0.5");
        }
    }

    /** Throws if a number in {@code text} may be either a fraction or a thousand times that value. */
    static void checkDecimalPlaces(String text) throws SyntaxException {
        Matcher number = THREE_DECIMALS.matcher(text);
        if (number.find()) {
            throw new SyntaxException(
                    number.group(),
                    "is ambiguous, because the dot may be a thousands separator; write "
                            + number.group().replace(".", "") + " or " + formatNumber(new BigDecimal(number.group())));
        }
    }
}
