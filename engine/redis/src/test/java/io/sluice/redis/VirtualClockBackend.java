package io.sluice.redis;

import io.sluice.Rules;
import io.sluice.model.ManualTicker;
import io.sluice.model.StateBackend;
import io.sluice.model.TestRules;
import io.sluice.rule.GlobalConfig;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.Stream;

/** Keeps the limiter state of a test in a real Redis, whose scripts read the time from the test's ticker. */
public final class VirtualClockBackend implements StateBackend, ClusterStore.Provider {
    /** The name of the cluster whose scripts run on {@code manual-clock.lua}. */
    static final String MANUAL_CLOCK_CLUSTER = "shop-v1";

    /** The Lua code that replaces {@code clock.lua}, by cluster name. */
    static final Map<String, String> CLOCK_SOURCES_BY_CLUSTER =
            new ConcurrentHashMap<>(Map.of(MANUAL_CLOCK_CLUSTER, LuaScript.readSource("manual-clock.lua")));

    private static final Set<String> LIMITER_METHODS =
            Set.of("acquirePermits", "refundCost", "confirmCost", "reconcileLease", "importUsage", "chargeUsage");
    private static final Map<String, LongSupplier> CLOCKS_BY_CLUSTER = new ConcurrentHashMap<>();

    /** {@code virtual-clock.lua} sets its clock to the timestamp of a refund to this limiter. */
    private static final LimiterKey CLOCK_LIMITER =
            new LimiterKey(TestRules.parseRules("clock.rate=1/s").findRule("clock"), "");

    /** Starts the server on first use. A shutdown hook stops it. */
    private static final class ServerHolder {
        static final RedisServer SERVER = RedisServer.start();
    }

    static RedisServer getServer() {
        return ServerHolder.SERVER;
    }

    @Override
    public Function<String[], Rules> createRuleParser(ManualTicker ticker, Instant start) {
        String clusterName = "virtual-" + UUID.randomUUID();
        return properties -> {
            // A node aligns short windows to its start time, and Redis aligns all to UTC, so the clock starts at
            // midnight.
            boolean hasDailyQuota = Stream.of(properties).anyMatch(property -> property.endsWith("/d"));
            long originMicros = ChronoUnit.MICROS.between(
                    Instant.EPOCH, hasDailyQuota ? start : start.truncatedTo(ChronoUnit.DAYS));
            CLOCKS_BY_CLUSTER.putIfAbsent(clusterName, () -> originMicros + ticker.getElapsedNanos() / 1000);

            List<String> clusterProperties =
                    new ArrayList<>(ClusterFixture.buildClusterProperties(ServerHolder.SERVER.getUri(), clusterName));
            for (String property : properties) {
                clusterProperties.add(property);
                if (property.matches("\\w+\\.(rate|concurrency)=.+")) {
                    String ruleId = property.substring(0, property.indexOf('.'));
                    clusterProperties.addAll(List.of(ruleId + ".scope=cluster", ruleId + ".on-outage=refuse"));
                }
            }
            return TestRules.parseRules(clusterProperties.toArray(String[]::new));
        };
    }

    @Override
    public ClusterStore open(GlobalConfig.Cluster config, ClusterStore predecessor, Runnable onChange) {
        if (CLOCK_SOURCES_BY_CLUSTER.get(config.name()) instanceof String clockSource) {
            return new RedisStore(config, clockSource, null, onChange);
        }
        LongSupplier clock = CLOCKS_BY_CLUSTER.get(config.name());
        if (clock == null) {
            return new RedisProvider().open(config, predecessor, onChange);
        }
        ClusterStore store = new RedisStore(
                config, LuaScript.readSource("virtual-clock.lua", "strict-integers.lua"), null, onChange);
        AtomicLong lastSentMicros = new AtomicLong();
        return (ClusterStore) Proxy.newProxyInstance(
                ClusterStore.class.getClassLoader(), new Class<?>[] {ClusterStore.class}, (_, method, arguments) -> {
                    if (method.getName().equals("equals")) {
                        return arguments[0] instanceof ClusterStore other
                                && other.getStatus()
                                        .nodeId()
                                        .equals(store.getStatus().nodeId());
                    }
                    if (LIMITER_METHODS.contains(method.getName())) {
                        synchronized (lastSentMicros) {
                            long nowMicros = clock.getAsLong();
                            if (lastSentMicros.getAndSet(nowMicros) != nowMicros) {
                                store.refundCost(CLOCK_LIMITER, nowMicros, 0);
                            }
                        }
                    }
                    return method.invoke(store, arguments);
                });
    }
}
