package io.sluice.console.edit;

import io.sluice.internal.parse.ValueMigration;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The stored format of edits: a rule file whose {@code sluice.rule.} properties are the active edited values. The
 * properties under {@code edit.<rule id>.<sequence number>.}, which the rule parser ignores, hold each edit's property
 * names, author and timestamps, and the values that a later edit masks.
 */
final class EditCodec {
    private static final String FORMAT_PROPERTY = "edit.format";
    private static final String FORMAT_VERSION = "1";

    /**
     * Marks text whose values need no {@link ValueMigration}. It is a comment because release 0.1.0 rejects an unknown
     * property, and must still read the edits of upgraded nodes in its cluster.
     */
    private static final String SYNTAX_MARKER = "# Value syntax 2";

    private static final Pattern SYNTAX_MARKER_PREFIX = Pattern.compile(Pattern.quote(SYNTAX_MARKER) + "(?!\\d)");

    /** Stored files contain this exact text, so it is part of the format. */
    private static final String MANUAL_EDIT_AUTHOR = "hand, in the store";

    private static final Pattern RULE_PROPERTY = Pattern.compile("sluice\\.rule\\.([^.]+)\\.([^,]+)");
    private static final Pattern AUTHOR_PROPERTY = Pattern.compile("edit\\.([^.]+)\\.(\\d{1,9})\\.by");

    private EditCodec() {}

    static String encodeEdits(EditSet editSet) {
        Properties output = new Properties();
        output.put(FORMAT_PROPERTY, FORMAT_VERSION);
        for (StoredEdit edit : editSet.edits()) {
            String prefix = "edit." + edit.getId() + ".";
            List<StoredEdit> laterEdits = editSet.edits().stream()
                    .filter(other -> other.takesPrecedenceOver(edit))
                    .toList();
            edit.properties().forEach((property, value) -> {
                boolean masked =
                        laterEdits.stream().anyMatch(other -> other.toRuleEdit().affectsProperty(property));
                output.put(masked ? prefix + "hidden." + property : toFullName(edit.ruleId(), property), value);
            });
            output.put(prefix + "keys", String.join(",", edit.properties().keySet()));
            output.put(prefix + "whole", String.valueOf(edit.replacesRule()));
            output.put(prefix + "by", edit.author());
            output.put(prefix + "at", Objects.toString(edit.createdAt(), ""));
            output.put(prefix + "until", Objects.toString(edit.expiresAt(), ""));
        }
        StringWriter text = new StringWriter().append(SYNTAX_MARKER + ". Keep this line.\n");
        try {
            output.store(text, " Edits made in the Sluice console. They override the configured rules.");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    /** Throws {@link IllegalArgumentException} if encoding the result again would lose part of {@code text}. */
    static EditSet decodeEdits(String text) {
        Map<String, String> remaining = parseProperties(text);
        String formatVersion = remaining.remove(FORMAT_PROPERTY);
        if (formatVersion != null && !formatVersion.strip().equals(FORMAT_VERSION)) {
            throw new IllegalArgumentException(FORMAT_PROPERTY + " is " + formatVersion
                    + ", but this version of Sluice supports only format " + FORMAT_VERSION);
        }
        List<StoredEdit> edits = new ArrayList<>();
        for (String name : List.copyOf(remaining.keySet())) {
            Matcher matcher = AUTHOR_PROPERTY.matcher(name);
            if (matcher.matches()) {
                StoredEdit edit = consumeEdit(remaining, matcher.group(1), Integer.parseInt(matcher.group(2)));
                if (edit.replacesRule() || !edit.properties().isEmpty()) {
                    edits.add(edit);
                }
            }
        }
        EditSet consoleEdits = new EditSet(edits);
        groupManualProperties(remaining)
                .forEach((ruleId, properties) -> edits.add(new StoredEdit(
                        ruleId,
                        consoleEdits.getNextSequenceNumber(ruleId),
                        false,
                        properties,
                        MANUAL_EDIT_AUTHOR,
                        null,
                        null)));
        if (text.lines()
                .noneMatch(line -> SYNTAX_MARKER_PREFIX
                        .matcher(line.replace("\uFEFF", "").strip())
                        .lookingAt())) {
            edits.replaceAll(EditCodec::migrateEdit);
        }
        return new EditSet(edits);
    }

    private static StoredEdit migrateEdit(StoredEdit edit) {
        Map<String, String> properties = new HashMap<>(edit.properties());
        properties.replaceAll(
                (property, value) -> ValueMigration.migrateValue(toFullName(edit.ruleId(), property), value));
        return edit.withProperties(properties);
    }

    /** Removes the properties of one edit from {@code remaining}. */
    private static StoredEdit consumeEdit(Map<String, String> remaining, String ruleId, int sequenceNumber) {
        String prefix = "edit." + ruleId + "." + sequenceNumber + ".";
        Map<String, String> properties = new HashMap<>();
        for (String property : consumeValue(remaining, prefix + "keys").split(",", -1)) {
            String maskedName = prefix + "hidden." + property;
            String value =
                    remaining.remove(remaining.containsKey(maskedName) ? maskedName : toFullName(ruleId, property));
            if (value != null) {
                properties.put(property, value);
            }
        }
        return new StoredEdit(
                ruleId,
                sequenceNumber,
                Boolean.parseBoolean(consumeValue(remaining, prefix + "whole")),
                properties,
                consumeValue(remaining, prefix + "by"),
                consumeInstant(remaining, prefix + "at"),
                consumeInstant(remaining, prefix + "until"));
    }

    /** Groups by rule id the properties that no edit lists, which were therefore added manually. */
    private static Map<String, Map<String, String>> groupManualProperties(Map<String, String> remaining) {
        Map<String, Map<String, String>> propertiesByRuleId = new HashMap<>();
        remaining.forEach((name, value) -> {
            Matcher matcher = RULE_PROPERTY.matcher(name);
            if (!matcher.matches()) {
                throw new IllegalArgumentException(
                        "unexpected property '" + name + "'; only sluice.rule.<id>.<property> is allowed");
            }
            propertiesByRuleId
                    .computeIfAbsent(matcher.group(1), _ -> new HashMap<>())
                    .put(matcher.group(2), value);
        });
        return propertiesByRuleId;
    }

    private static String toFullName(String ruleId, String property) {
        return "sluice.rule." + ruleId + "." + property;
    }

    private static String consumeValue(Map<String, String> remaining, String name) {
        return Objects.requireNonNullElse(remaining.remove(name), "").strip();
    }

    private static @Nullable Instant consumeInstant(Map<String, String> remaining, String name) {
        String text = consumeValue(remaining, name);
        try {
            return text.isEmpty() ? null : Instant.parse(text);
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    name + " is '" + text + "'; expected a timestamp such as 2027-01-31T18:00:00Z, or an empty value",
                    e);
        }
    }

    private static Map<String, String> parseProperties(String text) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(text.replaceFirst("^\uFEFF", "")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Map<String, String> sortedProperties = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> sortedProperties.put(name, properties.getProperty(name)));
        return sortedProperties;
    }
}
