package io.sluice.sentinel;

import io.sluice.rule.ValidationError;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One JSON object, read as leniently as Sentinel's loader reads it: a number may be quoted, and a null or blank field
 * is absent. A getter without a default throws if its field is absent.
 *
 * @param fields by {@linkplain #normalizeFieldName normalized} name; a value is a string, a list or a map of this form
 * @param position the 1-based position of the rule in its file
 * @param origin {@code file:line}
 */
record SentinelEntry(Map<?, ?> fields, int position, String origin) {
    private static final int MAX_DISPLAY_LENGTH = 100;
    /** Digits and exponent are bounded, because arithmetic on a number such as 1e999999999 would not terminate. */
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})([eE][+-]?\\d{1,3})?");

    /** Returns the entry that results from writing {@code exportedFields} as JSON and reading it back. */
    static SentinelEntry fromExportedFields(Map<?, ?> exportedFields, int position) {
        var fields = new HashMap<String, Object>();
        exportedFields.forEach((name, value) -> fields.put(
                normalizeFieldName(name.toString()),
                value instanceof Map<?, ?> nested ? fromExportedFields(nested, position).fields : value.toString()));
        return new SentinelEntry(fields, position, "");
    }

    /** Sentinel's loader ignores case, underscores and hyphens in field names. */
    static String normalizeFieldName(String field) {
        return field.strip().toLowerCase(Locale.ROOT).replace("_", "").replace("-", "");
    }

    /** Returns {@code text} truncated and in double quotes. */
    static String quoteForMessage(String text) {
        return '"' + (text.length() <= MAX_DISPLAY_LENGTH ? text : text.substring(0, MAX_DISPLAY_LENGTH) + "...") + '"';
    }

    /** Returns the object in the {@code rule} field, as Sentinel's dashboard saves it, or else this entry. */
    SentinelEntry unwrapDashboardRecord() {
        return fields.get("rule") instanceof Map<?, ?> rule ? new SentinelEntry(rule, position, origin) : this;
    }

    ValidationError createError(String message) {
        String resourceSuffix =
                fields.get("resource") instanceof String resource ? " on " + quoteForMessage(resource) : "";
        return new ValidationError("rule " + position + resourceSuffix, origin, message);
    }

    boolean hasAnyField(String... names) {
        return Arrays.stream(names).anyMatch(name -> findValue(name) != null);
    }

    private @Nullable Object findValue(String field) {
        Object value = fields.get(normalizeFieldName(field));
        return value instanceof String text && text.isBlank() ? null : value;
    }

    /** Returns the string with its surrounding whitespace, which is significant in an argument's value. */
    String getRawString(String field) throws TranslationException {
        return switch (fields.get(normalizeFieldName(field))) {
            case null -> throw new TranslationException(field, "is missing; add it");
            case String text -> text;
            default -> throw new TranslationException(field, "is a list or an object; expected a single value");
        };
    }

    String getString(String field) throws TranslationException {
        if (!hasAnyField(field)) {
            throw new TranslationException(field, "is missing; add it");
        }
        return getRawString(field).strip();
    }

    String getString(String field, String defaultValue) throws TranslationException {
        return hasAnyField(field) ? getString(field) : defaultValue;
    }

    boolean getBoolean(String field, boolean defaultValue) throws TranslationException {
        String text = getString(field, String.valueOf(defaultValue));
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "1" -> true;
            case "false", "0" -> false;
            default -> throw new TranslationException(field, quoteForMessage(text) + " is not true or false");
        };
    }

    BigDecimal getNumber(String field) throws TranslationException {
        String text = getString(field);
        if (!NUMBER.matcher(text).matches()) {
            throw new TranslationException(
                    field, quoteForMessage(text) + " is not a number; use a value such as 10 or 0.5");
        }
        return new BigDecimal(text);
    }

    BigDecimal getNonNegativeNumber(String field) throws TranslationException {
        BigDecimal number = getNumber(field);
        if (number.signum() < 0) {
            throw new TranslationException(field, "is " + getString(field) + "; expected a non-negative number");
        }
        return number;
    }

    int getInt(String field, int min, int max) throws TranslationException {
        BigDecimal number = getNumber(field);
        if (number.stripTrailingZeros().scale() > 0
                || number.compareTo(BigDecimal.valueOf(min)) < 0
                || number.compareTo(BigDecimal.valueOf(max)) > 0) {
            throw new TranslationException(
                    field, "is " + getString(field) + "; expected an integer from " + min + " to " + max);
        }
        return number.intValueExact();
    }

    int getIntOrDefault(String field, int defaultValue, int min) throws TranslationException {
        return hasAnyField(field) ? getInt(field, min, Integer.MAX_VALUE) : defaultValue;
    }

    /** Returns one of Sentinel's enumeration codes, from 0 to {@code maxCode}. */
    int getCode(String field, int defaultCode, int maxCode) throws TranslationException {
        return hasAnyField(field) ? getInt(field, 0, maxCode) : defaultCode;
    }

    /** Returns the object in {@code field}; an empty object if the field is absent. */
    SentinelEntry getObject(String field) throws TranslationException {
        Object value = findValue(field);
        return toNestedEntry(field, value == null ? Map.of() : value);
    }

    /** Returns the objects in {@code field}, which may be absent, one object or a list. */
    List<SentinelEntry> getObjects(String field) throws TranslationException {
        List<?> elements = switch (findValue(field)) {
            case null -> List.of();
            case List<?> list -> list;
            case Object value -> List.of(value);
        };
        var entries = new ArrayList<SentinelEntry>();
        for (Object element : elements) {
            entries.add(toNestedEntry(field, element));
        }
        return entries;
    }

    private SentinelEntry toNestedEntry(String field, Object value) throws TranslationException {
        if (value instanceof Map<?, ?> nestedFields) {
            return new SentinelEntry(nestedFields, position, origin);
        }
        throw new TranslationException(field, "contains a value that is not an object; enclose its fields in { }");
    }
}
