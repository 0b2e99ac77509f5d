package io.sluice.cdi.platform;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import jakarta.ejb.ApplicationException;
import java.io.Serial;

/**
 * A rejection that an EJB container passes on unchanged. The container would log and wrap any other runtime exception,
 * and discard the bean instance. Without the EJB API, the JVM ignores the annotation.
 */
@ApplicationException(rollback = true)
public class EjbRejectedException extends RejectedException {
    @Serial
    private static final long serialVersionUID = 1L;

    public EjbRejectedException(Rejection rejection) {
        super(rejection);
    }
}
