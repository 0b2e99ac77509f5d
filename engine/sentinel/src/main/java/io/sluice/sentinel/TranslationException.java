package io.sluice.sentinel;

import java.util.Objects;

/**
 * Thrown for a JSON field that cannot be translated. The message consists of the field's name, the problem and its
 * correction. It has no stack trace.
 */
final class TranslationException extends Exception {
    private static final long serialVersionUID = 1;

    TranslationException(String field, String problem) {
        super(field + " " + problem, null, false, false);
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
