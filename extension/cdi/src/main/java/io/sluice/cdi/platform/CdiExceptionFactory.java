package io.sluice.cdi.platform;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.cdi.GuardTimeoutException;
import io.sluice.runtime.method.GuardedMethod;
import io.sluice.runtime.spi.ExceptionFactory;
import java.time.Duration;

/**
 * Creates the exceptions of one guarded method.
 *
 * @param applicationHasEjbs whether a rejection may have to pass through an EJB container
 */
public record CdiExceptionFactory(GuardedMethod.Kind kind, boolean applicationHasEjbs) implements ExceptionFactory {
    @Override
    public RejectedException createRejectedException(Rejection rejection) {
        if (kind == GuardedMethod.Kind.REST_CLIENT) {
            return new RestClientRejectedException(rejection);
        }
        return applicationHasEjbs ? new EjbRejectedException(rejection) : new RejectedException(rejection);
    }

    @Override
    public RuntimeException createTimeoutException(String resourceName, Duration timeout) {
        return new GuardTimeoutException(resourceName, timeout);
    }
}
