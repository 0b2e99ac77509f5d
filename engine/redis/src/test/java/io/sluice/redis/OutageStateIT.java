package io.sluice.redis;

import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static io.sluice.model.Calls.createUserCall;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Call;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.model.ConcurrentRunner;
import io.sluice.redis.FaultInjectingStore.ReportFault;
import io.sluice.redis.SimulatedCluster.Node;
import io.sluice.servers.RedisServer;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What one of two nodes keeps from before an outage, and what it reports after one. */
class OutageStateIT {
    @AutoClose
    static final RedisServer REDIS = RedisServer.start();

    @AutoClose
    final SimulatedCluster cluster = new SimulatedCluster(REDIS, 2);

    private static String[] buildProperties(String rate, String... properties) {
        return Stream.concat(Stream.of("r.rate=" + rate, "r.per=principal", "r.on-outage=split"), Stream.of(properties))
                .toArray(String[]::new);
    }

    private Node startNode(String rate, String... properties) {
        return cluster.startNode(0, buildProperties(rate, properties));
    }

    private static void assertRejected(Node node, String user, Reason reason, Duration retryAfter) {
        Rejection rejection = assertRejection(node.tryEnter(user));
        assertThat(rejection.reason()).isEqualTo(reason);
        assertThat(rejection.retryAfter()).isEqualTo(retryAfter);
    }

    @ParameterizedTest
    @ValueSource(strings = {"split", "admit"})
    void knownBan_repeatedOutages_holdsUntilItsEnd(String onOutage) {
        Node node = startNode("4/min", "r.ban=1d", "r.on-outage=" + onOutage);
        assertThat(node.countAdmitted("banned", 5)).isEqualTo(4);

        for (int hours = 1; hours <= 3; hours++) {
            cluster.ticker.advance(Duration.ofHours(1));
            node.setAvailable(false);
            assertRejected(node, "banned", Reason.RATE, Duration.ofHours(24 - hours));
            assertPermit(node.tryEnter("other"));
            node.setAvailable(true);
            assertThat(node.sluice().monitor().getTopKeys("r", 10)).isNotEmpty();
        }
        node.setAvailable(false);
        cluster.ticker.advance(Duration.ofHours(21));
        assertPermit(node.tryEnter("banned"));
    }

    @ParameterizedTest
    @FieldSource("io.sluice.model.NaiveRate#ALGORITHMS")
    void exhaustedKey_outage_isRejectedUntilTheRetryTimeFromRedis(String algorithm) {
        Node node = startNode("10/h", "r.algorithm=" + algorithm);
        Node other = startNode("10/h", "r.algorithm=" + algorithm);
        assertPermit(other.tryEnter("user"));
        cluster.ticker.advance(Duration.ofMinutes(2));
        other.countAdmitted("user", 20);
        Duration retryAfter = assertRejection(node.tryEnter("user")).retryAfter();

        node.setAvailable(false);

        assertRejected(node, "user", Reason.RATE, retryAfter);
        cluster.ticker.advance(retryAfter.minusMillis(1));
        assertRejection(node.tryEnter("user"));
        cluster.ticker.advance(Duration.ofMillis(1));
        assertPermit(node.tryEnter("user"));
    }

    @ParameterizedTest
    @CsvSource({
        "sliding-window,0,50",
        "sliding-window,60,20",
        "sliding-window,99,1",
        "sliding-window,100,0",
        "fixed-window,60,20",
        "fixed-window,100,0",
        "token-bucket,60,20",
        "token-bucket,100,0"
    })
    void usedKey_outage_getsTheShareOfItsRemainder(String algorithm, int usedCount, int expectedAdmitted) {
        Node node = startNode("100/d", "r.algorithm=" + algorithm, "r.response.quota-headers=true");
        assertThat(node.countAdmitted("user", usedCount)).isEqualTo(usedCount);

        node.setAvailable(false);

        assertThat(node.getRemainingQuota(createUserCall("user"))).isEqualTo(expectedAdmitted);
        assertThat(node.countAdmitted("user", 100)).isEqualTo(expectedAdmitted);
    }

    @Test
    void exhaustedKey_outageUnderAdmit_isAdmitted() {
        Node node = startNode("10/d", "r.on-outage=admit");
        assertThat(node.countAdmitted("user", 11)).isEqualTo(10);
        node.setAvailable(false);
        assertThat(node.countAdmitted("user", 20)).isEqualTo(20);
    }

    @Test
    void exhaustedKey_rateRaisedBeforeOutage_getsTheShareOfTheNewRemainder() {
        Node node = startNode("10/d");
        node.countAdmitted("user", 11);
        node.sluice().load(cluster.parseRules(buildProperties("30/d")));
        node.setAvailable(false);
        assertThat(node.countAdmitted("user", 30)).isEqualTo(10);
    }

    @Test
    void refundedKey_outage_isNotExhausted() {
        Node node = startNode("1/d", "r.counts=failures");
        assertPermit(node.tryEnter("user")).success();
        node.setAvailable(false);
        assertThat(node.countAdmitted("user", 5)).isEqualTo(5);
    }

    @Test
    void newKey_shareOfConcurrencyIsZero_isRejectedAsOverload() {
        Node node = startNode("100/d", "r.concurrency=1", "r.on-outage=split");
        node.setAvailable(false);
        assertRejected(node, "user", Reason.OVERLOAD, Duration.ofSeconds(1));
    }

    @ParameterizedTest
    @CsvSource({"51,OVERLOAD,PT1S", "101,RATE,P1D"})
    void newKey_costAboveShare_isRejectedAsOverloadUnlessAboveTheLimit(int cost, Reason reason, Duration retryAfter) {
        Node node = startNode("100/d", "r.cost=header:cost");
        node.setAvailable(false);

        Rejection rejection = assertRejection(node.getGuard().tryEnter(Call.of("header:cost", cost)));

        assertThat(rejection.reason()).isEqualTo(reason);
        assertThat(rejection.retryAfter()).isEqualTo(retryAfter);
    }

    @ParameterizedTest
    @CsvSource({"split,sliding-window", "split,fixed-window", "split,token-bucket", "admit,sliding-window"})
    void outageUsage_repeatedOutages_isChargedOnceWithoutFurtherCalls(String onOutage, String algorithm) {
        Node node = startNode("100/d", "r.on-outage=" + onOutage, "r.algorithm=" + algorithm);
        for (int outageCount = 1; outageCount <= 3; outageCount++) {
            node.setAvailable(false);
            assertThat(node.countAdmitted("user", 10)).isEqualTo(10);
            node.recoverAndAwaitReports(10L * outageCount);
        }

        assertThat(startNode("100/d", "r.algorithm=" + algorithm).countAdmitted("user", 100))
                .isEqualTo(70);
    }

    @ParameterizedTest
    @EnumSource(names = {"REQUEST_LOST", "ACKNOWLEDGMENT_LOST"})
    void outageUsage_reportFails_isChargedOnce(ReportFault fault) {
        Node node = startNode("100/d");
        node.setAvailable(false);
        node.countAdmitted("user", 10);
        node.store().nextReportFault = fault;
        node.store().setAvailable(true);
        ConcurrentRunner.waitUntil(() -> !node.store().isAvailable());
        node.setAvailable(false);
        node.countAdmitted("user", 5);

        node.recoverAndAwaitReports(15);

        assertThat(startNode("100/d").countAdmitted("user", 100)).isEqualTo(85);
    }

    @Test
    void outageUsage_manyEvictedKeys_isChargedInBoundedReportsAndBeforeEachKeysNextCall() {
        int keyCount = 5000;
        Node node = startNode("2/d", "r.max-keys=100", "r.on-outage=admit");
        node.setAvailable(false);
        for (int i = 0; i < keyCount; i++) {
            assertThat(node.countAdmitted("user-" + i, 2)).isEqualTo(2);
        }

        node.setAvailable(true);
        assertRejection(node.tryEnter("user-" + (keyCount - 1)));
        node.recoverAndAwaitReports(2L * keyCount);

        assertThat(node.store().acknowledgedReports)
                .allMatch(report -> report.keyUsages().size() <= 16);
        Node other = startNode("2/d");
        for (int i = 0; i < keyCount; i += 37) {
            assertRejection(other.tryEnter("user-" + i));
        }
    }

    @Test
    void outageUsage_longOutage_expiresWithItsOwnWindowAndHasABoundedLog() {
        Node node = startNode("4000/h", "r.on-outage=admit");
        node.setAvailable(false);
        for (int seconds = 0; seconds < 3 * 3600; seconds++) {
            assertPermit(node.tryEnter("user")).success();
            cluster.ticker.advance(Duration.ofSeconds(1));
        }
        node.recoverAndAwaitReports(3600);
        cluster.ticker.advance(Duration.ofMinutes(45));

        assertThat(node.store()
                        .acknowledgedReports
                        .getFirst()
                        .keyUsages()
                        .getFirst()
                        .charges())
                .hasSizeLessThan(70);
        // The last 15 minutes count, and at most a 32nd of an hour and 1% of the limit more.
        assertThat(node.countAdmitted("user", 4000)).isBetween(3100 - 113 - 40, 3101);
    }

    @Test
    void outageUsage_fixedWindowEndsDuringOutage_isChargedToItsOwnWindow() {
        Node node = startNode("1000/h", "r.algorithm=fixed-window");
        node.setAvailable(false);
        cluster.ticker.advance(Duration.ofSeconds(3500));
        for (int seconds = 0; seconds < 200; seconds++) {
            assertPermit(node.tryEnter("user")).success();
            cluster.ticker.advance(Duration.ofSeconds(1));
        }
        node.setAvailable(true);
        assertThat(node.countAdmitted("user", 1000)).isEqualTo(900);
    }

    @ParameterizedTest
    @ValueSource(strings = {"split", "admit"})
    void countsFailures_callsEndDuringOutage_chargesOnlyTheFailures(String onOutage) {
        Node node = startNode("20/d", "r.counts=failures", "r.on-outage=" + onOutage);
        Permit grantedSuccess = assertPermit(node.tryEnter("user"));
        Permit grantedFailure = assertPermit(node.tryEnter("user"));
        node.setAvailable(false);
        grantedSuccess.success();
        grantedFailure.failure(new IllegalStateException());
        assertThat(node.countAdmitted("user", 30)).isEqualTo(30);
        assertPermit(node.tryEnter("user")).failure(new IllegalStateException());
        Permit lateFailure = assertPermit(node.tryEnter("user"));
        node.recoverAndAwaitReports(1);
        lateFailure.failure(new IllegalStateException());

        int failureCount = 0;
        while (node.tryEnter("user") instanceof Permit permit) {
            permit.failure(new IllegalStateException());
            failureCount++;
        }

        assertThat(failureCount).isEqualTo(17);
    }

    @Test
    void ban_startedByOnlyNodeDuringOutage_appliesOnAllNodesUntilItsReset() {
        String[] properties = buildProperties("4/min", "r.ban=1d");
        try (SimulatedCluster singleNodeCluster = new SimulatedCluster(REDIS, 1)) {
            Node node = singleNodeCluster.startNode(0, properties);
            node.setAvailable(false);
            assertThat(node.countAdmitted("user", 5)).isEqualTo(4);
            singleNodeCluster.ticker.advance(Duration.ofHours(1));
            node.setAvailable(true);
            ConcurrentRunner.waitUntil(() -> !node.store().acknowledgedReports.isEmpty());

            Node other = singleNodeCluster.startNode(0, properties);
            assertRejected(other, "user", Reason.RATE, Duration.ofHours(23));

            other.sluice().monitor().resetKey("r", "user");
            assertPermit(other.tryEnter("user"));
            assertPermit(node.tryEnter("user"));
            node.setAvailable(false);
            assertPermit(node.tryEnter("user"));
        }
    }

    @Test
    void ban_forExceedingOnlyTheShare_endsWithTheOutage() {
        Node node = startNode("10/min", "r.ban=1d");
        node.setAvailable(false);
        assertThat(node.countAdmitted("user", 6)).isEqualTo(5);
        node.recoverAndAwaitReports(5);

        assertPermit(node.tryEnter("user"));
        assertThat(startNode("10/min", "r.ban=1d").countAdmitted("user", 4)).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void knownBan_floodOfNewKeysAfterRebinding_holdsInOutage(boolean floodDuringOutage) {
        Node node = startNode("1/min", "r.ban=1d", "r.max-keys=100");
        assertThat(node.countAdmitted("banned", 2)).isEqualTo(1);
        node.setAvailable(false);
        node.setAvailable(!floodDuringOutage);
        for (int i = 0; i < 1000; i++) {
            node.countAdmitted("user-" + i, 1);
        }

        node.setAvailable(false);

        assertRejected(node, "banned", Reason.RATE, Duration.ofDays(1));
    }

    @Test
    void resetKey_duringOutage_clearsTheUsageBeforeItInRedis() {
        Node node = startNode("100/d");
        node.countAdmitted("user", 80);
        node.setAvailable(false);
        assertThat(node.countAdmitted("user", 20)).isEqualTo(10);

        node.sluice().monitor().resetKey("r", "user");
        assertThat(node.countAdmitted("user", 5)).isEqualTo(5);
        node.setAvailable(true);

        assertThat(node.countAdmitted("user", 100)).isEqualTo(95);
    }

    @Test
    void usageOfNodeScope_outageBeforeTheKeysNextCall_isImported() {
        Node node = startNode("100/d");
        node.sluice().load(cluster.parseRules("r.per=principal", "r.rate[0]=100/d"));
        assertThat(node.countAdmitted("user", 100)).isEqualTo(100);
        node.sluice().load(cluster.parseRules(buildProperties("100/d")));
        node.setAvailable(false);
        assertRejection(node.tryEnter("user"));
        node.setAvailable(true);
        assertRejection(node.tryEnter("user"));
    }
}
