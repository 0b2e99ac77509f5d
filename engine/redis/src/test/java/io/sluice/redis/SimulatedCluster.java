package io.sluice.redis;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Guard;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.model.Calls;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.ManualTicker;
import io.sluice.servers.RedisServer;
import io.sluice.spi.NodeShare;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Nodes with equal shares on a {@link FaultInjectingStore}. They and the scripts in a real Redis share one manual ticker,
 * which starts at midnight UTC.
 */
final class SimulatedCluster implements AutoCloseable {
    private static final Instant START = Instant.parse("2027-03-01T00:00:00Z");

    final ManualTicker ticker = new ManualTicker();
    private final Function<String[], Rules> ruleParser = new VirtualClockBackend().createRuleParser(ticker, START);
    private final List<Node> nodes = new ArrayList<>();
    private final RedisServer redis;
    private final int nodeCount;

    /** One run of a node's process. Its calls go to the resource {@code r}. */
    record Node(Sluice sluice, FaultInjectingStore store) {
        Guard getGuard() {
            return sluice.guard("r");
        }

        Decision tryEnter(String user) {
            return getGuard().tryEnter(Calls.createUserCall(user));
        }

        int countAdmitted(String user, int callCount) {
            return Calls.countAdmitted(getGuard(), Calls.createUserCall(user), callCount);
        }

        long getRemainingQuota(Call call) {
            return getGuard().getQuotas(call).getFirst().remaining();
        }

        /** Starts or ends an outage. A reload binds the rules to the new status before it returns. */
        void setAvailable(boolean available) {
            store.setAvailable(available);
            sluice.load(sluice.rules());
        }

        /** Returns the cost of {@code ruleId} in the reports that Redis has acknowledged. */
        long sumReportedCost(String ruleId) {
            return store.acknowledgedReports.stream()
                    .flatMap(report -> report.keyUsages().stream())
                    .filter(usage -> usage.limiterKey().rule().id().equals(ruleId))
                    .flatMap(usage -> usage.charges().stream())
                    .mapToLong(charge -> charge.cost())
                    .sum();
        }

        /** Ends the outage, and waits until the node has reported {@code totalCost} of rule {@code r} since it started. */
        void recoverAndAwaitReports(long totalCost) {
            setAvailable(true);
            ConcurrentRunner.waitUntil(() -> sumReportedCost("r") >= totalCost);
        }
    }

    SimulatedCluster(RedisServer redis, int nodeCount) {
        this.redis = redis;
        this.nodeCount = nodeCount;
    }

    Rules parseRules(String... properties) {
        return ruleParser.apply(Stream.concat(
                        Stream.of("sluice.cluster.uri=" + redis.getUri(), "sluice.cluster.nodes=" + nodeCount),
                        Stream.of(properties))
                .toArray(String[]::new));
    }

    Node startNode(int shareIndex, String... properties) {
        FaultInjectingStore store = new FaultInjectingStore(new NodeShare(shareIndex, 1, nodeCount));
        Clock clock = Clock.fixed(START.plusNanos(ticker.getElapsedNanos()), ZoneOffset.UTC);
        Node node = new Node(
                store.startNode(Sluice.builder()
                        .rules(parseRules(properties))
                        .ticker(ticker)
                        .clock(clock)),
                store);
        nodes.add(node);
        ClusterFixture.awaitAvailable(node.sluice);
        node.setAvailable(true);
        return node;
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.sluice.close());
    }
}
