package io.sluice.internal.parse;

import io.sluice.rule.ConfigEntry;
import io.sluice.rule.ValidationError;
import java.util.function.Consumer;

/**
 * Forwards up to {@value #MAX_ERRORS} validation errors, then one that reports the truncation. The parser stops at
 * that point, so that an unrelated file is rejected quickly.
 */
public final class BoundedErrorSink implements Consumer<ValidationError> {
    private static final int MAX_ERRORS = 1000;

    private final Consumer<ValidationError> delegate;
    private int errorCount;

    /** Creates a sink that forwards to {@code delegate}. */
    public BoundedErrorSink(Consumer<ValidationError> delegate) {
        this.delegate = delegate;
    }

    @Override
    public void accept(ValidationError error) {
        if (isLimitExceeded()) {
            return;
        }
        errorCount++;
        if (isLimitExceeded()) {
            String message = "parsing stopped after " + MAX_ERRORS + " validation errors";
            delegate.accept(new ValidationError(error.property(), error.origin(), message));
        } else {
            delegate.accept(error);
        }
    }

    /** Reports an error in {@code entry}, whose name is unvalidated and may be of any length. */
    public void reportError(ConfigEntry entry, String message) {
        accept(new ValidationError(Strings.truncate(Strings.trim(entry.name())), entry.origin(), message));
    }

    /** Reports that {@code duplicate} sets the same property as {@code original}. */
    void reportDuplicate(ConfigEntry duplicate, ConfigEntry original) {
        String location = original.origin().equals(duplicate.origin()) ? "" : " at " + original.origin();
        reportError(
                duplicate,
                "is already set as " + Strings.truncate(original.name()) + location + "; remove one of them");
    }

    boolean isLimitExceeded() {
        return errorCount > MAX_ERRORS;
    }
}
