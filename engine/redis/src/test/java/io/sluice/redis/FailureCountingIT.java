package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.assertAdmitted;
import static io.sluice.redis.ClusterFixture.assertRejected;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.Rules;
import io.sluice.Sluice;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code counts=failures} with {@code scope=cluster}. The nodes and the Redis scripts share one manual ticker. */
class FailureCountingIT {
    private static final String BAN = " per=ip ban=10min";

    @AutoClose
    private final VirtualCluster cluster = new VirtualCluster();

    private record InFlightCall(long startMillis, Permit permit) {}

    private Rules parseRule(String properties) {
        return cluster.parseRule(properties + " counts=failures");
    }

    private Sluice startNode(String properties) {
        return cluster.startNode(properties + " counts=failures");
    }

    private static List<Permit> startCalls(Sluice node, int callCount) {
        return Stream.generate(() -> assertAdmitted(node)).limit(callCount).toList();
    }

    private static void finishCalls(Sluice node, List<Permit> permits, Outcome outcome) {
        permits.forEach(permit -> permit.finish(outcome));
        VirtualCluster.awaitRequests(node);
    }

    private static int countAdmittedFailures(Sluice node, int callCount) {
        int admittedCount = 0;
        for (int i = 0; i < callCount; i++) {
            if (node.guard("r").tryEnter() instanceof Permit permit) {
                permit.finish(Outcome.FAILURE);
                admittedCount++;
            }
        }
        return admittedCount;
    }

    private static Duration getRetryAfter(Sluice node) {
        Rejection rejection = assertRejected(node);
        assertThat(rejection.reason()).isEqualTo(Reason.RATE);
        return rejection.retryAfter();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=5/min                        | 5 | 1000
            rate=5/min algorithm=token-bucket | 5 | 1000
            rate=5/min algorithm=fixed-window | 5 | 1000
            rate=5/min algorithm=leaky-bucket | 1 | 1000
            rate=50/s,5/min,100/h             | 5 | 1000
            rate=15/min warm-up=1h            | 5 | 1000
            rate=5/400ms                      | 5 | 400
            """)
    void rate_filledByCallsOnAnotherNode_bansOnlyIfTheyFail(String rule, int capacity, long expectedRetryMillis) {
        Sluice node = startNode(rule + BAN);
        List<Permit> succeedingCalls = startCalls(node, capacity);
        assertThat(getRetryAfter(startNode(rule + BAN))).hasMillis(expectedRetryMillis);
        finishCalls(node, succeedingCalls, Outcome.SUCCESS);

        finishCalls(node, startCalls(node, capacity), Outcome.FAILURE);
        assertThat(getRetryAfter(startNode(rule + BAN))).hasMinutes(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void lastCallInFlight_failsAfterCachedRejection_startsBanWithNextCall(String algorithm) {
        Sluice node = startNode("rate=5/min algorithm=" + algorithm + BAN);
        assertThat(countAdmittedFailures(node, 4)).isEqualTo(4);
        Permit permit = assertAdmitted(node);
        assertThat(getRetryAfter(node)).hasSeconds(1);

        permit.finish(Outcome.FAILURE);
        assertThat(getRetryAfter(node)).hasMinutes(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void failures_callsOfEarlierPeriodStillInFlight_startBan(String algorithm) {
        Sluice node = startNode("rate=3/min,100/h algorithm=" + algorithm + BAN);
        startCalls(node, 3);
        cluster.advance(Duration.ofSeconds(61));

        assertThat(countAdmittedFailures(node, 3)).isEqualTo(3);
        assertThat(getRetryAfter(node)).hasMinutes(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void callsInFlight_acrossRateEdit_startNoBanAndAreRefunded(String algorithm) {
        Sluice node = startNode("rate=5/min algorithm=" + algorithm + BAN);
        List<Permit> permits = startCalls(node, 5);
        node.load(parseRule("rate=3/h algorithm=" + algorithm + BAN));
        assertThat(getRetryAfter(node)).hasSeconds(1);

        finishCalls(node, permits, Outcome.SUCCESS);
        assertThat(countAdmittedFailures(node, 4)).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void call_endsAfterPeriodWasExtended_keepsLaterFailures(boolean failed) {
        Sluice node = startNode("rate=2/s");
        Permit slowCall = assertAdmitted(node);
        cluster.advance(Duration.ofSeconds(5));
        assertThat(countAdmittedFailures(node, 2)).isEqualTo(2);
        node.load(parseRule("rate=2/min"));
        assertRejected(node);
        cluster.advance(Duration.ofSeconds(5));

        slowCall.finish(failed ? Outcome.FAILURE : Outcome.SUCCESS);

        assertThat(getRetryAfter(node)).hasSeconds(55);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 20, 40, 61})
    void tokenBucket_lateRefunds_admitOnlyOneBurstOfFailures(int callSeconds) {
        Sluice node = startNode("rate=3/min algorithm=token-bucket");
        List<Permit> slowCalls = startCalls(node, 3);
        cluster.advance(Duration.ofSeconds(callSeconds));

        int failureCount = countAdmittedFailures(node, 4);
        finishCalls(node, slowCalls, Outcome.SUCCESS);
        failureCount += countAdmittedFailures(node, 4);

        assertThat(failureCount).isEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 30})
    void tokenBucket_randomCallDurations_boundsFailuresAndRejectsNoOtherCall(int failurePercent) {
        Sluice node = startNode("rate=2/s burst=6");
        Random random = new Random(failurePercent);
        List<InFlightCall> inFlightCalls = new ArrayList<>();
        List<Long> failureStartMillis = new ArrayList<>();
        for (int step = 0; step < 1500; step++) {
            if (node.guard("r").tryEnter() instanceof Permit permit) {
                inFlightCalls.add(new InFlightCall(cluster.ticker.getElapsedNanos() / 1_000_000, permit));
            } else if (failurePercent == 0) {
                assertThat(inFlightCalls).as("step %d", step).hasSizeGreaterThanOrEqualTo(6);
            }
            while (!inFlightCalls.isEmpty() && random.nextInt(100) < 3 * inFlightCalls.size() + 20) {
                InFlightCall call = inFlightCalls.remove(random.nextInt(inFlightCalls.size()));
                boolean failed = random.nextInt(100) < failurePercent;
                call.permit.finish(failed ? Outcome.FAILURE : Outcome.SUCCESS);
                if (failed) {
                    failureStartMillis.add(call.startMillis);
                }
            }
            cluster.advance(Duration.ofMillis(random.nextInt(20) == 0 ? random.nextInt(4000) : random.nextInt(20)));
        }
        failureStartMillis.sort(null);
        for (int first = 0; first < failureStartMillis.size(); first++) {
            for (int last = first + 6; last < failureStartMillis.size(); last++) {
                assertThat(failureStartMillis.get(last) - failureStartMillis.get(first))
                        .isGreaterThanOrEqualTo(500L * (last - first + 1 - 6));
            }
        }
    }

    @Test
    void tokenBucket_callNeverReported_isConfirmedAfterCompleteRefill() {
        Sluice node = startNode("rate=3/min algorithm=token-bucket" + BAN);
        assertAdmitted(node);
        assertThat(countAdmittedFailures(node, 2)).isEqualTo(2);
        for (int i = 0; i < 3; i++) {
            assertThat(getRetryAfter(node)).hasSeconds(1);
            cluster.advance(Duration.ofSeconds(20));
            assertThat(countAdmittedFailures(node, 1)).isOne();
        }
        cluster.advance(Duration.ofMillis(1));

        assertThat(getRetryAfter(node)).hasMinutes(10);
    }
}
