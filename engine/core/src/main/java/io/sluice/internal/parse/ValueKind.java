package io.sluice.internal.parse;

/** The syntax of a property value. */
public enum ValueKind {
    CHOICE(false),
    INTEGER(false),
    DECIMAL(false),
    DURATION(false),
    RATIO(false),
    ATTRIBUTE(false),
    MEDIA_TYPE(false),
    TEXT(false),
    RESOURCES(true),
    ALIASES(true),
    RATES(true),
    ATTRIBUTES(true),
    CONDITIONS(true),
    STATUSES(true),
    ADDRESSES(true),
    STRINGS(true);

    private final boolean list;

    ValueKind(boolean list) {
        this.list = list;
    }

    /** Returns whether the value is a comma-separated list, which may also be set by index, as in {@code when[0]}. */
    boolean isList() {
        return list;
    }

    /** Returns whether a value may contain any text, so that a trailing comment cannot be distinguished from it. */
    boolean isFreeText() {
        return switch (this) {
            case MEDIA_TYPE, TEXT, RESOURCES, ALIASES, CONDITIONS, STRINGS -> true;
            default -> false;
        };
    }

    /** Returns whether a value contains numbers that can exceed a thousand. */
    boolean hasLargeNumbers() {
        return switch (this) {
            case INTEGER, DECIMAL, DURATION, RATES -> true;
            default -> false;
        };
    }
}
