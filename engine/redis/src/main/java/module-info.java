/** The cluster store on Redis or Valkey. It exports no package: the engine loads it as a service. */
@SuppressWarnings("requires-automatic") // Lettuce declares its module name in its manifest.
module io.sluice.redis {
    requires io.sluice;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    // Lettuce loads it, and as an automatic module cannot require it.
    requires io.netty.resolver.dns;
    requires io.netty.transport;
    requires lettuce.core;
    requires static org.jspecify;

    provides io.sluice.spi.ClusterStore.Provider with
            io.sluice.redis.RedisProvider;
}
