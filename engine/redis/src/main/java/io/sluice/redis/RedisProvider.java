package io.sluice.redis;

import io.sluice.rule.GlobalConfig;
import io.sluice.spi.ClusterStore;
import org.jspecify.annotations.Nullable;

/** Opens the Redis or Valkey store that {@code sluice.cluster.uri} names. */
public final class RedisProvider implements ClusterStore.Provider {
    /** Is called by {@link java.util.ServiceLoader}. */
    public RedisProvider() {}

    @Override
    public ClusterStore open(GlobalConfig.Cluster config, @Nullable ClusterStore predecessor, Runnable onChange) {
        RedisStore previous = predecessor instanceof RedisStore redisStore ? redisStore : null;
        boolean sameCluster = previous != null && previous.getStatus().name().equals(config.name());
        ClusterStore store =
                new RedisStore(config, LuaScript.readSource("clock.lua"), sameCluster ? previous : null, onChange);
        if (previous != null) {
            store.publishMetrics(previous.getMetricsSupplier());
        }
        return store;
    }
}
