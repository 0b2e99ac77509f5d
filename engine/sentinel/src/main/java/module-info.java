/** Reads Alibaba Sentinel's rule files, and implements the JSON of its command API. */
module io.sluice.sentinel {
    requires transitive io.sluice;
    requires tools.jackson.core;
    requires static org.jspecify;

    exports io.sluice.sentinel;

    provides io.sluice.spi.RuleFormat with
            io.sluice.sentinel.SentinelFormat;
}
