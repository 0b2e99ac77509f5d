package io.sluice.console.http;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A builder of a JSON object. Fields keep their insertion order. */
public final class JsonFields {
    final Map<String, Object> values = new LinkedHashMap<>();

    /** Adds a field, unless {@code value} is null. */
    public JsonFields with(String name, @Nullable Object value) {
        if (value != null) {
            values.put(name, value);
        }
        return this;
    }
}
