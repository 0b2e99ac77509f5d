package io.sluice.sentinel;

import io.sluice.rule.ValidationError;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.TokenStreamFactory;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.core.util.JsonRecyclerPools;

/** Reads and writes the JSON syntax of Sentinel's rules. */
final class JsonCodec {
    private static final int MAX_ENTRIES = 20_000;
    private static final int MAX_TOKENS = 600_000;
    private static final int MAX_DEPTH = 16;
    private static final JsonFactory JSON_FACTORY = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    // NaN then fails as a validation error that names its field, not as a syntax error.
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
                    JsonReadFeature.ALLOW_SINGLE_QUOTES,
                    JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MAX_DEPTH)
                    .maxTokenCount(MAX_TOKENS)
                    .build())
            // The factory must retain no names or buffers after a file is read.
            .disable(TokenStreamFactory.Feature.CANONICALIZE_PROPERTY_NAMES)
            .recyclerPool(JsonRecyclerPools.nonRecyclingPool())
            .build();

    private JsonCodec() {}

    /**
     * Reads one object or an array of objects. On a syntax error, reports it and returns an empty list.
     *
     * @param emptyAllowed whether text that has only whitespace and comments is an empty list
     */
    static List<SentinelEntry> readEntries(
            String json, String fileName, boolean emptyAllowed, Consumer<ValidationError> errors) {
        try (JsonParser parser = JSON_FACTORY.createParser(ObjectReadContext.empty(), json)) {
            try {
                return parser.nextToken() == null && emptyAllowed ? List.of() : readDocument(parser, fileName);
            } catch (JacksonException e) {
                var location = e.getLocation() == null ? parser.currentLocation() : e.getLocation();
                errors.accept(new ValidationError(
                        fileName,
                        fileName + ":" + location.getLineNr(),
                        "cannot be read as Sentinel's JSON at line " + location.getLineNr() + ", column "
                                + location.getColumnNr() + ": " + e.getOriginalMessage()));
                return List.of();
            }
        }
    }

    private static List<SentinelEntry> readDocument(JsonParser parser, String fileName) {
        var entries = new ArrayList<SentinelEntry>();
        if (parser.currentToken() == JsonToken.START_ARRAY) {
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                entries.add(readEntry(parser, entries.size() + 1, fileName));
            }
        } else {
            entries.add(readEntry(parser, 1, fileName));
        }
        if (parser.nextToken() != null) {
            throw new StreamReadException(parser, "unexpected content after the rules; put all rules in one list");
        }
        return entries;
    }

    private static SentinelEntry readEntry(JsonParser parser, int position, String fileName) {
        if (parser.currentToken() != JsonToken.START_OBJECT) {
            throw new StreamReadException(parser, "expected a rule in { }, a list of rules in [ ], or [] for none");
        }
        if (position > MAX_ENTRIES) {
            throw new StreamReadException(parser, "the file contains more than " + MAX_ENTRIES + " rules");
        }
        String origin = fileName + ":" + parser.currentTokenLocation().getLineNr();
        return new SentinelEntry(readObject(parser), position, origin).unwrapDashboardRecord();
    }

    private static Map<String, Object> readObject(JsonParser parser) {
        var fields = new HashMap<String, Object>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String field = parser.currentName();
            parser.nextToken();
            Object value = readValue(parser);
            if (value != null && fields.put(SentinelEntry.normalizeFieldName(field), value) != null) {
                throw new StreamReadException(
                        parser, "the field " + SentinelEntry.quoteForMessage(field) + " is repeated; remove one");
            }
        }
        return Map.copyOf(fields);
    }

    private static @Nullable Object readValue(JsonParser parser) {
        return switch (parser.currentToken()) {
            case VALUE_NULL -> null;
            case START_OBJECT -> readObject(parser);
            case START_ARRAY -> readArray(parser);
            default -> parser.getString();
        };
    }

    private static List<Object> readArray(JsonParser parser) {
        var elements = new ArrayList<Object>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Object element = readValue(parser);
            if (element != null) {
                elements.add(element);
            }
        }
        return List.copyOf(elements);
    }

    /** Writes an array of objects, whose values are strings, numbers, booleans or nested maps. */
    static String writeEntries(Iterable<Map<String, Object>> entries) {
        var json = new StringWriter();
        try (JsonGenerator generator = JSON_FACTORY.createGenerator(ObjectWriteContext.empty(), json)) {
            generator.writeStartArray();
            entries.forEach(entry -> writeValue(generator, entry));
            generator.writeEndArray();
        }
        return json.toString();
    }

    private static void writeValue(JsonGenerator generator, Object value) {
        switch (value) {
            case Map<?, ?> fields -> {
                generator.writeStartObject();
                fields.forEach((name, fieldValue) -> writeValue(generator.writeName(name.toString()), fieldValue));
                generator.writeEndObject();
            }
            case BigDecimal number -> generator.writeNumber(RuleDraft.formatNumber(number));
            case Number number -> generator.writeNumber(number.longValue());
            case Boolean flag -> generator.writeBoolean(flag);
            default -> generator.writeString(value.toString());
        }
    }
}
