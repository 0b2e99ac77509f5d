/** Sluice's portable extension. Applications use {@code io.sluice.cdi} and the event in {@code io.sluice.cdi.config}. */
@SuppressWarnings("requires-automatic") // The MicroProfile and OpenTelemetry APIs have no descriptors.
module io.sluice.cdi {
    requires transitive io.sluice.runtime;
    requires transitive jakarta.cdi;
    requires io.sluice.jaxrs;
    requires io.sluice.servlet;
    requires java.naming;
    requires org.eclipse.microprofile.config;

    // These two are optional on a class path, but a module must read the service types that it provides.
    requires jakarta.servlet;
    requires jakarta.ws.rs;
    requires static io.opentelemetry.api;
    requires static jakarta.concurrency;
    requires static jakarta.ejb;
    requires static jakarta.transaction;
    requires static org.jspecify;

    exports io.sluice.cdi;
    exports io.sluice.cdi.config;

    // The container instantiates, proxies and invokes the classes of these packages.
    opens io.sluice.cdi.interceptor;
    opens io.sluice.cdi.compat;
    opens io.sluice.cdi.bootstrap;
    opens io.sluice.cdi.observability;

    provides jakarta.enterprise.inject.spi.Extension with
            io.sluice.cdi.bootstrap.SluiceExtension;
    provides jakarta.servlet.ServletContainerInitializer with
            io.sluice.cdi.bootstrap.SluiceInitializer;
    provides jakarta.ws.rs.core.Feature with
            io.sluice.cdi.compat.FeatureRegistrar;
}
