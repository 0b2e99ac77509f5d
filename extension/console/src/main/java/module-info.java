/** The console's web page and HTTP API. Containers load it as a service; applications call nothing in it. */
@SuppressWarnings("requires-automatic") // The MicroProfile Config API has no module descriptor.
module io.sluice.console {
    requires io.sluice;
    requires io.sluice.runtime;
    requires io.sluice.sentinel;
    requires jakarta.json;
    requires static org.jspecify;

    // Only io.sluice.console.bootstrap uses these.
    requires jakarta.annotation;
    requires jakarta.cdi;
    requires jakarta.servlet;
    requires org.eclipse.microprofile.config;

    // The container proxies the extension and calls its observer methods by reflection.
    opens io.sluice.console.bootstrap;

    provides jakarta.enterprise.inject.spi.Extension with
            io.sluice.console.bootstrap.ConsoleExtension;
    provides jakarta.servlet.ServletContainerInitializer with
            io.sluice.console.bootstrap.ConsoleInitializer;
}
