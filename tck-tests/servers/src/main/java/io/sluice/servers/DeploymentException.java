package io.sluice.servers;

import java.io.Serial;

/** A deployment failed. The message contains the server's log output during the attempt. */
public final class DeploymentException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    DeploymentException(String message) {
        super(message);
    }
}
