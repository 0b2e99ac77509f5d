package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.countAdmitted;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs this build beside the scripts of version 0.1.0, on one Redis. */
class StoredFormatUpgradeIT {
    private static final String BACKUP_KEY = ":rule:r/backup";

    @AutoClose
    private final VirtualCluster cluster = new VirtualCluster();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=20/d                            | 20
            rate=20/d algorithm=fixed-window     | 20
            rate=20/d algorithm=token-bucket     | 20
            rate=20/d algorithm=leaky-bucket     |  1
            rate=9/s,20/d                        | 20
            rate=60/d warm-up=100d               | 20
            rate=60/d warm-up=100d burst=30      | 10
            """)
    void sameRule_alternatingBuilds_admitExactlyLimit(String rule, int limit) {
        LegacyNode legacyNode = new LegacyNode(cluster, rule);
        Sluice node = cluster.startNode(rule);
        int admittedCount = 0;
        for (int round = 0; round < 5; round++) {
            admittedCount += countAdmitted(node, 3) + legacyNode.countAdmitted(2);
            cluster.advance(ofSeconds(5));
        }
        assertThat(admittedCount).isEqualTo(limit);
        assertThat(cluster.readStoredBytes(BACKUP_KEY)).isEqualTo(limit == 1 ? cluster.readStoredBytes(":rule:r") : 0);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void rollback_afterCallsOfThisBuild_keepsUsage(String algorithm) {
        String rule = "rate=20/d algorithm=" + algorithm;
        assertThat(countAdmitted(cluster.startNode(rule), 13)).isEqualTo(13);
        assertThat(cluster.readStoredBytes(BACKUP_KEY)).isZero();

        assertThat(new LegacyNode(cluster, rule).countAdmitted(20)).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void quota_unknownToLegacyNode_countsCallsOfBoth(String algorithm) {
        LegacyNode legacyNode = new LegacyNode(cluster, "rate=100/s algorithm=" + algorithm);
        Sluice node = cluster.startNode("rate=100/s,50/d algorithm=" + algorithm);
        int admittedCount = 0;
        for (int round = 0; round < 8; round++) {
            admittedCount += countAdmitted(node, 4);
            assertThat(legacyNode.countAdmitted(6)).isEqualTo(6);
            cluster.advance(ofMillis(1500));
        }
        assertThat(admittedCount).isEqualTo(20);
    }

    @Test
    void quota_legacyNodeShortensTtlAndLeaves_keepsUsageAndDeletesBackup() {
        LegacyNode legacyNode = new LegacyNode(cluster, "rate=100/s");
        Sluice node = cluster.startNode("rate=50/d");
        assertThat(countAdmitted(node, 30)).isEqualTo(30);
        assertThat(legacyNode.countAdmitted(1)).isOne();
        legacyNode.leaveCluster();
        ConcurrentRunner.waitUntil(() -> VirtualClockBackend.getServer()
                .runCli("hget", cluster.getKeyPrefix() + ":shares", "upgraded")
                .equals("1"));
        cluster.advance(ofSeconds(60));

        // The legacy node's own call has expired with its window.
        assertThat(countAdmitted(node, 50)).isEqualTo(20);
        assertThat(cluster.readStoredBytes(BACKUP_KEY)).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void quota_onlyOnLegacyNode_countsCallsOfBoth(String algorithm) {
        LegacyNode legacyNode = new LegacyNode(cluster, "rate=50/d algorithm=" + algorithm);
        Sluice node = cluster.startNode("rate=10/s");
        int admittedCount = 0;
        for (int round = 0; round < 8; round++) {
            admittedCount += legacyNode.countAdmitted(4);
            assertThat(countAdmitted(node, 10)).isEqualTo(round < 5 ? 6 : 10);
            cluster.advance(ofSeconds(5));
        }
        assertThat(admittedCount).isEqualTo(20);
    }

    @ParameterizedTest
    @ValueSource(strings = {"algorithm=fixed-window", "algorithm=token-bucket", "burst=6"})
    void otherAlgorithm_trafficWithinBothVersions_admitsAll(String property) {
        LegacyNode legacyNode = new LegacyNode(cluster, "rate=10/s");
        Sluice node = cluster.startNode("rate=10/s " + property);
        for (int round = 0; round < 10; round++) {
            assertThat(legacyNode.countAdmitted(2) + countAdmitted(node, 2)).isEqualTo(4);
            cluster.advance(ofMillis(500));
        }
    }

    @Test
    void resetKey_onLegacyNode_isNotUndoneByBackup() {
        LegacyNode legacyNode = new LegacyNode(cluster, "rate=5/d");
        Sluice node = cluster.startNode("rate=5/d");
        assertThat(countAdmitted(node, 1) + legacyNode.countAdmitted(1) + countAdmitted(node, 1))
                .isEqualTo(3);
        legacyNode.resetKey();

        assertThat(countAdmitted(node, 9)).isEqualTo(5);
    }

    @Test
    void resetKey_withBackup_clearsBoth() {
        var _ = new LegacyNode(cluster, "rate=5/s");
        Sluice node = cluster.startNode("rate=5/d");
        assertThat(countAdmitted(node, 3)).isEqualTo(3);
        assertThat(cluster.readStoredBytes(BACKUP_KEY)).isPositive();
        ((ClusterStore) node.monitor().getCluster())
                .resetKey(new LimiterKey(node.rules().findRule("r"), ""));

        assertThat(countAdmitted(node, 9)).isEqualTo(5);
    }
}
