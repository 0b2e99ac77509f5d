package io.sluice.internal.parse;

import io.sluice.internal.match.CidrBlock;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The values that a property accepts.
 *
 * @param min the minimum of an integer, or the minimum length of a text; for a duration or a ratio, 1 excludes zero
 * @param max the maximum of an integer
 * @param keywords accepted in addition to the values of {@code kind}, in any case and with any word separator
 */
record ValueType(ValueKind kind, long min, long max, List<String> keywords) {
    static final ValueType BOOLEAN = ofChoices("true", "false");

    private static final Pattern WORD_SEPARATOR = Pattern.compile("(?<=\\p{L})[-_ ](?=\\p{L})");
    private static final Pattern MEDIA_TYPE = Pattern.compile("[\\w.+-]++/[\\w.+-]++ *+(;[ -~]*+)?");

    static ValueType ofKind(ValueKind kind) {
        return new ValueType(kind, 0, Long.MAX_VALUE, List.of());
    }

    static ValueType ofPositive(ValueKind kind) {
        return new ValueType(kind, 1, Long.MAX_VALUE, List.of());
    }

    static ValueType ofInteger(long min, long max) {
        return new ValueType(ValueKind.INTEGER, min, max, List.of());
    }

    static ValueType ofText(int minLength) {
        return new ValueType(ValueKind.TEXT, minLength, Long.MAX_VALUE, List.of());
    }

    static ValueType ofChoices(String... keywords) {
        return new ValueType(ValueKind.CHOICE, 0, 0, List.of(keywords));
    }

    ValueType withKeyword(String keyword) {
        return new ValueType(kind, min, max, List.of(keyword));
    }

    /**
     * Parses trimmed {@code text} into one value, or into one for each element of a list. A keyword is parsed to a
     * lower-case string.
     */
    List<ParsedValue> parse(String text) throws SyntaxException {
        String keyword = findKeyword(text);
        if (keyword != null) {
            return List.of(ParsedValue.ofText(keyword));
        }
        if (kind.hasLargeNumbers() || kind == ValueKind.RATIO) {
            NumberSyntax.checkSeparators(text);
        }
        if (kind.hasLargeNumbers()) {
            NumberSyntax.checkDecimalPlaces(text);
        }
        try {
            return parseByKind(text);
        } catch (SyntaxException e) {
            throw keywords.isEmpty() || kind == ValueKind.CHOICE
                    ? e
                    : new SyntaxException(e.getMessage() + ", or " + keywords.getFirst());
        }
    }

    private @Nullable String findKeyword(String text) {
        if (keywords.isEmpty()) {
            return null;
        }
        if (equals(BOOLEAN)) {
            return switch (text.toLowerCase(Locale.ROOT)) {
                case "true", "yes", "y", "on", "1" -> "true";
                case "false", "no", "n", "off", "0" -> "false";
                default -> null;
            };
        }
        String letters = WORD_SEPARATOR.matcher(text).replaceAll("");
        return keywords.stream()
                .filter(keyword -> keyword.replace("-", "").equalsIgnoreCase(letters))
                .findAny()
                .orElse(null);
    }

    private List<ParsedValue> parseByKind(String text) throws SyntaxException {
        return switch (kind) {
            case CHOICE ->
                throw new SyntaxException(
                        text,
                        "is not one of " + String.join(", ", keywords)
                                + NameSuggester.formatSuggestion(text, keywords));
            case INTEGER -> List.of(QuantityParser.parseInteger(text, min, max));
            case DECIMAL -> List.of(QuantityParser.parsePositiveDecimal(text));
            case DURATION -> List.of(DurationParser.parseDuration(text, min == 0));
            case RATIO -> List.of(QuantityParser.parseRatio(text, min == 0));
            case ATTRIBUTE -> List.of(parseAttribute(text));
            case MEDIA_TYPE -> List.of(parseMediaType(text));
            case TEXT -> List.of(parseText(text));
            case RESOURCES ->
                ListTokenizer.parseList(
                        text,
                        tokenizer -> ParsedValue.of(
                                ResourcePatternParser.parse(tokenizer, ","), ResourcePatternParser::format));
            case ALIASES ->
                ListTokenizer.parseList(text, tokenizer -> ParsedValue.of(Alias.parse(tokenizer), Object::toString));
            case RATES -> ListTokenizer.parseList(text, tokenizer -> RateParser.parseRate(tokenizer.readElement()));
            case ATTRIBUTES -> ListTokenizer.parseList(text, tokenizer -> parseAttribute(tokenizer.readElement()));
            case CONDITIONS ->
                ListTokenizer.parseList(
                        text, tokenizer -> ParsedValue.of(ConditionParser.parse(tokenizer), ConditionParser::format));
            case STATUSES ->
                ListTokenizer.parseList(text, tokenizer -> QuantityParser.parseStatusRange(tokenizer.readElement()));
            case ADDRESSES -> ListTokenizer.parseList(text, tokenizer -> parseCidrBlock(tokenizer.readElement()));
            case STRINGS -> ListTokenizer.parseList(text, ValueType::parseString);
        };
    }

    private ParsedValue parseText(String text) throws SyntaxException {
        if (text.length() < min) {
            // The message omits the text, which may be a secret.
            throw new SyntaxException("is too short; expected at least " + min + " characters");
        }
        return ParsedValue.ofText(text);
    }

    private static ParsedValue parseString(ListTokenizer tokenizer) throws SyntaxException {
        String text = tokenizer.isNext('\'') ? tokenizer.readQuoted(",") : tokenizer.readElement();
        if (text.isEmpty()) {
            throw new SyntaxException("has an empty element in quotes; remove it");
        }
        boolean requiresQuotes = ListTokenizer.requiresQuotes(text, ",\"\u2018\u201C");
        return new ParsedValue(text, requiresQuotes ? ListTokenizer.quote(text) : text);
    }

    private static ParsedValue parseAttribute(String text) throws SyntaxException {
        return ParsedValue.of(AttributeParser.parse(text), AttributeParser::format);
    }

    private static ParsedValue parseCidrBlock(String text) throws SyntaxException {
        return ParsedValue.of(ConditionParser.parseCidrBlock(text), CidrBlock::text);
    }

    private static ParsedValue parseMediaType(String text) throws SyntaxException {
        if (!MEDIA_TYPE.matcher(text).matches()) {
            throw new SyntaxException(text, "is not a media type; use a value such as application/json");
        }
        return ParsedValue.ofText(text);
    }
}
