package io.sluice.redis;

import static io.sluice.model.Calls.countAdmitted;
import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.ManualTicker;
import io.sluice.servers.RedisServer;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls that a local rule rejects, for which a dry run in Redis finds whether a cluster rule has a longer delay. */
class DryRunIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    private static void assertRejectedByDailyRule(Rejection rejection) {
        assertThat(rejection.rule()).isEqualTo("r");
        assertThat(rejection.retryAfter()).isBetween(Duration.ofHours(23), Duration.ofHours(24));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "local.rate=1/h",
                "local.concurrency=1",
                "local.breaker.error-count=1 local.breaker.open-for=1h",
            })
    void localRejection_clusterRuleExhaustedByOtherNode_reportsLongerDelay(String localProperties) {
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), "r.rate=2/d", "local.resource=r")) {
            Sluice node = cluster.startNode(localProperties.split(" "));
            assertAdmitted(node).timedOut();
            assertThat(assertRejected(node).rule()).isEqualTo("local");

            assertAdmitted(cluster.startNode(localProperties.split(" ")));
            assertRejectedByDailyRule(assertRejected(node));
        }
    }

    @Test
    void cachedRejection_otherClusterRuleExhausted_reportsLongerDelay() {
        String[] rules = {
            "r.rate=2/d",
            "each.resource=r",
            "each.rate=1/h",
            "each.per=principal",
            "each.scope=cluster",
            "each.on-outage=refuse"
        };
        try (ClusterFixture cluster = new ClusterFixture(REDIS.getUri(), rules)) {
            Sluice node = cluster.startNode();
            assertAdmitted(node);
            assertThat(assertRejected(node).rule()).isEqualTo("each");

            assertThat(countAdmitted(cluster.startNode().guard("r"), Call.of("principal", "bob"), 1))
                    .isOne();
            assertRejectedByDailyRule(assertRejected(node));
        }
    }

    @Test
    void call_clusterRuleWithoutMaxWaitExhausted_doesNotWaitForLocalRule() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=2/d", "local.resource=r", "local.rate=1/h", "local.max-wait=forever")) {
            Sluice node = cluster.startNode();
            assertAdmitted(node);
            assertAdmitted(cluster.startNode());

            assertThat(node.guard("r").enterAsync())
                    .failsWithin(Duration.ofMinutes(1))
                    .withThrowableThat()
                    .havingCause()
                    .isInstanceOfSatisfying(RejectedException.class, e -> assertRejectedByDailyRule(e.rejection()));
        }
    }

    @Test
    void waiter_afterDryRun_keepsQueuePositionAndConsumesOnce() {
        try (ClusterFixture cluster = new ClusterFixture(
                REDIS.getUri(), "r.rate=3/d", "local.resource=r", "local.concurrency=1", "local.max-wait=forever")) {
            Sluice node = cluster.startNode();
            Permit first = assertAdmitted(node);
            CompletableFuture<Permit> second = node.guard("r").enterAsync();
            CompletableFuture<Permit> third = node.guard("r").enterAsync();
            first.success();

            ConcurrentRunner.waitUntil(second::isDone);
            assertThat(third).isNotDone();
            second.join().success();
            third.join().success();
            assertRejectedByDailyRule(assertRejected(node));
        }
    }

    @Test
    void dryRuns_manyLocalRejections_areThrottledAndConsumeNothing() {
        try (ClusterFixture cluster = new ClusterFixture(
                        REDIS.getUri(), "r.rate=2/d", "r.per=principal", "local.resource=r", "local.rate=1/h");
                Sluice node = Sluice.builder()
                        .rules(cluster.parseRules())
                        .ticker(new ManualTicker())
                        .build()) {
            Guard guard = node.guard("r");
            assertAdmitted(node);

            assertThat(RoundTrips.countDuring(REDIS, () -> countAdmitted(node, 10_000)))
                    .isEqualTo(8);
            assertThat(RoundTrips.countDuring(
                            REDIS,
                            () -> IntStream.range(0, 10_000)
                                    .map(user -> countAdmitted(guard, Call.of("principal", user), 1))
                                    .sum()))
                    .isEqualTo(200 - 8);

            node.override("local", Map.of("rate", "9/h"));
            assertThat(countAdmitted(node, 5)).isOne();
        }
    }
}
