package io.sluice.redis;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.redis.SimulatedCluster.Node;
import io.sluice.spi.UsageReport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a node reports after an outage in which rule versions differ, and how it divides that into reports. */
class OutageUsageIT {
    @AutoClose
    private final SimulatedCluster cluster = new SimulatedCluster(VirtualClockBackend.getServer(), 2);

    private static String[] buildProperties(String rate, String algorithm) {
        return new String[] {"r.rate=" + rate, "r.algorithm=" + algorithm, "r.per=principal", "r.on-outage=split"};
    }

    private static int countCharges(UsageReport report) {
        return report.keyUsages().stream()
                .mapToInt(usage -> usage.charges().size())
                .sum();
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void usage_expiredUnderOwnVersion_isChargedToLongerVersion(String algorithm) {
        Node dailyNode = cluster.startNode(0, buildProperties("300/d", algorithm));
        Node node = cluster.startNode(1, buildProperties("100/s", algorithm));
        assertThat(dailyNode.countAdmitted("u", 1)).isOne();
        node.setAvailable(false);
        for (int i = 0; i < 4; i++) {
            assertThat(node.countAdmitted("u", 50)).isEqualTo(50);
            cluster.ticker.advance(ofSeconds(2));
        }
        assertThat(node.countAdmitted("other", 1)).isOne();
        node.recoverAndAwaitReports(201);

        assertThat(dailyNode.countAdmitted("u", 110)).isEqualTo(99);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void usage_ruleThrottledDuringOutage_isChargedToRestoredRule(boolean restoredBeforeRecovery) {
        String[] dailyProperties = buildProperties("200/d", "sliding-window");
        Node node = cluster.startNode(0, dailyProperties);
        node.setAvailable(false);
        assertThat(node.countAdmitted("u", 80)).isEqualTo(80);
        node.sluice().load(cluster.parseRules(buildProperties("100/s", "sliding-window")));
        cluster.ticker.advance(ofSeconds(2));
        assertThat(node.countAdmitted("u", 40)).isEqualTo(40);
        cluster.ticker.advance(ofSeconds(2));
        if (restoredBeforeRecovery) {
            node.sluice().load(cluster.parseRules(dailyProperties));
        }
        node.recoverAndAwaitReports(120);
        cluster.ticker.advance(ofMinutes(1));
        node.sluice().load(cluster.parseRules(dailyProperties));

        assertThat(node.countAdmitted("u", 100)).isEqualTo(80);
    }

    @Test
    void usage_ofLongOutage_isMergedAndExpiresWithLongerVersion() {
        Node hourlyNode = cluster.startNode(0, buildProperties("700/h", "sliding-window"));
        Node node = cluster.startNode(1, buildProperties("100/s", "sliding-window"));
        node.setAvailable(false);
        for (int i = 0; i < 7200; i++) {
            assertThat(node.countAdmitted("u", 1)).isOne();
            cluster.ticker.advance(ofSeconds(6));
        }
        assertThat(hourlyNode.countAdmitted("u", 1)).isOne();
        node.recoverAndAwaitReports(7200);

        assertThat(countCharges(node.store().acknowledgedReports.getFirst())).isLessThan(150);
        // The last hour has 600 calls, and a slice of 5 minutes has 50.
        assertThat(hourlyNode.countAdmitted("u", 110)).isBetween(50, 100);
    }

    @Test
    void reports_ofKeysWithManyCalls_haveBoundedChargeCount() {
        Node node = cluster.startNode(0, buildProperties("100/d", "sliding-window"));
        node.setAvailable(false);
        for (int i = 0; i < 64; i++) {
            assertThat(node.countAdmitted("u" + i, 32)).isEqualTo(32);
        }
        node.recoverAndAwaitReports(64 * 32);

        assertThat(node.store().acknowledgedReports)
                .map(OutageUsageIT::countCharges)
                .containsOnly(256);
    }
}
