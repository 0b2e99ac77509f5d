package io.sluice.cdi.compat;

import io.sluice.runtime.SluiceRuntime;
import jakarta.enterprise.inject.spi.CDI;

/** Finds the current application's class loader and runtime, for code that the container does not inject into. */
public final class ApplicationLookup {
    private ApplicationLookup() {}

    /** Returns the runtime. {@code @Inject} does not work on every server in a class that is loaded as a service. */
    @Workaround(
            servers = {"WildFly 39", "Open Liberty 26"},
            test = "packaging.PackagingIT")
    public static SluiceRuntime getRuntime() {
        return CDI.current().select(SluiceRuntime.class).get();
    }

    /**
     * Returns the context class loader if it sees this copy of Sluice, and otherwise Sluice's own loader. An EAR starts
     * CDI under its own loader, which sees neither a Sluice inside one of its WARs nor that WAR's rules.
     */
    @Workaround(servers = "WildFly 39", test = "packaging.PackagingIT")
    public static ClassLoader getClassLoader() {
        Class<?> ownClass = ApplicationLookup.class;
        ClassLoader contextLoader = Thread.currentThread().getContextClassLoader();
        try {
            return contextLoader != null && contextLoader.loadClass(ownClass.getName()) == ownClass
                    ? contextLoader
                    : ownClass.getClassLoader();
        } catch (ClassNotFoundException _) {
            return ownClass.getClassLoader();
        }
    }
}
