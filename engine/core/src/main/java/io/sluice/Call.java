package io.sluice;

import io.sluice.internal.plan.AttributeCall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The attributes of one call that rules can read, such as {@code ip} or {@code header:User-Agent}. A guard reads only the
 * attributes that its rules name, and only on the calling thread, so a lambda can look them up lazily.
 */
@FunctionalInterface
public interface Call {
    /** A call with no attributes. */
    Call EMPTY = _ -> null;

    /** Returns the value of {@code attribute}, or null if this call has none. An exception fails the call. */
    @Nullable
    String value(String attribute);

    /** Returns all values of a multi-valued attribute such as {@code via}. A condition matches if any value does. */
    default List<String> values(String attribute) {
        String value = value(attribute);
        return value == null ? List.of() : List.of(value);
    }

    /** Returns a call with one attribute. Rules read {@code value} through its {@code toString()}. */
    static Call of(String attribute, @Nullable Object value) {
        return EMPTY.and(attribute, value);
    }

    /** Returns a call with the attributes of this one, and {@code attribute} set to {@code value}. */
    default Call and(String attribute, @Nullable Object value) {
        return new AttributeCall(attribute, value, this);
    }
}
