package io.sluice.internal.parse;

import static java.util.stream.Collectors.joining;

import io.sluice.internal.match.CidrBlock;
import io.sluice.internal.match.ConditionValue;
import io.sluice.internal.parse.ListTokenizer.QuotedText;
import io.sluice.rule.Attribute;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses and formats conditions: {@code <attribute> is <value>|<value>}. */
public final class ConditionParser {
    /** Operators and quotes that the grammar lacks. Taken as part of a value, they would silently never match. */
    private static final Pattern UNSUPPORTED_SYNTAX =
            Pattern.compile("^not\\s|\\s(is|or)\\s|^\".*\"$|^[\u2018\u201C]", Pattern.CASE_INSENSITIVE);

    /** A negation, a comparison, a conjunction, a statement terminator, or a backslash that became an escape. */
    private static final Pattern OPERATOR = Pattern.compile("^[!<>=~]|\\s&&\\s|;$|\\p{Cntrl}");

    /** Comment markers that {@link Punctuation} takes as text. The semicolon in {@code X11; Linux} is not one. */
    private static final Pattern COMMENT_MARKER = Pattern.compile("[\\s\\h](?://|;)|(?:#|//)[\\s\\h]");

    /**
     * An anchor, a group, a character class, a quantifier or SQL's wildcards. The {@code .*} in {@code api.*} and
     * {@code 1.*} is a dot and a wildcard; at the start, after punctuation or before a letter, it is not.
     */
    private static final Pattern REGEX_SYNTAX = Pattern.compile("^\\^|.\\$$|^\\((?:\\?|[^)]*+$)|^%.++(?<=%)$"
            + "|\\[\\^?(?:\\w-\\w)++[\\w.-]{0,9}]|\\\\(?:\\.|[dws][+{])|\\.\\+"
            + "|(?<![\\p{L}\\p{N}*])\\.\\*|\\.\\*\\p{L}");

    /** A product name in a User-Agent is followed by a slash, so {@code curl.*} there is a regular expression. */
    private static final Pattern WORD_AND_DOT_WILDCARD = Pattern.compile("^[^*]*\\p{L}\\.\\*");

    private static final Pattern ADDRESS_GLOB = Pattern.compile("[\\p{XDigit}:.*]+");
    static final String VALUE_DELIMITERS = "|,";

    private ConditionParser() {}

    /** Returns the text of a condition value that matches exactly {@code value}, quoted only if necessary. */
    public static String formatLiteral(String value) {
        return requiresQuotes(value) ? ListTokenizer.quote(value) : value;
    }

    /** Returns the text of a value in which each {@code *} of {@code glob} is a wildcard, quoted only if necessary. */
    public static String formatGlob(String attributeName, String glob) {
        if (!glob.contains("*")) {
            return formatLiteral(glob);
        }
        return ListTokenizer.requiresQuotes(glob, VALUE_DELIMITERS) || findAmbiguity(attributeName, glob) != null
                ? ListTokenizer.quoteGlob(glob)
                : glob;
    }

    /** Returns the canonical text of {@code condition}. */
    static String format(ParsedCondition condition) {
        return condition.values().stream()
                .map(value -> formatValue(condition.attribute(), value))
                .collect(joining("|", AttributeParser.format(condition.attribute()) + " is ", ""));
    }

    static ParsedCondition parse(ListTokenizer tokenizer) throws SyntaxException {
        Attribute attribute = AttributeParser.parse(readAttributeName(tokenizer));
        var values = new ArrayList<ConditionValue>();
        do {
            values.add(
                    tokenizer.isNext('\'')
                            ? parseQuoted(attribute, tokenizer.readQuotedGlob(VALUE_DELIMITERS))
                            : parseUnquoted(attribute, tokenizer.readUntil(VALUE_DELIMITERS)));
        } while (tokenizer.tryConsume('|'));
        return new ParsedCondition(attribute, List.copyOf(values));
    }

    /** Consumes {@code <attribute> is}, and returns the text of the attribute. */
    static String readAttributeName(ListTokenizer tokenizer) throws SyntaxException {
        String attributeName = tokenizer.readWord();
        Punctuation.checkNoComment(attributeName);
        if (attributeName.endsWith(":")) {
            attributeName += tokenizer.readWord();
        }
        String operator = tokenizer.readWord();
        if (!operator.equalsIgnoreCase("is")) {
            throw new SyntaxException(
                    Strings.trim(attributeName + " " + operator + " " + tokenizer.readElement()),
                    "is not a condition; expected <attribute> is <value>|<value>, with single quotes around a value"
                            + " that contains a comma");
        }
        return attributeName;
    }

    /** Returns whether {@code text} is empty or has an operator that is written as a word, or the wrong quotes. */
    static boolean isMalformedValue(String text) {
        return text.isEmpty() || UNSUPPORTED_SYNTAX.matcher(text).find();
    }

    /** Parses an address or a CIDR block, as {@code ip} conditions and {@code sluice.trusted-proxies} contain them. */
    static CidrBlock parseCidrBlock(String text) throws SyntaxException {
        CidrBlock block = CidrBlock.tryParse(text);
        if (block == null) {
            throw new SyntaxException(
                    text,
                    "is not an IP address or a CIDR block; use a value such as 192.0.2.7, 10.0.0.0/8 or 2001:db8::/32");
        }
        return block;
    }

    private static String formatValue(Attribute attribute, ConditionValue value) {
        if (value.block() != null) {
            return value.text();
        }
        return value.wildcard() ? formatGlob(attribute.name(), value.text()) : formatLiteral(value.text());
    }

    private static boolean requiresQuotes(String value) {
        return ListTokenizer.requiresQuotes(value, "*|,'")
                || CidrBlock.isCidrNotation(value)
                || findAmbiguity("", value) != null;
    }

    /** Returns the message for unquoted {@code text} that has a second meaning, or null if it has none. */
    private static @Nullable String findAmbiguity(String attributeName, String text) {
        if (UNSUPPORTED_SYNTAX.matcher(text).find() || OPERATOR.matcher(text).find()) {
            return "is not a single value; use | between values, a comma between conditions, unless or deny to negate,"
                    + " and single quotes around a literal value";
        }
        if (COMMENT_MARKER.matcher(text).find()) {
            return "has a part that may be a comment; move a comment to its own line, or write "
                    + Strings.truncate(ListTokenizer.quoteGlob(text)) + " for this text";
        }
        if (REGEX_SYNTAX.matcher(text).find()
                || (attributeName.equalsIgnoreCase("header:User-Agent")
                        && WORD_AND_DOT_WILDCARD.matcher(text).lookingAt())) {
            return "has the syntax of a regular expression or an SQL pattern, which a condition does not evaluate; use"
                    + " * as the wildcard, as in *bot*, or write " + Strings.truncate(ListTokenizer.quoteGlob(text))
                    + " for this text";
        }
        return null;
    }

    private static ConditionValue parseQuoted(Attribute attribute, QuotedText quoted) throws SyntaxException {
        return quoted.glob() && acceptsGlob(attribute, quoted.text())
                ? ConditionValue.ofGlob(quoted.text())
                : parseLiteral(attribute, quoted.text());
    }

    private static boolean acceptsGlob(Attribute attribute, String glob) {
        return attribute.kind() != Attribute.Kind.IP
                || ADDRESS_GLOB.matcher(glob).matches();
    }

    private static ConditionValue parseLiteral(Attribute attribute, String text) throws SyntaxException {
        return attribute.kind() == Attribute.Kind.IP ? parseBlockValue(text) : ConditionValue.ofLiteral(text);
    }

    private static ConditionValue parseUnquoted(Attribute attribute, String text) throws SyntaxException {
        if (text.isEmpty()) {
            throw new SyntaxException(
                    attribute.name() + " is", "is missing a value; use * for any value, or '' for the empty string");
        }
        if (findAmbiguity(attribute.name(), text) instanceof String message) {
            throw new SyntaxException(text, message);
        }
        if (text.contains("*") && acceptsGlob(attribute, text)) {
            return ConditionValue.ofGlob(text);
        }
        return CidrBlock.isCidrNotation(text) ? parseBlockValue(text) : parseLiteral(attribute, text);
    }

    private static ConditionValue parseBlockValue(String text) throws SyntaxException {
        return ConditionValue.ofBlock(parseCidrBlock(Strings.trim(text)));
    }
}
