package io.sluice.console.edit;

import java.io.Serial;
import org.jspecify.annotations.Nullable;

/** The edit repository could not be read or written. */
public final class EditRepositoryException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    EditRepositoryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
