package io.sluice.runtime.attribute;

import io.sluice.Call;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@link Call} that is defined by {@link #values}. */
public interface MultiValueCall extends Call {
    /** Returns the first value, which is the one that an application binds to a parameter. */
    @Override
    default @Nullable String value(String attributeName) {
        List<String> values = values(attributeName);
        return values.isEmpty() ? null : values.getFirst();
    }

    @Override
    List<String> values(String attributeName);
}
