/** Sluice's engine: rules, limits and statistics, with no container API. */
@SuppressWarnings("module") // The targets of the qualified exports depend on this module, so they are compiled later.
module io.sluice {
    requires java.management;
    requires static org.jspecify;

    exports io.sluice;
    exports io.sluice.rule;
    exports io.sluice.spi;
    exports io.sluice.stats;
    exports io.sluice.internal.config to
            io.sluice.cdi,
            io.sluice.runtime;
    exports io.sluice.internal.match to
            io.sluice.cdi,
            io.sluice.runtime;
    exports io.sluice.internal.parse to
            io.sluice.cdi,
            io.sluice.console,
            io.sluice.runtime,
            io.sluice.sentinel;

    uses io.sluice.spi.ClusterStore.Provider;
    uses io.sluice.spi.RuleFormat;
}
