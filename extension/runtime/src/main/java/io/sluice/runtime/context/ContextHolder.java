package io.sluice.runtime.context;

import org.jspecify.annotations.Nullable;

/**
 * Holds the {@link CallContext} of each thread. It uses a thread-local variable because a JAX-RS filter returns before
 * its endpoint runs, and so cannot bind a scoped value.
 */
public final class ContextHolder {
    @SuppressWarnings("ThreadLocalUsage") // Applications that share this class must not share their contexts.
    private final ThreadLocal<@Nullable CallContext> boundContext = new ThreadLocal<>();

    @SuppressWarnings("ThreadLocalUsage")
    private final ThreadLocal<@Nullable Throwable> mappedException = new ThreadLocal<>();

    /** Returns the current thread's context, or an empty one if it has none or its request has ended. */
    public CallContext getContext() {
        CallContext context = boundContext.get();
        return context == null || context.isStale() ? CallContext.EMPTY : context;
    }

    /** Binds {@code context} to the current thread, and returns the previous context for the caller to restore. */
    public @Nullable CallContext swapContext(@Nullable CallContext context) {
        CallContext previous = boundContext.get();
        boundContext.set(context);
        return previous;
    }

    /** Unbinds the current thread's context if it belongs to {@code exchange}. */
    public void unbindContext(HttpExchange exchange) {
        CallContext context = boundContext.get();
        if (context != null && exchange.equals(context.exchange())) {
            boundContext.set(null);
        }
    }

    /**
     * Stores an exception that was just mapped to a response, for the response filters, which run next on this thread.
     * It is stored outside the context because the thread that resumes a suspended request has none.
     */
    public void setMappedException(Throwable exception) {
        mappedException.set(exception);
    }

    /** Returns and clears the exception of {@link #setMappedException}. */
    public @Nullable Throwable takeMappedException() {
        Throwable exception = mappedException.get();
        if (exception != null) {
            mappedException.set(null);
        }
        return exception;
    }
}
