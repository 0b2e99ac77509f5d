package io.sluice.internal.parse;

import java.util.Objects;

/**
 * Thrown for a name, value or file that cannot be parsed. The message states the problem and its correction, and
 * becomes the message of a validation error. It has no stack trace.
 */
final class SyntaxException extends Exception {
    private static final long serialVersionUID = 1;

    SyntaxException(String message) {
        super(message, null, false, false);
    }

    /** Creates a message of the quoted {@code invalidText} followed by {@code problem}. */
    SyntaxException(String invalidText, String problem) {
        this(Strings.quoteForMessage(invalidText) + " " + problem);
    }

    @Override
    public String getMessage() {
        return Objects.requireNonNull(super.getMessage());
    }
}
