package io.sluice.internal.parse;

import static java.util.stream.Collectors.joining;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The properties of one rule, or the global properties. Call {@link #addEntry} for each entry, then
 * {@link #parseValues} once, then the getters. A property with an invalid value still counts as set, so that one
 * mistake causes one validation error.
 */
final class ConfigSection {
    private static final int MAX_VALUE_LENGTH = 1 << 20;
    private static final String LIST_SEPARATOR = ", ";
    private static final Map<ConfigKey, Object> DEFAULTS = parseDefaults();

    private final String ruleId;
    private final BoundedErrorSink errors;
    /** For each property, either one entry under {@link PropertyName#NO_INDEX} or list elements under their indexes. */
    private final Map<ConfigKey, NavigableMap<Integer, ConfigEntry>> entries = new EnumMap<>(ConfigKey.class);
    /** The values of the valid properties. */
    private final Map<ConfigKey, List<ParsedValue>> values = new EnumMap<>(ConfigKey.class);

    /** Creates an empty section; {@code ruleId} is empty for the global properties. */
    ConfigSection(String ruleId, BoundedErrorSink errors) {
        this.ruleId = ruleId;
        this.errors = errors;
    }

    private static Map<ConfigKey, Object> parseDefaults() {
        var defaults = new EnumMap<ConfigKey, Object>(ConfigKey.class);
        for (ConfigKey property : ConfigKey.values()) {
            String text = property.getDefaultValue();
            try {
                if (!text.isEmpty()) {
                    defaults.put(
                            property,
                            property.getValueType().parse(text).getFirst().value());
                }
            } catch (SyntaxException e) {
                throw new IllegalStateException("Invalid default value of " + property.getName() + ": " + text, e);
            }
        }
        return Collections.unmodifiableMap(defaults);
    }

    /**
     * Adds {@code entry}, which replaces an earlier entry for the property. Replacing an entry of the same origin is a
     * validation error. A value without an index replaces a whole indexed list, and the reverse.
     */
    void addEntry(PropertyName name, ConfigEntry entry) {
        var entriesByIndex = entries.computeIfAbsent(name.configKey(), _ -> new TreeMap<>());
        boolean changesNotation = !entriesByIndex.isEmpty()
                && (name.index() == PropertyName.NO_INDEX) != entriesByIndex.containsKey(PropertyName.NO_INDEX);
        ConfigEntry replaced =
                changesNotation ? entriesByIndex.firstEntry().getValue() : entriesByIndex.get(name.index());
        if (replaced != null && replaced.origin().equals(entry.origin())) {
            errors.reportDuplicate(entry, replaced);
        }
        if (changesNotation) {
            entriesByIndex.clear();
        }
        // The last byte of a misdecoded character can be a no-break space; trimming it would hide the encoding error.
        String value = Strings.isMisdecoded(entry.value()) ? entry.value() : Strings.trim(entry.value());
        entriesByIndex.put(name.index(), new ConfigEntry(name.toString(), value, entry.origin()));
    }

    /** Removes the entries with an empty value, which unset their property, and parses the others. */
    void parseValues() {
        entries.forEach((property, entriesByIndex) ->
                entriesByIndex.values().removeIf(entry -> ValueText.isEmpty(property, entry.value())));
        entries.values().removeIf(Map::isEmpty);
        entries.forEach((property, entriesByIndex) -> parseProperty(property, entriesByIndex.values()));
    }

    private void parseProperty(ConfigKey property, Collection<ConfigEntry> propertyEntries) {
        var parsedValues = new ArrayList<ParsedValue>();
        boolean valid = true;
        long canonicalLength = -LIST_SEPARATOR.length();
        for (ConfigEntry entry : propertyEntries) {
            try {
                checkLength(entry.value().length());
                for (ParsedValue value : parseValue(property, entry.value())) {
                    parsedValues.add(value);
                    canonicalLength +=
                            LIST_SEPARATOR.length() + value.canonicalText().length();
                }
                // The canonical text joins all elements, and must be parsable too.
                checkLength(canonicalLength);
            } catch (SyntaxException e) {
                errors.reportError(entry, e.getMessage());
                valid = false;
            }
        }
        if (valid) {
            values.put(property, parsedValues);
        }
    }

    private static void checkLength(long length) throws SyntaxException {
        if (length > MAX_VALUE_LENGTH) {
            throw new SyntaxException(
                    "is longer than " + MAX_VALUE_LENGTH + " characters; split it among several rules");
        }
    }

    private static List<ParsedValue> parseValue(ConfigKey property, String value) throws SyntaxException {
        return property.getValueType().parse(ValueText.decodeValue(property, value)).stream()
                .map(parsed -> new ParsedValue(parsed.value(), ValueText.encodeValue(property, parsed.canonicalText())))
                .toList();
    }

    String getRuleId() {
        return ruleId;
    }

    /** Reports a validation error in {@code property}, which is set. */
    void reportError(ConfigKey property, String message) {
        errors.accept(new ValidationError(property.getFullName(ruleId), getOrigin(property), message));
    }

    /** Returns the properties that are set, in the order of the table. */
    List<ConfigKey> getConfiguredProperties() {
        return List.copyOf(entries.keySet());
    }

    boolean isSet(ConfigKey property) {
        return entries.containsKey(property);
    }

    boolean isAnySet(ConfigKey... properties) {
        for (ConfigKey property : properties) {
            if (isSet(property)) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether {@code property} is set to a value that failed to parse. */
    boolean isInvalid(ConfigKey property) {
        return isSet(property) && !values.containsKey(property);
    }

    String getOrigin(ConfigKey property) {
        var entriesByIndex = entries.get(property);
        return entriesByIndex == null
                ? ""
                : entriesByIndex.firstEntry().getValue().origin();
    }

    /** Returns the canonical text of each valid property by {@link ConfigKey#getName()}, in the order of the table. */
    Map<String, String> toCanonicalMap() {
        var properties = new LinkedHashMap<String, String>();
        values.forEach((property, elements) -> properties.put(
                property.getName(),
                elements.stream().map(ParsedValue::canonicalText).collect(joining(LIST_SEPARATOR))));
        return Collections.unmodifiableMap(properties);
    }

    /** Returns the value of {@code property} or else its default; null if that is absent or not of {@code type}. */
    <T> @Nullable T getValue(ConfigKey property, Class<T> type) {
        List<ParsedValue> elements = values.get(property);
        Object value =
                elements == null ? DEFAULTS.get(property) : elements.getFirst().value();
        return type.isInstance(value) ? type.cast(value) : null;
    }

    /** Returns the elements of {@code property} that are of {@code type}. */
    <T> List<T> getList(ConfigKey property, Class<T> type) {
        return values.getOrDefault(property, List.of()).stream()
                .map(ParsedValue::value)
                .filter(type::isInstance)
                .map(type::cast)
                .toList();
    }

    /** Returns whether the value of {@code property}, or else its default, is {@code keyword}. */
    boolean hasKeyword(ConfigKey property, String keyword) {
        return keyword.equals(getValue(property, String.class));
    }

    boolean getBoolean(ConfigKey property) {
        return hasKeyword(property, "true");
    }

    /** Maps a keyword such as {@code token-bucket} to the constant {@code TOKEN_BUCKET}. Requires a default. */
    <E extends Enum<E>> E getEnum(ConfigKey property, Class<E> type) {
        String keyword = Objects.requireNonNull(getValue(property, String.class));
        return Enum.valueOf(type, keyword.toUpperCase(Locale.ROOT).replace('-', '_'));
    }

    // The numeric getters return zero for a property that has neither a valid value nor a default.

    long getLong(ConfigKey property) {
        return Objects.requireNonNullElse(getValue(property, Long.class), 0L);
    }

    int getInt(ConfigKey property) {
        return Math.toIntExact(getLong(property));
    }

    double getDouble(ConfigKey property) {
        return Objects.requireNonNullElse(getValue(property, Double.class), 0.0);
    }

    Duration getDuration(ConfigKey property) {
        return Objects.requireNonNullElse(getValue(property, Duration.class), Duration.ZERO);
    }
}
