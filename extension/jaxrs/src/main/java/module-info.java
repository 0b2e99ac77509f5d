/** The JAX-RS adapter of Sluice. A container integration, such as {@code io.sluice.cdi}, registers it. */
module io.sluice.jaxrs {
    requires transitive io.sluice.runtime;
    requires transitive jakarta.ws.rs;
    requires jakarta.annotation;
    requires static org.jspecify;

    exports io.sluice.jaxrs;
    exports io.sluice.jaxrs.route;

    // JAX-RS implementations inspect providers by reflection.
    opens io.sluice.jaxrs;
}
