package io.sluice.model;

import io.sluice.Call;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A call with multi-valued attributes, which records each read. */
public final class RecordingCall implements Call {
    private final Map<String, List<String>> attributes;
    private final List<String> reads = new ArrayList<>();

    public RecordingCall(Map<String, List<String>> attributes) {
        this.attributes = attributes;
    }

    @Override
    public @Nullable String value(String attribute) {
        List<String> values = values(attribute);
        return values.isEmpty() ? null : values.getFirst();
    }

    @Override
    public List<String> values(String attribute) {
        reads.add(attribute);
        return attributes.getOrDefault(attribute, List.of());
    }

    /** Returns the attribute name of each read since the previous invocation. */
    public List<String> drainReads() {
        List<String> drained = List.copyOf(reads);
        reads.clear();
        return drained;
    }
}
