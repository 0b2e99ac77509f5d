package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Decision;
import io.sluice.Permit;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.ManualTicker;
import io.sluice.model.NaiveRate;
import io.sluice.model.NaiveRule;
import io.sluice.servers.RedisServer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares several nodes with a reference model. They and the Redis scripts share one manual ticker. */
class MultiNodeModelIT {
    private final ManualTicker ticker = new ManualTicker();
    private final List<Sluice> nodes = new ArrayList<>();

    private void startNodes(String... properties) {
        Rules rules = new VirtualClockBackend()
                .createRuleParser(ticker, Instant.parse("2027-03-01T00:00:00Z"))
                .apply(properties);
        Stream.generate(() -> Sluice.builder().rules(rules).ticker(ticker).build())
                .limit(4)
                .forEach(nodes::add);
    }

    @AfterEach
    void closeNodes() {
        nodes.forEach(Sluice::close);
    }

    @ParameterizedTest
    @FieldSource("io.sluice.model.NaiveRate#ALGORITHMS")
    void decisions_randomNodeAndCost_matchNaiveModel(String algorithm) {
        startNodes("r.rate=10/2s", "r.algorithm=" + algorithm, "r.cost=header:cost");
        NaiveRate model = new NaiveRate(algorithm, 10, 2_000_000_000L, 0);
        Random random = new Random(algorithm.hashCode());
        for (int step = 0; step < 1500; step++) {
            long nowNanos = ticker.getElapsedNanos();
            int cost = 1 + random.nextInt(3);
            Decision decision = nodes.get(random.nextInt(4)).guard("r").tryEnter(Call.of("header:cost", cost));
            assertThat(decision instanceof Permit).as("step %d", step).isEqualTo(model.canAdmit(nowNanos, cost));
            if (decision instanceof Rejection rejection) {
                // What other nodes consumed since this node's last request can only make the actual delay longer.
                assertThat(model.canAdmit(nowNanos + rejection.retryAfter().toNanos() - 1, cost))
                        .isFalse();
            } else {
                model.admitCall(nowNanos, cost);
            }
            ticker.advance(
                    NaiveRule.TICK_NANOS * (random.nextInt(100) == 0 ? random.nextInt(1_000_000) : random.nextInt(5)));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void decisions_randomDeploysOutagesAndRestarts_stayWithinTheDocumentedBounds(long seed) {
        try (RedisServer redis = RedisServer.start();
                DeploymentModel model = new DeploymentModel(redis, seed)) {
            model.runSteps(2000);
        }
    }

    @Test
    void slidingWindow_largeLimit_rejectsOnlyNearLimit() {
        startNodes("r.rate=1000/2s");
        List<Long> admissions = new ArrayList<>();
        Random random = new Random(1);
        for (int step = 0; step < 4000; step++) {
            long nowNanos = ticker.getElapsedNanos();
            admissions.removeIf(timeNanos -> timeNanos <= nowNanos - 2_000_000_000L);
            if (ClusterFixture.countAdmitted(nodes.get(step % 4), 1) == 1) {
                admissions.add(nowNanos);
            } else {
                assertThat(admissions).hasSizeGreaterThan(990);
            }
            assertThat(admissions).hasSizeLessThanOrEqualTo(1000);
            ticker.advance(1000L * random.nextInt(3000));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void leases_highRate_useMostOfLimitAndNeverExceedIt(String algorithm) {
        startNodes("r.rate=50000/s", "r.algorithm=" + algorithm);
        int[] cumulativeAdmitted = new int[3001];
        for (int nowMillis = 0; nowMillis < 3000; nowMillis++) {
            cumulativeAdmitted[nowMillis + 1] = cumulativeAdmitted[nowMillis]
                    + nodes.stream()
                            .mapToInt(node -> ClusterFixture.countAdmitted(node, 40))
                            .sum();
            ticker.advance(Duration.ofMillis(1));
        }
        boolean isBucket = algorithm.equals("token-bucket");
        for (int startMillis = 0; startMillis <= 2000; startMillis += algorithm.equals("fixed-window") ? 1000 : 1) {
            assertThat(cumulativeAdmitted[startMillis + 1000] - cumulativeAdmitted[startMillis])
                    .isLessThanOrEqualTo(isBucket ? 100_000 : 50_000);
        }
        int maxAdmitted = isBucket ? 200_000 : 150_000;
        assertThat(cumulativeAdmitted[3000]).isBetween(maxAdmitted / 100 * 95, maxAdmitted);
    }

    @Test
    void lease_consumedLate_doesNotExceedBurst() {
        startNodes("r.rate=50000/s", "r.burst=2000");
        for (int round = 0; round < 20; round++) {
            nodes.forEach(node -> ClusterFixture.countAdmitted(node, 100));
            ticker.advance(Duration.ofMillis(round));
            int burstSize = nodes.stream()
                    .mapToInt(node -> ClusterFixture.countAdmitted(node, 3000))
                    .sum();
            assertThat(burstSize).isLessThanOrEqualTo(2000);
            ticker.advance(Duration.ofSeconds(2));
        }
    }

    @Test
    void lease_ofIdleNode_becomesAvailableToBusyNode() {
        startNodes("r.rate=50000/s");
        int admitted = IntStream.range(1, 4)
                .map(i -> ClusterFixture.countAdmitted(nodes.get(i), 1100))
                .sum();
        int[] total = {admitted};
        ConcurrentRunner.waitUntil(() -> {
            total[0] += ClusterFixture.countAdmitted(nodes.getFirst(), 50_000);
            // Stops before 1 s, so that no call leaves the window and no lease expires in Redis.
            ticker.advance(ticker.getElapsedNanos() < 800_000_000 ? 1_000_000 : 0);
            return total[0] >= 50_000;
        });
        assertThat(total[0]).isEqualTo(50_000);
    }
}
