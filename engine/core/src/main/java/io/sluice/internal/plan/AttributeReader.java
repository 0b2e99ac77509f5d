package io.sluice.internal.plan;

import io.sluice.Call;
import io.sluice.rule.Attribute;
import io.sluice.rule.Condition;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the attributes of a call, and supplies the two that the engine defines: {@code resource} and {@code caller}.
 *
 * @param callerAttribute the attribute that {@code caller} falls back to when the call has no value for it
 */
record AttributeReader(String resource, @Nullable Attribute callerAttribute) {
    @Nullable
    String readValue(Call call, Attribute attribute) {
        if (attribute.kind() == Attribute.Kind.RESOURCE) {
            return resource;
        }
        String value = call.value(attribute.name());
        return value == null && findFallback(attribute) instanceof Attribute fallback
                ? readValue(call, fallback)
                : value;
    }

    boolean matchesAll(Call call, List<Condition> conditions, int fromIndex) {
        for (int i = fromIndex; i < conditions.size(); i++) {
            if (!matchesCondition(call, conditions.get(i))) {
                return false;
            }
        }
        return true;
    }

    boolean matchesAny(Call call, List<Condition> conditions) {
        for (int i = 0; i < conditions.size(); i++) {
            if (matchesCondition(call, conditions.get(i))) {
                return true;
            }
        }
        return false;
    }

    private boolean matchesCondition(Call call, Condition condition) {
        List<String> values = readValues(call, condition.getAttribute());
        for (int i = 0; i < values.size(); i++) {
            if (condition.matches(values.get(i))) {
                return true;
            }
        }
        return false;
    }

    List<String> readValues(Call call, Attribute attribute) {
        if (attribute.kind() == Attribute.Kind.RESOURCE) {
            return List.of(resource);
        }
        List<String> values = call.values(attribute.name());
        return values.isEmpty() && findFallback(attribute) instanceof Attribute fallback
                ? readValues(call, fallback)
                : values;
    }

    private @Nullable Attribute findFallback(Attribute attribute) {
        return attribute.kind() == Attribute.Kind.CALLER && !attribute.equals(callerAttribute) ? callerAttribute : null;
    }
}
