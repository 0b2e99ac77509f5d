package io.sluice.servlet;

import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.CallContext;
import io.sluice.runtime.context.ContextHolder;
import io.sluice.runtime.context.HttpExchange;
import io.sluice.runtime.context.IdleRequestReaper;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.FilterConfig;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes the attributes of a request available to the guards inside it, and reports the end of the request, which JAX-RS
 * does not always see.
 */
public final class SluiceFilter implements Filter {
    private final Supplier<SluiceRuntime> runtimeSupplier;

    @SuppressWarnings("NullAway.Init") // The container calls init first.
    private SluiceRuntime runtime;

    private SluiceFilter(Supplier<SluiceRuntime> runtimeSupplier) {
        this.runtimeSupplier = runtimeSupplier;
    }

    /**
     * Registers the filter for all paths of {@code servletContext}, before the application's own filters.
     *
     * @param runtimeSupplier called when the filter is initialized; the runtime may not exist before that
     * @return false if the filter was already registered
     */
    public static boolean register(ServletContext servletContext, Supplier<SluiceRuntime> runtimeSupplier) {
        FilterRegistration.Dynamic registration =
                servletContext.addFilter(SluiceFilter.class.getName(), new SluiceFilter(runtimeSupplier));
        if (registration == null) {
            return false;
        }
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(
                EnumSet.of(DispatcherType.REQUEST, DispatcherType.ASYNC, DispatcherType.ERROR), false, "/*");
        return true;
    }

    @Override
    public void init(FilterConfig config) {
        runtime = runtimeSupplier.get();
    }

    @Override
    public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        var httpResponse = (HttpServletResponse) response;
        var exchange = new HttpExchange(() -> httpResponse.isCommitted() ? httpResponse.getStatus() : 0);
        var view = new ServletRequestView((HttpServletRequest) request);
        ContextHolder contextHolder = runtime.contextHolder();
        CallContext previous = contextHolder.swapContext(CallContext.of(exchange, view, List.of()));
        Throwable failure = null;
        try {
            chain.doFilter(request, response);
        } catch (Throwable e) {
            failure = e;
            throw e;
        } finally {
            contextHolder.swapContext(previous);
            // If the request matched no endpoint, no response filter has cleared its mapped exception.
            var _ = contextHolder.takeMappedException();
            if (exchange.hasCompletionListener()) {
                endDispatch(exchange, request, httpResponse, failure);
            }
        }
    }

    /** Completes {@code exchange} unless a listener will, even if the container throws. */
    private void endDispatch(
            HttpExchange exchange, ServletRequest request, HttpServletResponse response, @Nullable Throwable failure) {
        int status;
        try {
            if (failure == null && tryDeferCompletion(exchange, request, response)) {
                return;
            }
            status = response.getStatus();
        } catch (Throwable e) {
            exchange.complete(0, failure == null ? e : failure);
            throw e;
        }
        exchange.complete(status, failure);
    }

    /** Returns whether the request is still in asynchronous mode, in which case a listener completes {@code exchange}. */
    private boolean tryDeferCompletion(HttpExchange exchange, ServletRequest request, HttpServletResponse response) {
        if (!request.isAsyncStarted()) {
            return false;
        }
        IdleRequestReaper reaper = runtime.idleRequestReaper();
        reaper.register(exchange);
        try {
            request.getAsyncContext().addListener(new AsyncCompletionListener(exchange, response, reaper));
            // Another thread may have completed the request before the listener was added.
            if (request.isAsyncStarted()) {
                return true;
            }
        } catch (IllegalStateException _) {
            // Another thread has completed the request.
        }
        reaper.unregister(exchange);
        return false;
    }

    private record AsyncCompletionListener(
            HttpExchange exchange, HttpServletResponse response, IdleRequestReaper reaper) implements AsyncListener {
        @Override
        public void onComplete(AsyncEvent event) {
            reaper.unregister(exchange);
            exchange.complete(response.getStatus(), null);
        }

        @Override
        public void onError(AsyncEvent event) {
            reaper.unregister(exchange);
            exchange.complete(0, event.getThrowable());
        }

        @Override
        public void onTimeout(AsyncEvent event) {
            // The application can still respond, and onComplete follows in either case.
        }

        @Override
        public void onStartAsync(AsyncEvent event) {
            event.getAsyncContext().addListener(this);
        }
    }
}
