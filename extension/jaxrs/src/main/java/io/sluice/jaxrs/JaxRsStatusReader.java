package io.sluice.jaxrs;

import io.sluice.runtime.spi.HttpStatusReader;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.core.Response;
import org.jspecify.annotations.Nullable;

/** Reads the status of a {@link Response} or a {@link WebApplicationException}. */
public final class JaxRsStatusReader implements HttpStatusReader {
    @Override
    public int getResultStatus(@Nullable Object result) {
        return result instanceof Response response ? response.getStatus() : 0;
    }

    @Override
    public int getExceptionStatus(Throwable exception) {
        return exception instanceof WebApplicationException webException
                ? getResultStatus(webException.getResponse())
                : 0;
    }
}
