package io.sluice.internal.parse;

import io.sluice.rule.Attribute;
import io.sluice.rule.Attribute.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Parses an {@link Attribute}: {@code kind} or {@code kind:selector}. */
public final class AttributeParser {
    private static final int MAX_SELECTOR_LENGTH = 256;
    private static final Pattern HTTP_TOKEN = Pattern.compile("[\\w!#$%&*+.^`|~-]+");
    private static final Pattern PRINTABLE_NAME = Pattern.compile("[^\\p{Z}\\p{C},]+");
    /** In an unquoted name, an operator or a quote would silently select a value that no call has. */
    private static final Pattern OPERATOR_OR_QUOTE = Pattern.compile("[+|&;*=\"\u2018\u201C]|^[!']|\\\\$");
    /** An argument index from 0 to 254, followed by any number of property accesses. */
    private static final Pattern ARGUMENT_PATH =
            Pattern.compile("(0|[1-9]\\d?|1\\d\\d|2[0-4]\\d|25[0-4])(\\.[\\p{L}_$][\\p{L}\\p{N}_$]*+)*+");

    private static final List<String> KIND_NAMES = Arrays.stream(Kind.values())
            .map(kind -> kind.name().toLowerCase(Locale.ROOT))
            .toList();

    private AttributeParser() {}

    /** Returns the text of the attribute {@code kind} or {@code kind:selector}, with quotes only if necessary. */
    public static String formatName(String name) {
        int selectorIndex = name.indexOf(':') + 1;
        String selector = Strings.trim(name.substring(selectorIndex));
        boolean requiresQuotes =
                selectorIndex > 0 && OPERATOR_OR_QUOTE.matcher(selector).find();
        return name.substring(0, selectorIndex) + (requiresQuotes ? ListTokenizer.quote(selector) : selector);
    }

    /** Returns the canonical text of {@code attribute}. */
    static String format(Attribute attribute) {
        return formatName(attribute.name());
    }

    static Attribute parse(String text) throws SyntaxException {
        int colonIndex = text.indexOf(':');
        boolean hasSelector = colonIndex >= 0;
        String kindName =
                Strings.trim(hasSelector ? text.substring(0, colonIndex) : text).toLowerCase(Locale.ROOT);
        if (!KIND_NAMES.contains(kindName)) {
            throw new SyntaxException(
                    text,
                    "is not an attribute; expected resource, ip, principal, role, caller, via, header:X, query:x,"
                            + " path:x, cookie:x, arg:0 or bean:name, with a comma between attributes"
                            + NameSuggester.formatSuggestion(kindName, KIND_NAMES));
        }
        Kind kind = Kind.valueOf(kindName.toUpperCase(Locale.ROOT));
        String selector = hasSelector ? Strings.trim(text.substring(colonIndex + 1)) : "";
        if (selector.startsWith("'")) {
            selector = unquoteSelector(text, selector);
        } else if (OPERATOR_OR_QUOTE.matcher(selector).find()) {
            throw new SyntaxException(
                    text,
                    "is not one attribute; use a comma between attributes, as in header:X-Tenant, ip, or single quotes"
                            + " around a literal name, as in " + formatName(text));
        }
        String namedForm = kindName + ":name, with no space in the name";
        String expectedForm = switch (kind) {
            case RESOURCE, IP, PRINCIPAL, ROLE, CALLER, VIA -> hasSelector ? kindName + " without a colon" : null;
            case HEADER, COOKIE -> isValidSelector(selector, HTTP_TOKEN) ? null : namedForm;
            case QUERY, PATH, BEAN -> isValidSelector(selector, PRINTABLE_NAME) ? null : namedForm;
            case ARG -> isValidSelector(selector, ARGUMENT_PATH) ? null : "arg:0 or arg:0.tenantId";
        };
        if (expectedForm != null) {
            throw new SyntaxException(text, "is not an attribute; expected " + expectedForm);
        }
        return new Attribute(kind, hasSelector ? kindName + ":" + selector : kindName);
    }

    private static String unquoteSelector(String text, String selector) throws SyntaxException {
        String unquoted = Punctuation.unquote(selector);
        if (unquoted.equals(selector)) {
            throw new SyntaxException(text, "is not an attribute; expected a closing quote at the end of the name");
        }
        return unquoted;
    }

    private static boolean isValidSelector(String selector, Pattern syntax) {
        return selector.length() <= MAX_SELECTOR_LENGTH
                && syntax.matcher(selector).matches();
    }
}
