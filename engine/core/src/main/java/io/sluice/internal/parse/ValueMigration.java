package io.sluice.internal.parse;

import static io.sluice.internal.parse.ConditionParser.VALUE_DELIMITERS;
import static java.util.stream.Collectors.joining;

import io.sluice.internal.match.CidrBlock;
import io.sluice.internal.match.JoinedPathPattern;
import io.sluice.internal.parse.ListTokenizer.ElementParser;
import io.sluice.rule.ResourcePattern;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.StringJoiner;

/**
 * Rewrites a value that release 0.1.0 stored, so that it keeps the meaning that it had there. That release took
 * {@code 1.000} as 1, and took comments, operators, regular expressions and {@code \,} as literal text.
 */
public final class ValueMigration {
    private ValueMigration() {}

    /** Returns {@code value} in the current syntax, or unchanged if it needs no migration or cannot be parsed. */
    public static String migrateValue(String propertyName, String value) {
        PropertyName name = PropertyName.tryParse(propertyName);
        String text = Strings.trim(value);
        // No valid value had an expression, except response.body, whose syntax is unchanged.
        if (name == null || text.isEmpty() || text.contains("${")) {
            return value;
        }
        try {
            return switch (name.configKey().getKind()) {
                case INTEGER, DECIMAL, DURATION, RATES ->
                    NumberSyntax.THREE_DECIMALS
                            .matcher(value)
                            .replaceAll(number -> NumberSyntax.formatNumber(new BigDecimal(number.group())));
                case MEDIA_TYPE -> ValueText.encodeValue(name.configKey(), text);
                case ATTRIBUTE -> AttributeParser.formatName(text);
                case ATTRIBUTES -> migrateList(text, ValueMigration::migrateAttribute);
                case RESOURCES -> migrateList(text, ValueMigration::migrateResource);
                case CONDITIONS -> migrateList(text, ValueMigration::migrateCondition);
                default -> value;
            };
        } catch (SyntaxException _) {
            return value;
        }
    }

    private static String migrateList(String text, ElementParser migrateElement) throws SyntaxException {
        return ListTokenizer.parseLegacyList(text, migrateElement).stream()
                .map(ParsedValue::canonicalText)
                .collect(joining(", "));
    }

    private static ParsedValue migrateAttribute(ListTokenizer tokenizer) throws SyntaxException {
        return ParsedValue.ofText(AttributeParser.formatName(tokenizer.readUntil(",")));
    }

    private static ParsedValue migrateResource(ListTokenizer tokenizer) throws SyntaxException {
        ResourcePattern pattern = ResourcePatternParser.parse(tokenizer, ",");
        if (pattern instanceof JoinedPathPattern) {
            return ParsedValue.ofText(ResourcePatternParser.formatLiteral(pattern.toString()));
        }
        String text = ResourcePatternParser.format(pattern);
        boolean hasUnquotedComment = !text.startsWith("'") && Punctuation.hasComment(text);
        return ParsedValue.ofText(hasUnquotedComment ? formatEndpointNames(pattern.toString()) : text);
    }

    /** Returns one literal name for each HTTP method of {@code endpoint}, which has no variable or wildcard. */
    private static String formatEndpointNames(String endpoint) {
        int spaceIndex = endpoint.indexOf(' ');
        String path = ResourcePattern.computeIndexKey(endpoint.substring(spaceIndex + 1));
        return Arrays.stream(endpoint.substring(0, spaceIndex).split("\\|", -1))
                .map(method -> ResourcePatternParser.formatLiteral(method + " " + path))
                .collect(joining(", "));
    }

    private static ParsedValue migrateCondition(ListTokenizer tokenizer) throws SyntaxException {
        String attributeName = ConditionParser.readAttributeName(tokenizer);
        var condition = new StringJoiner("|", AttributeParser.formatName(attributeName) + " is ", "");
        do {
            condition.add(
                    tokenizer.isNext('\'')
                            ? ListTokenizer.quote(tokenizer.readQuoted(VALUE_DELIMITERS))
                            : migrateUnquoted(attributeName, tokenizer.readUntil(VALUE_DELIMITERS)));
        } while (tokenizer.tryConsume('|'));
        return ParsedValue.ofText(condition.toString());
    }

    /** A value that was an error must not become a valid literal, so it is returned unchanged. */
    private static String migrateUnquoted(String attributeName, String text) {
        return ConditionParser.isMalformedValue(text) || (!text.contains("*") && CidrBlock.isCidrNotation(text))
                ? text
                : ConditionParser.formatGlob(attributeName, text);
    }
}
