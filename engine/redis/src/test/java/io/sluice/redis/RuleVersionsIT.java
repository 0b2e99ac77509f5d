package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Sluice;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes with different versions of one rule, at the same time or one after the other. */
class RuleVersionsIT {
    @AutoClose
    private final VirtualCluster cluster = new VirtualCluster();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "rate=100/s algorithm=fixed-window",
                "rate=100/s algorithm=token-bucket",
                "rate=100/s algorithm=leaky-bucket",
                "rate=60/s burst=2",
                "rate=6000/min algorithm=fixed-window",
                "rate=100/s,1000/d algorithm=token-bucket",
                "rate=180/s warm-up=1h"
            })
    void rollingDeploy_trafficWithinBothVersions_admitsAll(String newVersion) {
        List<Sluice> nodes = List.of(cluster.startNode("rate=100/s"), cluster.startNode(newVersion));
        for (int call = 0; call < 250; call++) {
            assertAdmitted(nodes.get(call % 2)).success();
            cluster.advance(ofMillis(20));
        }
    }

    @Test
    void slidingWindowToFixedWindow_nearLimit_inheritsOnlyCurrentWindow() {
        cluster.advance(ofSeconds(50));
        assertThat(countAdmitted(cluster.startNode("rate=10/min"), 6)).isEqualTo(6);
        cluster.advance(ofSeconds(20));
        assertThat(countAdmitted(cluster.startNode("rate=10/min"), 3)).isEqualTo(3);

        assertThat(countAdmitted(cluster.startNode("rate=10/min algorithm=fixed-window"), 10))
                .isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void extraQuota_onOneNode_countsCallsOfBoth(String algorithm) {
        Sluice oldNode = cluster.startNode("rate=100/s algorithm=" + algorithm);
        Sluice newNode = cluster.startNode("rate=100/s,100/d algorithm=" + algorithm);
        int admittedCount = 0;
        for (int round = 0; round < 30; round++) {
            admittedCount += countAdmitted(newNode, 4);
            assertThat(countAdmitted(oldNode, 6)).isEqualTo(6);
            cluster.advance(ofSeconds(5));
        }
        assertThat(admittedCount).isEqualTo(40);
    }

    @ParameterizedTest
    @CsvSource({
        "sliding-window, rate=1/s",
        "fixed-window, rate=1/s",
        "token-bucket, rate=1/s",
        "fixed-window, rate=1/s algorithm=fixed-window",
        "token-bucket, rate=1/s algorithm=token-bucket",
        "sliding-window, rate=1/s algorithm=leaky-bucket",
        "sliding-window, concurrency=1"
    })
    void quota_replacedForAWhile_keepsUsage(String algorithm, String temporaryVersion) {
        String quota = "rate=100/d algorithm=" + algorithm;
        Sluice node = cluster.startNode(quota);
        assertThat(countAdmitted(node, 90)).isEqualTo(90);
        node.load(cluster.parseRule(temporaryVersion));
        for (int call = 0; call < 3; call++) {
            cluster.advance(ofSeconds(10));
            assertAdmitted(node).success();
        }
        cluster.advance(ofMinutes(1));

        node.load(cluster.parseRule(quota));
        assertThat(countAdmitted(node, 100)).isEqualTo(7);
    }

    @Test
    void longerPeriod_onIdleKey_countsCallsThatAreStillStored() {
        assertThat(countAdmitted(cluster.startNode("rate=4/s"), 3)).isEqualTo(3);
        cluster.advance(ofSeconds(2));

        assertThat(countAdmitted(cluster.startNode("rate=4/min"), 4)).isOne();
    }

    @Test
    void shortRate_idleBesideBusyQuota_doesNotInheritOldCalls() {
        Sluice quotaNode = cluster.startNode("rate=1000/d algorithm=fixed-window");
        Sluice rateNode = cluster.startNode("rate=5/s");
        assertThat(countAdmitted(quotaNode, 50)).isEqualTo(50);
        for (int round = 0; round < 3; round++) {
            cluster.advance(ofSeconds(10));
            assertThat(countAdmitted(rateNode, 1)).isOne();
            for (int call = 0; call < 3; call++) {
                cluster.advance(ofSeconds(10));
                assertThat(countAdmitted(quotaNode, 1)).isOne();
            }
            assertThat(countAdmitted(rateNode, 5)).isEqualTo(4);
        }
    }

    @Test
    void buckets_differentCounts_refillAtOwnRates() {
        Sluice slowNode = cluster.startNode("rate=1/h burst=10");
        Sluice fastNode = cluster.startNode("rate=3600/h burst=10");
        assertThat(countAdmitted(slowNode, 10)).isEqualTo(10);
        assertRejected(fastNode);
        cluster.advance(ofSeconds(10));

        assertThat(countAdmitted(fastNode, 20)).isEqualTo(10);
        // The other node's calls overdraw the bucket by the refill of one period.
        assertThat(assertRejected(slowNode).retryAfter()).isEqualTo(ofHours(2));
    }

    @Test
    void warmUp_besideOtherVersions_keepsOwnLevel() {
        Sluice slowNode = cluster.startNode("rate=30/s warm-up=10d");
        List<Sluice> otherNodes = List.of(cluster.startNode("rate=30/s warm-up=2s"), cluster.startNode("rate=30/s"));
        assertThat(countAdmitted(slowNode, 30)).isEqualTo(10);
        for (int second = 0; second < 4; second++) {
            cluster.advance(ofSeconds(1));
            countAdmitted(otherNodes.get(second % 2), 30);
        }
        cluster.advance(ofSeconds(1));
        assertThat(countAdmitted(otherNodes.getFirst(), 40)).isEqualTo(30);
        cluster.advance(ofSeconds(1));
        assertThat(countAdmitted(slowNode, 30)).isEqualTo(10);
    }

    @Test
    void ban_startedByAnotherVersion_lastsAtMostOwnDuration() {
        Sluice longBanNode = cluster.startNode("rate=1/s per=ip ban=1d");
        Sluice shortBanNode = cluster.startNode("rate=1/s per=ip ban=1min");
        assertThat(countAdmitted(longBanNode, 2)).isOne();
        cluster.advance(ofSeconds(1));
        assertThat(assertRejected(shortBanNode).retryAfter()).isEqualTo(ofMinutes(1));
        assertThat(countAdmitted(cluster.startNode("rate=1/s per=ip"), 1)).isOne();

        cluster.advance(ofMinutes(1));
        assertThat(countAdmitted(shortBanNode, 1)).isOne();
        assertThat(assertRejected(shortBanNode).retryAfter()).isEqualTo(ofMinutes(1));
        assertThat(assertRejected(cluster.startNode("rate=1/s per=ip ban=1d")).retryAfter())
                .isEqualTo(ofHours(24).minusSeconds(61));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void callsCountingFailures_pastLimitOfAnotherVersion_leaveOnlyFailures(String algorithm) {
        Sluice strictNode = cluster.startNode("rate=5/h algorithm=" + algorithm);
        Sluice failureNode = cluster.startNode("rate=100/min counts=failures");
        assertThat(countAdmitted(strictNode, 2)).isEqualTo(2);
        List<Permit> permits =
                Stream.generate(() -> assertAdmitted(failureNode)).limit(30).toList();
        permits.subList(1, 30).reversed().forEach(Permit::success);
        permits.getFirst().finish(Outcome.FAILURE);
        VirtualCluster.awaitRequests(failureNode);

        assertThat(countAdmitted(strictNode, 5)).isEqualTo(2);
    }

    @Test
    void concurrency_differentLimits_eachCountsAllSlots() {
        Sluice largeNode = cluster.startNode("concurrency=3");
        Sluice smallNode = cluster.startNode("concurrency=2 rate=9/s");
        assertAdmitted(smallNode);
        assertAdmitted(largeNode);
        assertThat(assertRejected(smallNode).reason()).isEqualTo(Reason.CONCURRENCY);
        assertAdmitted(largeNode);
        assertThat(assertRejected(largeNode).reason()).isEqualTo(Reason.CONCURRENCY);
    }

    @Test
    void manyVersions_oneAfterAnother_boundStateAndKeepQuota() {
        String quota = "rate=200/d algorithm=fixed-window";
        Sluice node = cluster.startNode(quota);
        assertThat(countAdmitted(node, 50)).isEqualTo(50);
        for (int version = 1; version <= 100; version++) {
            cluster.advance(ofSeconds(1));
            node.load(cluster.parseRule("algorithm=token-bucket rate="
                    + (version % 2 == 0 ? 1000 + version + "/d" : "999/" + version + "s")));
            assertThat(countAdmitted(node, 1)).isOne();
        }
        assertThat(cluster.readStoredBytes(":rule:r")).isLessThan(9 * 120);

        node.load(cluster.parseRule(quota));
        assertThat(countAdmitted(node, 200)).isEqualTo(50);
    }

    @Test
    void retainedRate_floodedByAnotherVersion_staysSmallAndExpires() {
        assertThat(countAdmitted(cluster.startNode("rate=5/h"), 1)).isOne();
        Sluice node = cluster.startNode("rate=100/s algorithm=token-bucket");
        for (int call = 0; call < 300; call++) {
            cluster.advance(ofSeconds(1));
            assertThat(countAdmitted(node, 1)).isOne();
        }
        assertThat(cluster.readStoredBytes(":rule:r")).isBetween(200, 500);

        for (int call = 0; call < 4; call++) {
            cluster.advance(ofMinutes(20));
            assertThat(countAdmitted(node, 1)).isOne();
        }
        assertThat(cluster.readStoredBytes(":rule:r")).isLessThan(120);
    }
}
