package io.sluice.internal.plan;

import io.sluice.Call;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The attributes of a call, captured on the calling thread so that any thread can evaluate the call after a reload. */
public final class CallSnapshot implements Call {
    private final Map<String, @Nullable String> singleValues = new HashMap<>();
    private final Map<String, List<String>> multipleValues = new HashMap<>();

    /** Null after the capture. An attribute that was not read until then is missing. */
    private @Nullable Call original;

    private CallSnapshot(Call original) {
        this.original = original;
    }

    /** Returns a call that has the attributes that {@code reader} reads, and runs no application code. */
    public static Call captureAttributes(Call call, Consumer<Call> reader) {
        if (isImmutable(call)) {
            return call;
        }
        CallSnapshot snapshot = new CallSnapshot(call);
        reader.accept(snapshot);
        snapshot.original = null;
        return snapshot;
    }

    @Override
    public @Nullable String value(String attribute) {
        if (original != null && !singleValues.containsKey(attribute)) {
            singleValues.put(attribute, original.value(attribute));
        }
        List<String> values = multipleValues.getOrDefault(attribute, List.of());
        return singleValues.getOrDefault(attribute, values.isEmpty() ? null : values.getFirst());
    }

    @Override
    public List<String> values(String attribute) {
        if (original != null) {
            multipleValues.computeIfAbsent(attribute, original::values);
        }
        List<String> values = multipleValues.get(attribute);
        return values != null ? values : Call.super.values(attribute);
    }

    /** Returns whether reading {@code call} runs no application code, so that it can be kept with all its attributes. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean isImmutable(Call call) {
        return call instanceof AttributeCall(String _, Object value, Call delegate)
                ? (value == null || value instanceof String) && isImmutable(delegate)
                : call == Call.EMPTY || call instanceof CallSnapshot;
    }
}
