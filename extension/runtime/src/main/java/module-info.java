/** The part of Sluice's extensions that needs no container. Its exports are for the adapters, not for applications. */
@SuppressWarnings("requires-automatic") // The OpenTelemetry API has no module descriptor.
module io.sluice.runtime {
    requires transitive io.sluice;
    requires static io.opentelemetry.api;
    requires static org.jspecify;

    exports io.sluice.runtime;
    exports io.sluice.runtime.attribute;
    exports io.sluice.runtime.config;
    exports io.sluice.runtime.concurrent;
    exports io.sluice.runtime.context;
    exports io.sluice.runtime.http;
    exports io.sluice.runtime.invocation;
    exports io.sluice.runtime.method;
    exports io.sluice.runtime.metrics;
    exports io.sluice.runtime.outcome;
    exports io.sluice.runtime.spi;
    exports io.sluice.runtime.validation;
}
