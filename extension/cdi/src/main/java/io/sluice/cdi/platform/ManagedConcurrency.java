package io.sluice.cdi.platform;

import io.sluice.cdi.compat.OptionalApi;
import jakarta.enterprise.concurrent.ContextService;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** The server's default Jakarta Concurrency resources. It needs {@link OptionalApi#CONCURRENCY}. */
final class ManagedConcurrency {
    private final Executor executor;
    private final ThreadFactory threadFactory;
    private final ContextService contextService;

    private ManagedConcurrency(Executor executor, ThreadFactory threadFactory, ContextService contextService) {
        this.executor = executor;
        this.threadFactory = threadFactory;
        this.contextService = contextService;
    }

    /** Returns the resources, or null unless the current thread can look up all of them. */
    static @Nullable ManagedConcurrency lookUp() {
        Executor executor = Jndi.lookUp("java:comp/DefaultManagedExecutorService", Executor.class);
        ThreadFactory threadFactory = Jndi.lookUp("java:comp/DefaultManagedThreadFactory", ThreadFactory.class);
        ContextService contextService = Jndi.lookUp("java:comp/DefaultContextService", ContextService.class);
        return executor == null || threadFactory == null || contextService == null
                ? null
                : new ManagedConcurrency(executor, threadFactory, contextService);
    }

    Executor getExecutor() {
        return executor;
    }

    ThreadFactory getThreadFactory() {
        return threadFactory;
    }

    Executor captureContext() {
        Executor directExecutor = Runnable::run;
        return contextService.createContextualProxy(directExecutor, Executor.class);
    }
}
