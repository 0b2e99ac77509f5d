package io.sluice.runtime.config;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The port to one config source, with the semantics of MicroProfile's interface of the same name. It is polled from a
 * background thread, and {@link #getPropertyNames} and {@link #getValue} may block or throw.
 */
public interface ConfigSource {
    /** Returns a live view of {@code properties}, which must be thread-safe if it is modified later. */
    static ConfigSource of(String name, int ordinal, Map<String, String> properties) {
        return new ConfigSource() {
            @Override
            public String getName() {
                return name;
            }

            @Override
            public int getOrdinal() {
                return ordinal;
            }

            @Override
            public Set<String> getPropertyNames() {
                return properties.keySet();
            }

            @Override
            public @Nullable String getValue(String propertyName) {
                return properties.get(propertyName);
            }
        };
    }

    /** Returns the constant name that messages show as the origin of a value. */
    String getName();

    /** Returns the constant precedence: the source with the higher ordinal wins. */
    int getOrdinal();

    /** Returns the property names, or an empty set if this source cannot enumerate them. */
    Set<String> getPropertyNames();

    /** Returns the raw value of a property, with expressions unexpanded, or null if it is not set. */
    @Nullable
    String getValue(String propertyName);

    /**
     * Creates the entry for a property that was read from this source. An adapter may correct its value or origin.
     *
     * @param errors receives an error if this source has misread the property
     */
    default ConfigEntry createEntry(String propertyName, String value, Consumer<ValidationError> errors) {
        return new ConfigEntry(propertyName, value, getName());
    }
}
