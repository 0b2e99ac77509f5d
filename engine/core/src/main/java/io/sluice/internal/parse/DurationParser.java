package io.sluice.internal.parse;

import io.sluice.rule.Rate;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses durations such as {@code 500ms}, {@code 30 seconds}, {@code 1h30min} and {@code PT10S}. */
public final class DurationParser {
    static final BigDecimal MAX_NANOS = BigDecimal.valueOf(Rate.MAX_NANOS);

    private static final Pattern COMPONENT = Pattern.compile(NumberSyntax.NUMBER + "\\h*+(\\p{L}++)\\h*+");
    private static final Pattern ZERO = Pattern.compile("0{1,20}|0{0,20}\\.0{1,20}");

    private static final Unit WEEK = new Unit(Duration.ofDays(7), "w", "wk", "wks", "week", "weeks");
    private static final Unit MINUTE = new Unit(Duration.ofMinutes(1), "min", "mins", "minute", "minutes");

    /** The units of canonical text, from the longest to the shortest. */
    private static final List<Unit> CANONICAL_UNITS = List.of(
            new Unit(Duration.ofDays(1), "d", "day", "days"),
            new Unit(Duration.ofHours(1), "h", "hr", "hrs", "hour", "hours"),
            MINUTE,
            new Unit(Duration.ofSeconds(1), "s", "sec", "secs", "second", "seconds"),
            new Unit(Duration.ofMillis(1), "ms", "msec", "msecs", "millis", "millisecond", "milliseconds"));

    private static final List<Unit> OTHER_UNITS = List.of(
            WEEK,
            new Unit(Duration.ofNanos(1000), "us", "\u00B5s", "\u03BCs", "micros", "microsecond", "microseconds"),
            new Unit(Duration.ofNanos(1), "ns", "nanos", "nanosecond", "nanoseconds"));

    private DurationParser() {}

    /** A unit of time. The first of its lower-case {@code names} is its symbol. */
    private record Unit(long nanos, List<String> names) {
        Unit(Duration length, String... names) {
            this(length.toNanos(), List.of(names));
        }
    }

    /** Parses a duration in the syntax of rules. Returns null if {@code text} is invalid or zero. */
    public static @Nullable Duration tryParsePositiveDuration(String text) {
        try {
            NumberSyntax.checkDecimalPlaces(text);
            return (Duration) parseDuration(Strings.trim(text), false).value();
        } catch (SyntaxException _) {
            return null;
        }
    }

    /** Parses {@code text} to a {@link Duration} rounded up to a nanosecond. Only zero may omit its unit. */
    static ParsedValue parseDuration(String text, boolean zeroAllowed) throws SyntaxException {
        BigDecimal nanos = ZERO.matcher(text).matches() ? BigDecimal.ZERO : tryParseComponents(text);
        if (nanos == null) {
            nanos = tryParseIsoNanos(text);
        }
        if (nanos == null || nanos.signum() < 0) {
            throw new SyntaxException(
                    text,
                    "is not a duration; use a value such as 500ms, 10s, 5min, 1h, 1d or ISO-8601"
                            + describeAmbiguousUnit(text));
        }
        if (nanos.compareTo(MAX_NANOS) > 0 || (nanos.signum() == 0 && !zeroAllowed)) {
            throw new SyntaxException(text, "is out of range; expected a duration above zero and up to 3653d");
        }
        Duration duration =
                Duration.ofNanos(nanos.setScale(0, RoundingMode.CEILING).longValueExact());
        Matcher component = COMPONENT.matcher(text);
        Unit unit = component.matches() ? findUnit(CANONICAL_UNITS, component.group(2)) : null;
        return new ParsedValue(
                duration,
                unit == null
                        ? formatDuration(duration)
                        : NumberSyntax.formatNumber(NumberSyntax.parseNumber(component.group(1)))
                                + unit.names.getFirst());
    }

    /** Parses the period of a rate, in which a unit without a number means one of that unit. Returns null if invalid. */
    static @Nullable ParsedValue tryParsePeriod(String text) {
        // A quota per week may mean a calendar week, which a period of seven days is not.
        if (COMPONENT.matcher(text).results().limit(1).anyMatch(match -> isWeek(match.group(2)))) {
            return null;
        }
        try {
            return parseDuration(findUnit(CANONICAL_UNITS, text) == null ? text : "1" + text, false);
        } catch (SyntaxException _) {
            return null;
        }
    }

    /** Returns a message suffix if {@code text} ends in the unit {@code m}, otherwise the empty string. */
    static String describeAmbiguousUnit(String text) {
        int length = text.length();
        return length > 1 && "mM".indexOf(text.charAt(length - 1)) >= 0 && !Character.isLetter(text.charAt(length - 2))
                ? "; m may mean minutes or months, so write min"
                : "";
    }

    private static boolean isWeek(String unitName) {
        return findUnit(List.of(WEEK), unitName) != null;
    }

    /** Returns the sum of components whose units are in descending order, or null. */
    private static @Nullable BigDecimal tryParseComponents(String text) {
        Matcher component = COMPONENT.matcher(text);
        BigDecimal nanos = null;
        long previousUnitNanos = Long.MAX_VALUE;
        for (int index = 0; index < text.length(); index = component.end()) {
            if (!component.region(index, text.length()).lookingAt()) {
                return null;
            }
            String name = component.group(2);
            // Next to another component, as in 1h30m, m has only one meaning.
            boolean isCompound = index > 0 || component.end() < text.length();
            Unit unit = isCompound && name.equals("m") ? MINUTE : findUnit(CANONICAL_UNITS, name);
            if (unit == null) {
                unit = findUnit(OTHER_UNITS, name);
            }
            if (unit == null || unit.nanos >= previousUnitNanos) {
                return null;
            }
            previousUnitNanos = unit.nanos;
            BigDecimal term = NumberSyntax.parseNumber(component.group(1)).multiply(BigDecimal.valueOf(unit.nanos));
            nanos = nanos == null ? term : nanos.add(term);
        }
        return nanos;
    }

    private static @Nullable Unit findUnit(List<Unit> units, String name) {
        String lowerCaseName = name.toLowerCase(Locale.ROOT);
        return units.stream()
                .filter(unit -> unit.names.contains(lowerCaseName))
                .findAny()
                .orElse(null);
    }

    private static @Nullable BigDecimal tryParseIsoNanos(String text) {
        try {
            Duration duration = Duration.parse(text);
            return BigDecimal.valueOf(duration.toSeconds())
                    .movePointRight(9)
                    .add(BigDecimal.valueOf(duration.toNanosPart()));
        } catch (DateTimeParseException _) {
            return null;
        }
    }

    /** Formats {@code duration} in the longest unit that divides it, or else in fractional milliseconds. */
    private static String formatDuration(Duration duration) {
        long nanos = duration.toNanos();
        if (nanos == 0) {
            return "0s";
        }
        for (Unit unit : CANONICAL_UNITS) {
            if (nanos % unit.nanos == 0) {
                return nanos / unit.nanos + unit.names.getFirst();
            }
        }
        return NumberSyntax.formatNumber(BigDecimal.valueOf(nanos, 6)) + "ms";
    }
}
