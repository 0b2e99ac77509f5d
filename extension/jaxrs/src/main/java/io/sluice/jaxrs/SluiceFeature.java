package io.sluice.jaxrs;

import io.sluice.jaxrs.route.EndpointResolver;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.http.EndpointGuard;
import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;

/** Guards every endpoint of a JAX-RS application. Each resource method gets its own filters, to avoid look-ups. */
public final class SluiceFeature implements DynamicFeature {
    private final EndpointResolver endpointResolver = new EndpointResolver();
    private final SluiceRuntime runtime;
    private final JaxRsContainer container;
    private final RejectionMapper rejectionMapper;

    private SluiceFeature(SluiceRuntime runtime, JaxRsContainer container, RejectionMapper rejectionMapper) {
        this.runtime = runtime;
        this.container = container;
        this.rejectionMapper = rejectionMapper;
    }

    /** Registers this feature and the mapper for rejections. Call it once for each {@code application}. */
    public static void register(FeatureContext application, SluiceRuntime runtime, JaxRsContainer container) {
        var rejectionMapper = new RejectionMapper(runtime);
        application.register(rejectionMapper);
        application.register(new SluiceFeature(runtime, container, rejectionMapper));
    }

    @Override
    public void configure(ResourceInfo resource, FeatureContext methodContext) {
        Class<?> resourceClass = resource.getResourceClass();
        var endpoints = endpointResolver.resolveEndpoints(
                resourceClass, resource.getResourceMethod(), name -> new EndpointGuard(runtime, name));
        if (endpoints == null) {
            return;
        }
        container.validateResourceClass(resourceClass);
        if (!container.isBuiltInResource(resourceClass)) {
            // Creates the guard now, so that the console lists the endpoint before its first request.
            var _ = endpoints.findRootEndpoint(HttpMethod.GET);
        }
        methodContext.register(new PreAuthenticationFilter(endpoints, rejectionMapper, container));
        methodContext.register(new PostAuthenticationFilter(rejectionMapper));
        methodContext.register(new ResponseStartFilter(runtime.contextHolder(), container));
        methodContext.register(new ResponseEndFilter());
    }
}
