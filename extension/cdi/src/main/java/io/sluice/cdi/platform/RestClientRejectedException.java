package io.sluice.cdi.platform;

import io.sluice.Rejection;
import io.sluice.runtime.outcome.OutboundRejection;
import java.io.Serial;

/** A rejection by the guard of a REST Client. */
public final class RestClientRejectedException extends EjbRejectedException implements OutboundRejection {
    @Serial
    private static final long serialVersionUID = 1L;

    RestClientRejectedException(Rejection rejection) {
        super(rejection);
    }
}
