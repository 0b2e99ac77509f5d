package io.sluice.cdi.compat;

import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.Unmanaged;
import jakarta.inject.Inject;
import org.eclipse.microprofile.metrics.MetricRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Obtains the MicroProfile Metrics registry by injection. A programmatic lookup fails on Payara, whose producer reads
 * the annotations of the injection point. Load this class only if that API is present.
 */
@Workaround(servers = "Payara 7", test = "operations.MetricsIT")
public final class MetricRegistryLookup {
    private final MetricRegistry registry;

    @Inject
    MetricRegistryLookup(MetricRegistry registry) {
        this.registry = registry;
    }

    /** Returns the application's registry, or null if the server provides none. */
    public static @Nullable MetricRegistry findRegistry(BeanManager beanManager) {
        if (beanManager.getBeans(MetricRegistry.class).isEmpty()) {
            return null;
        }
        return new Unmanaged<>(beanManager, MetricRegistryLookup.class)
                .newInstance()
                .produce()
                .inject()
                .get()
                .registry;
    }
}
