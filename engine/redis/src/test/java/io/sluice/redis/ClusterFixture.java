package io.sluice.redis;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.TestRules;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;

/** Starts the engines of one cluster from {@link TestRules} properties. A later property overrides an earlier one. */
final class ClusterFixture implements AutoCloseable {
    final String name = "test-" + UUID.randomUUID();
    private final List<String> properties = new ArrayList<>();
    private final List<Sluice> nodes = new CopyOnWriteArrayList<>();

    /** By default, the rule {@code r} has {@code scope=cluster} and {@code on-outage=refuse}. */
    ClusterFixture(String uri, String... ruleProperties) {
        properties.addAll(buildClusterProperties(uri, name));
        properties.addAll(List.of("r.scope=cluster", "r.on-outage=refuse"));
        properties.addAll(List.of(ruleProperties));
    }

    /** Sets a long timeout, so that a loaded test machine does not cause an outage. */
    static List<String> buildClusterProperties(String uri, String name) {
        return List.of("sluice.cluster.uri=" + uri, "sluice.cluster.name=" + name, "sluice.cluster.timeout=30s");
    }

    /** Replaces {@code clock.lua} with the named Lua resources, on the nodes that start later. */
    void replaceClock(String... resourceNames) {
        VirtualClockBackend.CLOCK_SOURCES_BY_CLUSTER.put(name, LuaScript.readSource(resourceNames));
    }

    /** Stops the Redis clock at the value of "test-clock", so that no member or waiter expires if this JVM pauses. */
    void useManualClock() {
        replaceClock("manual-clock.lua");
    }

    Rules parseRules(String... extraProperties) {
        return TestRules.parseRules(
                Stream.concat(properties.stream(), Stream.of(extraProperties)).toArray(String[]::new));
    }

    /** Returns the Redis key of this cluster that ends in {@code suffix}. */
    String buildRedisKey(String suffix) {
        return name + ":v1:{" + name + "}:" + suffix;
    }

    /** Starts a node, even if Redis is unavailable. */
    Sluice startNodeWithoutWaiting(String... extraProperties) {
        Sluice node = Sluice.builder().rules(parseRules(extraProperties)).build();
        nodes.add(node);
        return node;
    }

    /** Starts a node, and waits until it is connected to Redis. */
    Sluice startNode(String... extraProperties) {
        Sluice node = startNodeWithoutWaiting(extraProperties);
        awaitAvailable(node);
        return node;
    }

    List<Sluice> startNodes(int nodeCount) {
        return Stream.generate(this::startNode).limit(nodeCount).toList();
    }

    static ClusterView.Status getStatus(Sluice node) {
        return node.monitor().getCluster().getStatus();
    }

    static void awaitAvailable(Sluice node) {
        ConcurrentRunner.waitUntil(() -> getStatus(node).isAvailable());
    }

    /** Waits until each of {@code nodes} sees exactly that many nodes. */
    static void awaitNodeCount(List<Sluice> nodes) {
        ConcurrentRunner.waitUntil(
                () -> nodes.stream().allMatch(node -> getStatus(node).nodeCount() == nodes.size()));
    }

    void awaitMemberWeight(RedisServer redis, int expectedWeight) {
        ConcurrentRunner.waitUntil(
                () -> redis.runCli("hget", buildRedisKey("shares"), "total").equals("" + expectedWeight));
    }

    static Permit assertAdmitted(Sluice node) {
        return Calls.assertPermit(node.guard("r").tryEnter());
    }

    static Rejection assertRejected(Sluice node) {
        return Calls.assertRejection(node.guard("r").tryEnter());
    }

    static int countAdmitted(Sluice node, int callCount) {
        return Calls.countAdmitted(node.guard("r"), Call.EMPTY, callCount);
    }

    @Override
    public void close() {
        nodes.forEach(Sluice::close);
    }
}
