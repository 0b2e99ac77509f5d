package io.sluice.redis;

import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Sluice;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.ManualTicker;
import io.sluice.model.TestRules;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A deterministic workload that writes every Redis key and field of the format {@code v1}, on its own Redis server. */
final class StoredFormatScenario implements AutoCloseable {
    static final String EDIT_TEXT = "edit.format=1\nsluice.rule.sliding.response.body=Später\n";

    private static final Instant START = Instant.parse("2027-03-01T12:00:00Z");
    private static final String KEY_PREFIX = "shop-v1:v1:{shop-v1}:";

    /** On each line, a rule id and its properties. */
    private static final String RULES = """
            sliding     rate=10/h,100/d
            merged      rate=1000/h
            token       rate=10/h algorithm=token-bucket
            resized     rate=10/h burst=10
            leaky       rate=10/h algorithm=leaky-bucket
            fixed       rate=10/h algorithm=fixed-window
            warm        rate=30/h warm-up=10d
            skewed      rate=10/h
            keyed       rate=10/h per=principal,header:X-Tenant
            banning     rate=1/h per=principal ban=1d
            slots       concurrency=3
            keyedSlots  concurrency=1 per=principal
            leased      rate=2000/s cost=header:cost
            queued      rate=1/h max-wait=forever
            late        rate=1/s algorithm=leaky-bucket max-wait=forever
            """;

    private final RedisServer server = RedisServer.start();
    private final ManualTicker ticker = new ManualTicker();
    private final List<Sluice> nodes = new ArrayList<>();

    /** Loads what version 0.1.0 wrote, including the clock as {@link #writeState} leaves it. */
    void restoreFixture() {
        assertThat(server.runCli(
                        "eval", LuaScript.readSource("restore.lua"), "0", LuaScript.readSource("stored-format-v1.txt")))
                .isEqualTo("OK");
    }

    Sluice startNode(int weight, String... extraProperties) {
        List<String> properties = new ArrayList<>(
                ClusterFixture.buildClusterProperties(server.getUri(), VirtualClockBackend.MANUAL_CLOCK_CLUSTER));
        properties.add("sluice.cluster.weight=" + weight);
        RULES.lines().forEach(line -> {
            List<String> words = List.of((line + " scope=cluster on-outage=refuse").split(" +"));
            words.stream().skip(1).forEach(property -> properties.add(words.getFirst() + "." + property));
        });
        properties.addAll(List.of(extraProperties));
        Sluice node = Sluice.builder()
                .rules(TestRules.parseRules(properties.toArray(String[]::new)))
                .ticker(ticker)
                .build();
        nodes.add(node);
        ClusterFixture.awaitAvailable(node);
        return node;
    }

    /** Runs the workload, which takes two minutes on the Redis clock. */
    void writeState() {
        setRedisClock(Duration.ZERO);
        Sluice node = startNode(1);
        writeRateState(node);

        // A waiter that is admitted 10 ms after its admission time leaves the leaky bucket catching up.
        countAdmitted(node.guard("late"), Call.EMPTY, 1);
        var lateWaiter = node.guard("late").enterAsync();
        ConcurrentRunner.waitUntil(() -> node.monitor().getRuleStats("late").waiting() == 1);
        setRedisClock(Duration.ofMillis(1010));
        ticker.advance(Duration.ofMillis(1010));
        lateWaiter.join().success();

        // The first node's membership expires when the clock moves, and its next heartbeat restores it.
        setRedisClock(Duration.ofMinutes(2));
        Sluice otherNode = startNode(3, "resized.burst=4");
        countAdmitted(otherNode.guard("resized"), Call.EMPTY, 1);
        writeMembership(node, otherNode);
        writeEdits(otherNode.monitor().getCluster());

        Calls.assertPermit(node.guard("slots").tryEnter());
        Calls.assertPermit(otherNode.guard("slots").tryEnter());
        Calls.assertPermit(node.guard("keyedSlots").tryEnter(createUserCall("ann")));
        countAdmitted(otherNode.guard("leased"), Call.EMPTY, 2);
        countAdmitted(otherNode.guard("queued"), Call.EMPTY, 1);
        var _ = otherNode.guard("queued").enterAsync();
        ConcurrentRunner.waitUntil(
                () -> otherNode.monitor().getRuleStats("queued").waiting() == 1);
    }

    private void writeRateState(Sluice node) {
        for (String ruleId : List.of("sliding", "token", "resized", "leaky", "fixed", "warm")) {
            countAdmitted(node.guard(ruleId), Call.EMPTY, 7);
        }
        countAdmitted(node.guard("merged"), Call.EMPTY, 25);
        countAdmitted(node.guard("keyed"), createUserCall("ann").and("header:X-Tenant", "Süd"), 7);
        countAdmitted(node.guard("banning"), createUserCall("ann"), 2);
        countAdmitted(node.guard("banning"), createUserCall("bob"), 2);

        // The Redis clock moves back by one second between two calls.
        setRedisClock(Duration.ofSeconds(1));
        countAdmitted(node.guard("skewed"), Call.EMPTY, 1);
        setRedisClock(Duration.ZERO);
        countAdmitted(node.guard("skewed"), Call.EMPTY, 6);

        assertThat(node.monitor().resetKey("banning", "bob")).isTrue();
        ConcurrentRunner.waitUntil(
                () -> server.runCli("exists", KEY_PREFIX + "pardon").equals("1"));
    }

    private void writeMembership(Sluice node, Sluice otherNode) {
        node.monitor().getCluster().publishMetrics(() -> "metrics-1");
        otherNode.monitor().getCluster().publishMetrics(() -> "metrics-3");
        ConcurrentRunner.waitUntil(
                () -> server.runCli("hlen", KEY_PREFIX + "figures").equals("2"));
        ConcurrentRunner.waitUntil(() -> ClusterFixture.getStatus(node).nodeCount() == 2
                && ClusterFixture.getStatus(otherNode).nodeCount() == 2);

        // A heartbeat that finds no shares records the total weight that it expects to reconnect.
        server.runCli("del", KEY_PREFIX + "shares", KEY_PREFIX + "roll-call");
        ConcurrentRunner.waitUntil(
                () -> server.runCli("get", KEY_PREFIX + "roll-call").equals("4"));
    }

    private static void writeEdits(ClusterView cluster) {
        cluster.writeEdits(cluster.readEdits(), Map.of("sliding.1", EDIT_TEXT), null, Set.of());
        cluster.writeEdits(cluster.readEdits(), Map.of("token.2", EDIT_TEXT), Duration.ofDays(1), Set.of());
    }

    void setRedisClock(Duration sinceStart) {
        server.runCli("set", "test-clock", "" + ChronoUnit.MICROS.between(Instant.EPOCH, START.plus(sinceStart)));
    }

    /** Returns the decoded dump, with node ids, UUIDs and the digits that depend on real time masked. */
    List<String> dumpNormalized() {
        return server.runCli("eval", LuaScript.readSource("dump.lua"), "0", "decode")
                .replaceAll("(:version \\d{14})\\d{5}-.*", "$1<millis>-<uuid>")
                .replaceAll("(%20|[ {])[\\w.-]+-\\p{XDigit}{12}\\b", "$1<node>")
                .replaceAll("(token\\.2 \\d{8})\\d{5}", "$1<millis>")
                .replaceAll("since=\\d{16}", "since=<micros>")
                .lines()
                .sorted()
                .toList();
    }

    @Override
    public void close() {
        nodes.forEach(Sluice::close);
        server.close();
    }
}
