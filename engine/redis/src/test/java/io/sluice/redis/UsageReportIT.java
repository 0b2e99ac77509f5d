package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertRejected;
import static io.sluice.redis.ClusterFixture.countAdmitted;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.UsageReport;
import io.sluice.spi.UsageReport.Charge;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How the store applies a {@link UsageReport}. */
class UsageReportIT {
    @AutoClose
    private final VirtualCluster cluster = new VirtualCluster();

    private static Charge createCharge(int ageMinutes, long cost) {
        return new Charge(ofMinutes(ageMinutes).toNanos(), cost);
    }

    private static void sendReport(Sluice node, String reporterId, long number, Duration ban, List<Charge> charges) {
        var usage = new UsageReport.KeyUsage(new LimiterKey(node.rules().findRule("r"), ""), charges, ban.toNanos());
        ((ClusterStore) node.monitor().getCluster())
                .chargeUsage(new UsageReport(reporterId, number, ofHours(1).toNanos(), List.of(usage)))
                .join();
    }

    private static void sendReport(Sluice node, String reporterId, long number, Charge... charges) {
        sendReport(node, reporterId, number, Duration.ZERO, List.of(charges));
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window", "token-bucket"})
    void reports_fromTwoNodesAndRepeated_addUpOnceInAllVersions(String algorithm) {
        Sluice otherVersion = cluster.startNode("rate=30/d algorithm=" + algorithm);
        Sluice node = cluster.startNode("rate=20/h algorithm=" + algorithm);
        assertThat(countAdmitted(otherVersion, 1)).isOne();
        sendReport(node, "a", 1, createCharge(0, 2));
        sendReport(node, "b", 1, createCharge(0, 3));
        sendReport(node, "a", 2, createCharge(0, 4));
        sendReport(node, "a", 1, createCharge(0, 2));
        sendReport(node, "a", 2, createCharge(0, 4));

        assertThat(countAdmitted(node, 30)).isEqualTo(10);
        assertThat(countAdmitted(otherVersion, 30)).isEqualTo(10);
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, 2, PT10M", "fixed-window, 6, PT30M", "token-bucket, 8, PT2M"})
    void charges_ofEarlierCalls_expireFromTheirOwnTime(String algorithm, int remaining, Duration retryAfter) {
        Sluice node = cluster.startNode("rate=10/h algorithm=" + algorithm);
        cluster.advance(ofMinutes(80));
        assertThat(countAdmitted(node, 1)).isOne();
        cluster.advance(ofMinutes(10));
        sendReport(node, "a", 1, createCharge(70, 2), createCharge(50, 4), createCharge(10, 3));

        assertThat(countAdmitted(node, 10)).isEqualTo(remaining);
        assertThat(assertRejected(node).retryAfter()).isEqualTo(retryAfter);
    }

    @ParameterizedTest
    @CsvSource({"sliding-window, PT1H", "fixed-window, PT1H", "token-bucket, PT66M", "leaky-bucket, PT1H"})
    void charges_farPastLimit_blockForAboutOnePeriod(String algorithm, Duration retryAfter) {
        Sluice node = cluster.startNode("rate=10/h algorithm=" + algorithm);
        sendReport(node, "a", 1, createCharge(0, 1_000_000));
        sendReport(node, "b", 1, createCharge(0, 1_000_000));

        assertThat(assertRejected(node).retryAfter()).isEqualTo(retryAfter);
    }

    @Test
    void charges_ofManyReports_keepSlidingWindowSmall() {
        Sluice node = cluster.startNode("rate=10/h");
        List<Charge> charges =
                IntStream.range(0, 60).mapToObj(i -> createCharge(59 - i, 1)).toList();
        for (int number = 1; number <= 20; number++) {
            sendReport(node, "a", number, Duration.ZERO, charges);
        }
        assertThat(cluster.readStoredBytes(":rule:r")).isLessThan(120 + 16 * (10 + 64));
    }

    @Test
    void charges_betweenStoredCalls_expireInTimestampOrder() {
        Sluice node = cluster.startNode("rate=30/h");
        for (int i = 0; i < 20; i++) {
            assertThat(countAdmitted(node, 1)).isOne();
            cluster.advance(ofMinutes(2));
        }
        List<Integer> ages = List.of(45, 39, 37, 36, 21, 21, 20, 3, 1, 0);
        sendReport(
                node,
                "a",
                1,
                Duration.ZERO,
                ages.stream().map(age -> createCharge(age, 1)).toList());

        for (int age = 59; age >= 0; age--) {
            cluster.advance(ofMinutes(1));
            int storedCount = age >= 2 && age <= 40 && age % 2 == 0 ? 1 : 0;
            assertThat(countAdmitted(node, 4))
                    .as("age %d min", age)
                    .isEqualTo(storedCount + Collections.frequency(ages, age));
        }
    }

    @Test
    void charges_eachOlderThanPreviousReport_keepSlidingWindowSmall() {
        Sluice node = cluster.startNode("rate=10/h");
        for (int number = 1; number <= 100; number++) {
            sendReport(node, "a", number, new Charge(ofMillis(number).toNanos(), 1));
        }
        assertThat(cluster.readStoredBytes(":rule:r")).isLessThan(120 + 16 * (10 + 2));
    }

    @Test
    void report_repeatedAfterItsRetention_countsOnceInLongerVersion() {
        Sluice dailyNode = cluster.startNode("rate=30/d");
        Sluice node = cluster.startNode("rate=20/h");
        assertThat(countAdmitted(dailyNode, 1)).isOne();
        sendReport(node, "a", 1, createCharge(0, 9));
        cluster.advance(ofHours(5));
        sendReport(node, "a", 1, createCharge(300, 9));

        assertThat(countAdmitted(dailyNode, 30)).isEqualTo(20);
    }

    @Test
    void reports_reorderedAndRepeated_eachCountOnce() {
        Sluice node = cluster.startNode("rate=100/h");
        for (int number : new int[] {1, 4, 3, 4, 3, 5, 2, 1, 2}) {
            sendReport(node, "a", number, createCharge(0, 1L << number));
        }
        assertThat(countAdmitted(node, 100)).isEqualTo(100 - 2 - 4 - 8 - 16 - 32);
    }

    @Test
    void ban_withoutCharges_isAppliedAndNeverShortened() {
        Sluice node = cluster.startNode("rate=10/h per=ip ban=1d");
        sendReport(node, "a", 1, ofHours(5), List.of());
        sendReport(node, "b", 1, ofHours(2), List.of());

        assertThat(assertRejected(node).retryAfter()).isEqualTo(ofHours(5));
    }
}
