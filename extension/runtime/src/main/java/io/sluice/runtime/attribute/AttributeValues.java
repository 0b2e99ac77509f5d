package io.sluice.runtime.attribute;

import java.lang.reflect.Array;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Converts application objects to attribute values. */
final class AttributeValues {
    private AttributeValues() {}

    /** Returns no value for null, the values of each element of a container, and otherwise one string. */
    static List<String> of(@Nullable Object value) {
        return switch (value) {
            case null -> List.of();
            case String text -> List.of(text);
            case Enum<?> constant -> List.of(constant.name());
            case Optional<?> optional -> of(optional.orElse(null));
            case Collection<?> elements ->
                elements.stream().flatMap(element -> of(element).stream()).toList();
            case Object array
            when array.getClass().isArray() ->
                of(IntStream.range(0, Array.getLength(array))
                        .mapToObj(index -> Array.get(array, index))
                        .toList());
            default -> List.of(String.valueOf(value.toString()));
        };
    }
}
