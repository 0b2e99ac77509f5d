package io.sluice.rule;

/**
 * One configuration property as text.
 *
 * @param name the full property name, such as {@code sluice.rule.orders.rate}
 * @param origin where the property is set, such as the name of a config source or {@code file:line}; may be empty
 */
public record ConfigEntry(String name, String value, String origin) {
    /** Masks the value. An entry may be unvalidated, and a property with a misspelled name can contain a secret too. */
    @Override
    public String toString() {
        return name + "=***";
    }
}
