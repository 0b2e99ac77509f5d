package io.sluice.console.http;

import jakarta.json.JsonException;
import jakarta.json.JsonObject;
import jakarta.json.spi.JsonProvider;
import jakarta.json.stream.JsonGenerator;
import jakarta.json.stream.JsonParser;
import java.io.StringReader;
import java.io.StringWriter;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;
import java.util.Map;

/** Reads and writes JSON with the server's JSON Processing provider, so that no bundled copy can conflict with it. */
public final class JsonCodec {
    // Cached because the lookup scans the class path, which the static methods of Json do on every call.
    private static final JsonProvider PROVIDER = JsonProvider.provider();

    private JsonCodec() {}

    /** Writes durations as milliseconds, instants as ISO-8601, enum constants in kebab case, and NaN as null. */
    public static String toJson(Object value) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = PROVIDER.createGenerator(text)) {
            writeValue(json, value);
        }
        return text.toString();
    }

    /** Parses {@code text} as exactly one JSON object, or throws {@link JsonException}. */
    public static JsonObject parseObject(String text) {
        try (JsonParser json = PROVIDER.createParser(new StringReader(text))) {
            if (json.next() != JsonParser.Event.START_OBJECT) {
                throw new JsonException("the top-level value is not an object");
            }
            JsonObject object = json.getObject();
            if (json.hasNext()) {
                throw new JsonException("unexpected content follows the object");
            }
            return object;
        } catch (RuntimeException e) {
            // Providers throw other exception types for empty input, excessive nesting and very large numbers.
            throw new JsonException(e.getMessage(), e);
        }
    }

    private static void writeValue(JsonGenerator json, Object value) {
        switch (value) {
            case String text -> json.write(text);
            case Boolean flag -> json.write(flag);
            case Double _, Float _ -> writeNumber(json, ((Number) value).doubleValue());
            case Number integer -> json.write(integer.longValue());
            case Duration duration -> json.write(duration.toMillis());
            case Instant time -> json.write(time.toString());
            case Enum<?> constant -> json.write(formatEnum(constant));
            case JsonFields fields -> writeValue(json, fields.values);
            case Map<?, ?> map -> {
                json.writeStartObject();
                map.forEach((name, field) -> writeValue(json.writeKey(name.toString()), field));
                json.writeEnd();
            }
            case Iterable<?> items -> {
                json.writeStartArray();
                items.forEach(item -> writeValue(json, item));
                json.writeEnd();
            }
            case float[] numbers -> {
                json.writeStartArray();
                for (float number : numbers) {
                    writeNumber(json, number);
                }
                json.writeEnd();
            }
            default -> throw new IllegalArgumentException("Unsupported type of JSON value: " + value.getClass());
        }
    }

    private static void writeNumber(JsonGenerator json, double number) {
        if (Double.isFinite(number)) {
            json.write(Math.rint(number * 10_000) / 10_000);
        } else {
            json.writeNull();
        }
    }

    private static String formatEnum(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
