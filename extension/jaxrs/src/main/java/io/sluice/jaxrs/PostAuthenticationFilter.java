package io.sluice.jaxrs;

import io.sluice.Rejection;
import io.sluice.runtime.http.RequestLifecycle;
import jakarta.annotation.Priority;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;

/**
 * Runs admission for a request whose rules need the user's identity. It is the last request filter, because many
 * authentication filters declare no priority.
 */
@Priority(1_000_000)
public final class PostAuthenticationFilter implements ContainerRequestFilter {
    private final RejectionMapper rejectionMapper;

    PostAuthenticationFilter(RejectionMapper rejectionMapper) {
        this.rejectionMapper = rejectionMapper;
    }

    @Override
    public void filter(ContainerRequestContext request) {
        if (request.getProperty(RequestProperties.LIFECYCLE) instanceof RequestLifecycle lifecycle
                && lifecycle.admitAfterAuthentication() instanceof Rejection rejection) {
            rejectionMapper.abortRequest(request, rejection);
        }
    }
}
