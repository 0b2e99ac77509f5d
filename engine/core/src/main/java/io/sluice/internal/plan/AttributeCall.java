package io.sluice.internal.plan;

import io.sluice.Call;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call with one explicit attribute, which takes precedence over the attributes of {@code delegate}. */
public record AttributeCall(String attribute, @Nullable Object attributeValue, Call delegate) implements Call {
    @Override
    public @Nullable String value(String requestedAttribute) {
        if (!matchesAttribute(requestedAttribute)) {
            return delegate.value(requestedAttribute);
        }
        return attributeValue == null ? null : attributeValue.toString();
    }

    @Override
    public List<String> values(String requestedAttribute) {
        if (!matchesAttribute(requestedAttribute)) {
            return delegate.values(requestedAttribute);
        }
        String value = attributeValue == null ? null : attributeValue.toString();
        return value == null ? List.of() : List.of(value);
    }

    private boolean matchesAttribute(String requestedAttribute) {
        return attribute.equals(requestedAttribute)
                || (attribute.length() == requestedAttribute.length()
                        && requestedAttribute.startsWith("header:")
                        && attribute.equalsIgnoreCase(requestedAttribute));
    }
}
