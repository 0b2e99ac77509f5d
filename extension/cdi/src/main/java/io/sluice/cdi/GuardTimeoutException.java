package io.sluice.cdi;

import java.io.Serial;
import java.time.Duration;

/** Thrown when a guarded call exceeds its rule's {@code timeout}. The method may still be running. */
public final class GuardTimeoutException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates the exception for a call to {@code resource} that exceeded {@code timeout}. */
    public GuardTimeoutException(String resource, Duration timeout) {
        super("'" + resource + "' timed out after " + timeout.toMillis() + " ms");
    }
}
