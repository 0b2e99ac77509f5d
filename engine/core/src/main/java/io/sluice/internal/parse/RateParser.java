package io.sluice.internal.parse;

import io.sluice.rule.Rate;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses rates such as {@code 100/s}, {@code 5 per 10 seconds}, {@code 5r/m} and {@code 100rps}. */
final class RateParser {
    /** A count, followed by either an abbreviation with its unit's initial, or a period. */
    private static final Pattern RATE = Pattern.compile(NumberSyntax.COUNT
            + "\\h*+(?i:(?:[rqt]p|r/)(?<initial>[smhd])"
            + "|(?:requests?|reqs?|r|calls?)?\\h*+(?:/|per|every|an?\\h)\\h*+(?<period>.++))");

    private RateParser() {}

    /** Parses {@code text} to a {@link Rate}. A fractional count is rounded up, and the period scaled to match. */
    static ParsedValue parseRate(String text) throws SyntaxException {
        Matcher matcher = RATE.matcher(text);
        ParsedValue period = matcher.matches() ? DurationParser.tryParsePeriod(getPeriodText(matcher)) : null;
        if (period == null) {
            throw new SyntaxException(
                    text,
                    "is not a rate; expected a count per ms, s, min, h or d, such as 100/s, 6000/min or 5/10s"
                            + DurationParser.describeAmbiguousUnit(text));
        }
        BigDecimal count = NumberSyntax.parseCount(matcher);
        BigDecimal roundedCount = count.setScale(0, RoundingMode.CEILING);
        BigDecimal periodNanos = BigDecimal.valueOf(((Duration) period.value()).toNanos());
        if (count.signum() > 0) {
            periodNanos = periodNanos.multiply(roundedCount).divide(count, 0, RoundingMode.CEILING);
        }
        if (roundedCount.compareTo(BigDecimal.valueOf(Rate.MAX_COUNT)) > 0
                || periodNanos.compareTo(DurationParser.MAX_NANOS) > 0) {
            throw new SyntaxException(
                    text,
                    "is out of range; expected at least one call per 3653d and a count of at most " + Rate.MAX_COUNT);
        }
        String periodText = period.canonicalText();
        boolean isOneUnit = periodText.charAt(0) == '1' && Character.isLetter(periodText.charAt(1));
        return new ParsedValue(
                new Rate(roundedCount.longValueExact(), periodNanos.longValueExact()),
                NumberSyntax.formatNumber(count) + "/" + (isOneUnit ? periodText.substring(1) : periodText));
    }

    /** In {@code rpm} and in nginx's {@code r/m}, the initial m always means a minute. */
    private static String getPeriodText(Matcher matcher) {
        String initial = matcher.group("initial");
        if (initial == null) {
            return Strings.trim(matcher.group("period"));
        }
        return initial.equalsIgnoreCase("m") ? "min" : initial;
    }
}
