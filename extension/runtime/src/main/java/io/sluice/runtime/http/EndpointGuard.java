package io.sluice.runtime.http;

import io.sluice.runtime.GuardedResource;
import io.sluice.runtime.ResourcePolicy;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.HttpExchange;
import io.sluice.runtime.context.RequestView;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Guards the requests of one endpoint: an HTTP method and a path template. */
public final class EndpointGuard {
    private final SluiceRuntime runtime;
    private final GuardedResource resource;
    private final List<String> via;

    public EndpointGuard(SluiceRuntime runtime, String endpointName) {
        this.runtime = runtime;
        resource = new GuardedResource(runtime, endpointName);
        via = List.of(endpointName);
    }

    /**
     * Binds a request to the current thread, and returns its lifecycle, or null if {@code sluice.enabled} is false.
     *
     * @param request the adapter's own request object
     * @param viewFactory creates the view of {@code request}, given the servlet filter's view if there is one
     */
    public <R> @Nullable RequestLifecycle beginRequest(
            R request, BiFunction<R, @Nullable RequestView, RequestView> viewFactory) {
        ResourcePolicy policy = resource.getPolicy();
        if (!policy.enabled()) {
            return null;
        }
        CallContext enclosing = runtime.contextHolder().getContext();
        HttpExchange exchange = enclosing.exchange();
        RequestView servletView = enclosing.request();
        if (exchange == null || !exchange.isServletManaged()) {
            exchange = new HttpExchange();
            servletView = null;
        }
        RequestView view = viewFactory.apply(request, servletView);
        runtime.contextHolder().swapContext(CallContext.of(exchange, view, via));
        return new RequestLifecycle(runtime, resource, exchange, view);
    }
}
