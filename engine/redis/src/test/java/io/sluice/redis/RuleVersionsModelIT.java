package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.model.Calls;
import io.sluice.model.NaiveRate;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Compares each decision of nodes with random versions of a rule with a naive model of that version over all calls. */
class RuleVersionsModelIT {
    private static final long SECOND_NANOS = 1_000_000_000;

    /** It is longer than a slice of any sliding window here, so calls past a limit keep their exact timestamps. */
    private static final Duration TICK = Duration.ofMillis(100);

    private record Node(String properties, Guard guard, List<NaiveRate> rates) {}

    @Test
    void decisions_randomVersions_matchModelOfOwnVersion() {
        int admittedCount = 0;
        for (int seed = 0; seed < 12; seed++) {
            try (VirtualCluster cluster = new VirtualCluster()) {
                admittedCount += runScenario(cluster, new Random(seed * 0x9E3779B97F4A7C15L));
            }
        }
        assertThat(admittedCount).isBetween(400, 2000);
    }

    private static int runScenario(VirtualCluster cluster, Random random) {
        // The quota keeps the key, and with it the rates of every version, for the whole scenario.
        Calls.assertPermit(cluster.startNode("rate=9999/d").guard("r").tryEnter());
        List<Node> nodes = List.of(startNode(cluster, random), startNode(cluster, random), startNode(cluster, random));
        for (Node node : nodes) {
            node.rates.forEach(rate -> rate.admitCall(0, 1));
            Calls.assertRejection(node.guard.tryEnter(Call.of("header:cost", 999)));
        }
        int admittedCount = 0;
        for (int step = 0; step < 200; step++) {
            cluster.advance(TICK.multipliedBy(random.nextInt(20) == 0 ? random.nextInt(80) : random.nextInt(3)));
            long nowNanos = cluster.ticker.getElapsedNanos();
            Node node = nodes.get(random.nextInt(nodes.size()));
            int cost = 1 + random.nextInt(2);
            boolean admitted = Calls.countAdmitted(node.guard, Call.of("header:cost", cost), 1) == 1;
            assertThat(admitted)
                    .as(
                            "step %d on %s, of %s",
                            step,
                            node.properties,
                            nodes.stream().map(Node::properties).toList())
                    .isEqualTo(node.rates.stream().allMatch(rate -> canAdmit(rate, nowNanos, cost)));
            if (admitted) {
                nodes.forEach(each -> each.rates.forEach(rate -> rate.admitCall(nowNanos, cost)));
                admittedCount++;
            }
        }
        return admittedCount;
    }

    private static Node startNode(VirtualCluster cluster, Random random) {
        String algorithm = NaiveRate.ALGORITHMS.get(random.nextInt(NaiveRate.ALGORITHMS.size()));
        long burst = algorithm.equals("token-bucket") && random.nextBoolean() ? 2 + random.nextInt(8) : 0;
        List<NaiveRate> rates = new ArrayList<>();
        rates.add(new NaiveRate(algorithm, 2 + random.nextInt(8), (1 + random.nextInt(2)) * SECOND_NANOS, burst));
        if (burst == 0 && !algorithm.equals("leaky-bucket") && random.nextBoolean()) {
            rates.add(new NaiveRate(algorithm, 10 + random.nextInt(20), 5 * SECOND_NANOS, 0));
        }
        String properties = rates.stream()
                        .map(rate -> rate.count() + "/" + rate.periodNanos() / SECOND_NANOS + "s")
                        .collect(Collectors.joining(",", "cost=header:cost algorithm=" + algorithm + " rate=", ""))
                + (burst > 0 ? " burst=" + burst : "");
        return new Node(properties, cluster.startNode(properties).guard("r"), rates);
    }

    /** Adds the documented bound on a bucket's debt to {@link NaiveRate}, whose calls never exceed the limit. */
    private static boolean canAdmit(NaiveRate rate, long nowNanos, long cost) {
        if (rate.algorithm().endsWith("window")) {
            return rate.canAdmit(nowNanos, cost);
        }
        boolean leaky = rate.algorithm().equals("leaky-bucket");
        long capacity = rate.burst() > 0 ? rate.burst() : rate.count();
        long maxDebt = (leaky ? rate.count() : capacity + rate.count()) * rate.periodNanos();
        long debt = 0;
        long previousNanos = 0;
        for (long timeNanos : rate.admissions()) {
            debt = Math.max(0, debt - (timeNanos - previousNanos) * rate.count());
            debt = Math.min(maxDebt, debt + rate.periodNanos());
            previousNanos = timeNanos;
        }
        debt = Math.max(0, debt - (nowNanos - previousNanos) * rate.count());
        return leaky ? debt == 0 : debt + cost * rate.periodNanos() <= capacity * rate.periodNanos();
    }
}
