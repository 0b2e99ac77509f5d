package io.sluice.redis;

import static io.sluice.model.Calls.countAdmitted;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.model.TestRules;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Runs the examples in {@code docs/cluster.md}, with only the URI and the timeout changed. */
class RecipesIT {
    @AutoClose
    final RedisServer redis = RedisServer.start("appendonly yes", "appendfsync always");

    private Sluice startNode(String ruleId) throws IOException {
        List<String> properties = new ArrayList<>();
        (DocExamples.findCodeBlock("properties", "sluice.cluster.uri")
                        + DocExamples.findCodeBlock("properties", ruleId))
                .lines()
                .filter(line -> line.startsWith("sluice."))
                .forEach(properties::add);
        properties.addAll(ClusterFixture.buildClusterProperties(redis.getUri(), "shop"));
        return Sluice.builder()
                .rules(TestRules.parseRules(properties.toArray(String[]::new)))
                .build();
    }

    private static int countAdmittedCoupons(Sluice node, int callCount) {
        return countAdmitted(node.guard("coupon"), Call.EMPTY, callCount);
    }

    @Test
    void couponRecipe_acrossNodesAndRestarts_admitsExactlyQuota() throws IOException, InterruptedException {
        // The quota resets at midnight UTC, so the test must not run across it.
        Duration timeUntilMidnight = Duration.between(LocalTime.now(ZoneOffset.UTC), LocalTime.MAX);
        Thread.sleep(timeUntilMidnight.toMinutes() == 0 ? timeUntilMidnight.plusSeconds(1) : Duration.ZERO);

        AtomicInteger admittedCount = new AtomicInteger();
        for (int round = 0; round < 2; round++) {
            try (Sluice a = startNode("coupon");
                    Sluice b = startNode("coupon")) {
                ConcurrentRunner.runThreads(
                        8, thread -> admittedCount.addAndGet(countAdmittedCoupons(thread < 4 ? a : b, 80)));
                redis.kill();
                assertThat(countAdmittedCoupons(a, 10) + countAdmittedCoupons(b, 10))
                        .isZero();
                redis.restart();
                ClusterFixture.awaitAvailable(a);
            }
        }
        assertThat(admittedCount).hasValue(1000);
    }

    @Test
    void partnerRecipe_twoNodes_shareOneCallPerSecond() throws IOException {
        try (Sluice east = startNode("partner");
                Sluice west = startNode("partner")) {
            long startNanos = System.nanoTime();
            for (Sluice node : List.of(east, east, west, west)) {
                Permit permit = node.guard("partner").enter();
                permit.success();
            }
            assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(Duration.ofMillis(2990));
        }
    }
}
