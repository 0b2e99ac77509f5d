package io.sluice.redis;

import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.model.ManualTicker;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** Nodes that each have their own version of the rule {@code r}. They and the Redis scripts share one manual ticker. */
final class VirtualCluster implements AutoCloseable {
    private static final Instant START = Instant.parse("2027-03-01T00:00:00Z");

    final ManualTicker ticker = new ManualTicker();
    private final Function<String[], Rules> ruleParser = new VirtualClockBackend().createRuleParser(ticker, START);
    private final String name = parseRule("rate=1/s").toMap().get("sluice.cluster.name");
    private final List<Sluice> nodes = new ArrayList<>();

    /** Parses the space-separated {@code properties} of the rule. */
    Rules parseRule(String properties) {
        return ruleParser.apply(Stream.of(properties.split(" +"))
                .map(property -> "r." + property)
                .toArray(String[]::new));
    }

    Sluice startNode(String properties) {
        nodes.add(Sluice.builder().rules(parseRule(properties)).ticker(ticker).build());
        return nodes.getLast();
    }

    void advance(Duration duration) {
        ticker.advance(duration);
    }

    long getNowMicros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, START) + ticker.getElapsedNanos() / 1000;
    }

    /** Returns the start of all Redis keys of this cluster, without the final colon. */
    String getKeyPrefix() {
        return name + ":v1:{" + name + "}";
    }

    /** Returns the size of the string that {@code virtual-clock.lua} stores for the Redis key with {@code suffix}. */
    int readStoredBytes(String suffix) {
        return Integer.parseInt(VirtualClockBackend.getServer().runCli("hstrlen", getKeyPrefix() + suffix, "value"));
    }

    /** Returns when Redis has run all earlier requests of {@code node}, because it runs them in order. */
    static void awaitRequests(Sluice node) {
        var _ = node.monitor().getCluster().readNodes();
    }

    @Override
    public void close() {
        nodes.forEach(Sluice::close);
    }
}
