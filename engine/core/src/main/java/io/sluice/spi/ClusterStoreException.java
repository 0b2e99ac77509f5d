package io.sluice.spi;

import java.io.Serial;

/** The cluster store did not respond, or can never work with its configuration. The message contains no secret. */
public final class ClusterStoreException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** Creates an exception with {@code message}. */
    public ClusterStoreException(String message) {
        super(message);
    }
}
