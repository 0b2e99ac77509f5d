package io.sluice.jaxrs;

import io.sluice.Quota;
import io.sluice.runtime.http.MonitoredInputStream;
import io.sluice.runtime.http.MonitoredOutputStream;
import io.sluice.runtime.http.RateLimitHeaders;
import io.sluice.runtime.http.RequestLifecycle;
import jakarta.annotation.Priority;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.ext.ReaderInterceptor;
import jakarta.ws.rs.ext.ReaderInterceptorContext;
import jakarta.ws.rs.ext.WriterInterceptor;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reports the final status and the progress of both bodies. Its priority makes it the last response filter, and the
 * outermost entity interceptor, which is the one next to the connection.
 */
@Priority(1)
public final class ResponseEndFilter implements ContainerResponseFilter, ReaderInterceptor, WriterInterceptor {
    ResponseEndFilter() {}

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        if (!(request.getProperty(RequestProperties.LIFECYCLE) instanceof RequestLifecycle lifecycle)) {
            return;
        }
        List<Quota> quotas = lifecycle.getQuotas();
        if (!quotas.isEmpty()) {
            RateLimitHeaders.setHeaders(quotas, response.getHeaders()::putSingle);
        }
        lifecycle.onResponseStatus(response.getStatus());
        if (!lifecycle.isBodyMonitored()) {
            lifecycle.finishPermitUnlessServletManaged();
        } else if (isStreaming(response)) {
            response.setEntityStream(MonitoredOutputStream.forStreaming(response.getEntityStream(), lifecycle));
            lifecycle.onStreamingStart();
        } else if (response.hasEntity()) {
            response.setEntityStream(
                    MonitoredOutputStream.forEntity(response.getEntityStream(), lifecycle, response.getLength()));
        } else {
            lifecycle.finishPermit();
        }
    }

    @Override
    public @Nullable Object aroundReadFrom(ReaderInterceptorContext context) throws IOException {
        if (context.getProperty(RequestProperties.LIFECYCLE) instanceof RequestLifecycle lifecycle) {
            context.setInputStream(new MonitoredInputStream(context.getInputStream(), lifecycle));
        }
        return context.proceed();
    }

    @Override
    public void aroundWriteTo(WriterInterceptorContext context) throws IOException {
        if (!(context.getProperty(RequestProperties.LIFECYCLE) instanceof RequestLifecycle lifecycle
                && lifecycle.isBodyMonitored())) {
            context.proceed();
            return;
        }
        try {
            context.proceed();
        } catch (IOException | RuntimeException | Error e) {
            lifecycle.onBodyFailure();
            throw e;
        }
        lifecycle.onBodyWritten();
    }

    /** Returns whether the body is an event stream, or an entity that is written until it is closed: chunked output. */
    private static boolean isStreaming(ContainerResponseContext response) {
        Object entity = response.getEntity();
        if (entity != null) {
            return entity instanceof Closeable && !(entity instanceof InputStream || entity instanceof Reader);
        }
        return response.getStatus() == 200
                && response.getMediaType() instanceof MediaType mediaType
                && mediaType.getSubtype().equals("event-stream");
    }
}
