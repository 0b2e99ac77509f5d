package io.sluice.jaxrs;

import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.http.RequestLifecycle;
import jakarta.annotation.Priority;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;

/** The first response filter. It reports whether the response was mapped from an exception. */
@Priority(1_000_000)
public final class ResponseStartFilter implements ContainerResponseFilter {
    private final ContextHolder contextHolder;
    private final JaxRsContainer container;

    ResponseStartFilter(ContextHolder contextHolder, JaxRsContainer container) {
        this.contextHolder = contextHolder;
        this.container = container;
    }

    @Override
    public void filter(ContainerRequestContext request, ContainerResponseContext response) {
        Throwable reportedException = contextHolder.takeMappedException();
        if (request.getProperty(RequestProperties.LIFECYCLE) instanceof RequestLifecycle lifecycle
                && lifecycle.isAdmitted()) {
            int status = response.getStatus();
            lifecycle.onResponseStart(
                    status,
                    container.findMappedException(request, status, reportedException, lifecycle.countsFailures()));
        }
    }
}
