package io.sluice.cdi.compat;

import org.jspecify.annotations.Nullable;

/** An API that a server may lack. Check {@link #isPresent} before loading a class that references the API. */
@Workaround(
        servers = {"WildFly 39", "Weld SE 6"},
        test = "packaging.PackagingIT")
public enum OptionalApi {
    REST("jakarta.ws.rs.Path"),
    SERVLET("jakarta.servlet.Filter"),
    TRANSACTIONS("jakarta.transaction.TransactionSynchronizationRegistry"),
    CONCURRENCY("jakarta.enterprise.concurrent.ContextService"),
    FAULT_TOLERANCE("org.eclipse.microprofile.faulttolerance.Retry"),
    METRICS("org.eclipse.microprofile.metrics.MetricRegistry"),
    TELEMETRY("io.opentelemetry.api.OpenTelemetry"),
    JERSEY("org.glassfish.jersey.server.ExtendedUriInfo");

    private final @Nullable Class<?> markerType;

    OptionalApi(String markerTypeName) {
        markerType = tryLoadClass(markerTypeName);
    }

    public boolean isPresent() {
        return markerType != null;
    }

    /** Returns the type whose presence indicates the API, or null if the API is absent. */
    public @Nullable Class<?> getMarkerType() {
        return markerType;
    }

    private static @Nullable Class<?> tryLoadClass(String className) {
        try {
            Class<?> type = Class.forName(className, false, OptionalApi.class.getClassLoader());
            // module-info cannot require an API that has no module name.
            OptionalApi.class.getModule().addReads(type.getModule());
            return type;
        } catch (ClassNotFoundException | LinkageError _) {
            return null;
        }
    }
}
