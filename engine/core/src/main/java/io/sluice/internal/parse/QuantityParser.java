package io.sluice.internal.parse;

import java.math.BigDecimal;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses numbers, ratios and HTTP statuses. Decimal arithmetic avoids binary rounding errors. */
final class QuantityParser {
    private static final Pattern COUNT = Pattern.compile(NumberSyntax.COUNT);
    private static final Pattern RATIO = Pattern.compile(NumberSyntax.NUMBER + "\\h*+(?i:(%|pct|per ?cent))?");
    private static final Pattern STATUS_RANGE =
            Pattern.compile("([1-5])xx|([1-5]\\d\\d)(?:\\h*+[-\u2013]\\h*+([1-5]\\d\\d))?");

    private QuantityParser() {}

    /** Parses a {@link Long} from {@code min} to {@code max}, inclusive. */
    static ParsedValue parseInteger(String text, long min, long max) throws SyntaxException {
        BigDecimal number = tryParseNumber(text);
        if (number == null
                || number.stripTrailingZeros().scale() > 0
                || number.compareTo(BigDecimal.valueOf(min)) < 0
                || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new SyntaxException(text, "is not an integer from " + min + " to " + max);
        }
        return new ParsedValue(number.longValueExact(), NumberSyntax.formatNumber(number));
    }

    /** Parses a {@link Double} above 0. */
    static ParsedValue parsePositiveDecimal(String text) throws SyntaxException {
        BigDecimal number = tryParseNumber(text);
        if (number == null || number.signum() == 0) {
            throw new SyntaxException(text, "is not a number above 0; use a value such as 4 or 1.5");
        }
        return new ParsedValue(number.doubleValue(), NumberSyntax.formatNumber(number));
    }

    /** Parses a fraction or a percentage to a {@link Double} of at most 1. */
    static ParsedValue parseRatio(String text, boolean zeroAllowed) throws SyntaxException {
        Matcher matcher = RATIO.matcher(text);
        if (matcher.matches()) {
            BigDecimal ratio =
                    NumberSyntax.parseNumber(matcher.group(1)).movePointLeft(matcher.group(2) == null ? 0 : 2);
            if (ratio.compareTo(BigDecimal.ONE) <= 0 && (zeroAllowed || ratio.signum() > 0)) {
                String percentage = ratio.movePointRight(2).stripTrailingZeros().toPlainString();
                return new ParsedValue(ratio.doubleValue(), percentage + "%");
            }
        }
        throw new SyntaxException(
                text,
                "is not a ratio " + (zeroAllowed ? "from" : "above")
                        + " 0% up to 100%; use a value such as 50% or 0.5");
    }

    /** Parses {@code 429}, {@code 500-504} or {@code 5xx} to a {@link StatusSet.Range}. */
    static ParsedValue parseStatusRange(String text) throws SyntaxException {
        Matcher matcher = STATUS_RANGE.matcher(text.toLowerCase(Locale.ROOT));
        if (matcher.matches()) {
            if (matcher.group(1) != null) {
                int first = 100 * Integer.parseInt(matcher.group(1));
                return new ParsedValue(new StatusSet.Range(first, first + 99), matcher.group());
            }
            int first = Integer.parseInt(matcher.group(2));
            int last = matcher.group(3) == null ? first : Integer.parseInt(matcher.group(3));
            if (first <= last) {
                return new ParsedValue(
                        new StatusSet.Range(first, last), first == last ? "" + first : first + "-" + last);
            }
        }
        throw new SyntaxException(text, "is not an HTTP status; use a value such as 429, 500-504 or 5xx");
    }

    private static @Nullable BigDecimal tryParseNumber(String text) {
        Matcher matcher = COUNT.matcher(text);
        return matcher.matches() ? NumberSyntax.parseCount(matcher) : null;
    }
}
