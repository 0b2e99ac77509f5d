package io.sluice.runtime.spi;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import java.time.Duration;

/** Creates the exceptions that the caller of a guarded method receives. Their classes depend on the container. */
public interface ExceptionFactory {
    RejectedException createRejectedException(Rejection rejection);

    RuntimeException createTimeoutException(String resourceName, Duration timeout);
}
