package io.sluice.jaxrs;

import io.sluice.Rejection;
import io.sluice.jaxrs.route.EndpointResolver;
import io.sluice.runtime.context.RequestView;
import io.sluice.runtime.http.EndpointGuard;
import io.sluice.runtime.http.RequestLifecycle;
import jakarta.annotation.Priority;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.PathSegment;
import jakarta.ws.rs.core.UriInfo;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The first request filter. It runs admission before authentication, so that a rejection costs no password check. */
@Priority(1)
public final class PreAuthenticationFilter implements ContainerRequestFilter {
    private final EndpointResolver.MethodEndpoints<EndpointGuard> endpoints;
    private final RejectionMapper rejectionMapper;
    private final BiFunction<ContainerRequestContext, @Nullable RequestView, RequestView> viewFactory;

    PreAuthenticationFilter(
            EndpointResolver.MethodEndpoints<EndpointGuard> endpoints,
            RejectionMapper rejectionMapper,
            JaxRsContainer container) {
        this.endpoints = endpoints;
        this.rejectionMapper = rejectionMapper;
        viewFactory = (request, servletView) -> new JaxRsRequestView(request, servletView, container);
    }

    @Override
    public void filter(ContainerRequestContext request) {
        EndpointGuard endpoint = findEndpoint(request);
        RequestLifecycle lifecycle = endpoint == null ? null : endpoint.beginRequest(request, viewFactory);
        if (lifecycle == null) {
            return;
        }
        request.setProperty(RequestProperties.LIFECYCLE, lifecycle);
        if (lifecycle.admitBeforeAuthentication() instanceof Rejection rejection) {
            rejectionMapper.abortRequest(request, rejection);
        }
    }

    private @Nullable EndpointGuard findEndpoint(ContainerRequestContext request) {
        UriInfo uriInfo = request.getUriInfo();
        List<Object> matchedResources = uriInfo.getMatchedResources();
        return matchedResources.size() > 1
                ? endpoints.getSubResourceEndpoint(request.getMethod(), matchedResources, getDecodedPath(uriInfo))
                : endpoints.findRootEndpoint(request.getMethod());
    }

    private static String getDecodedPath(UriInfo uriInfo) {
        StringBuilder path = new StringBuilder();
        for (PathSegment segment : uriInfo.getPathSegments()) {
            path.append('/').append(segment.getPath().replace("/", "%2F"));
        }
        return path.toString();
    }
}
