package io.sluice.cdi.platform;

import io.sluice.cdi.compat.OptionalApi;
import io.sluice.runtime.spi.ContextPropagator;
import jakarta.enterprise.context.control.RequestContextController;
import jakarta.enterprise.inject.spi.BeanManager;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;

/** Propagates context with Jakarta Concurrency if the server has it. Without it, there is only the request scope. */
public final class CdiContextPropagator implements ContextPropagator {
    private final BeanManager beanManager;
    private volatile @Nullable ManagedConcurrency cachedConcurrency;

    public CdiContextPropagator(BeanManager beanManager) {
        this.beanManager = beanManager;
    }

    @Override
    public Executor captureContext() {
        ManagedConcurrency concurrency = findConcurrency();
        return concurrency == null ? Runnable::run : concurrency.captureContext();
    }

    @Override
    public void runInRequestScope(Runnable task) {
        RequestContextController controller = beanManager
                .createInstance()
                .select(RequestContextController.class)
                .get();
        controller.activate();
        try {
            task.run();
        } finally {
            controller.deactivate();
        }
    }

    @Override
    public @Nullable Executor findManagedExecutor() {
        ManagedConcurrency concurrency = findConcurrency();
        return concurrency == null ? null : concurrency.getExecutor();
    }

    @Override
    public @Nullable ThreadFactory findManagedThreadFactory() {
        ManagedConcurrency concurrency = findConcurrency();
        return concurrency == null ? null : concurrency.getThreadFactory();
    }

    // A failed look-up is not cached, because it may come from a thread that the server does not manage.
    private @Nullable ManagedConcurrency findConcurrency() {
        ManagedConcurrency concurrency = cachedConcurrency;
        if (concurrency == null && OptionalApi.CONCURRENCY.isPresent()) {
            concurrency = ManagedConcurrency.lookUp();
            cachedConcurrency = concurrency;
        }
        return concurrency;
    }
}
