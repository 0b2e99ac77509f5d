package io.sluice.runtime.spi;

import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Supplies the container's threads, and propagates its thread context to them. */
public interface ContextPropagator {
    /** Captures the current thread's context, and returns an executor that runs each task synchronously in it. */
    Executor captureContext();

    /** Runs {@code task} synchronously in a request scope, which is a new one unless one is active. */
    void runInRequestScope(Runnable task);

    /** Returns the container's executor, or null if it has none that the current thread can look up. */
    @Nullable
    Executor findManagedExecutor();

    /** Returns the container's thread factory, or null if it has none that the current thread can look up. */
    @Nullable
    ThreadFactory findManagedThreadFactory();
}
