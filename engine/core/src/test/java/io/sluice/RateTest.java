package io.sluice;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.model.Calls;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

class RateTest {
    static final String ALGORITHMS = "io.sluice.model.NaiveRate#ALGORITHMS";

    @Test
    void slidingWindow_burstsAcrossSecondBoundary_shareOneLimit() {
        try (EngineFixture fixture = new EngineFixture("r.rate=5/s")) {
            fixture.advanceMillis(990);
            assertThat(fixture.countAdmitted(10)).isEqualTo(5);
            fixture.advanceMillis(20);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofMillis(980));
        }
    }

    @ParameterizedTest
    @FieldSource(ALGORITHMS)
    void rate_fractional_admitsOneCallInLongerPeriod(String algorithm) {
        try (EngineFixture fixture = new EngineFixture("r.rate=0.2/s", "r.algorithm=" + algorithm)) {
            assertThat(fixture.countAdmitted(3)).isOne();
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(5));
        }
    }

    @ParameterizedTest
    @FieldSource(ALGORITHMS)
    void rate_zero_rejectsWithoutWaiting(String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=0/s", "r.algorithm=" + algorithm, "r.max-wait=forever")) {
            Rejection rejection = Calls.assertRejection(fixture.guard.awaitTurn(Call.EMPTY));
            assertThat(rejection.reason()).isEqualTo(Reason.RATE);
            assertThat(rejection.retryAfter()).isEqualTo(ofSeconds(1));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {12, 24 * 365 * 20})
    void tokenBucket_afterLongIdleTime_isFull(long hours) {
        try (EngineFixture fixture = new EngineFixture("r.rate=1000000000/s", "r.burst=7")) {
            assertThat(fixture.countAdmitted(10)).isEqualTo(7);
            fixture.ticker.advance(Duration.ofHours(hours));
            assertThat(fixture.countAdmitted(10)).isEqualTo(7);
        }
    }

    @ParameterizedTest
    @CsvSource({"leaky-bucket,1500", "leaky-bucket,5000", "leaky-bucket,7", "token-bucket,1500", "token-bucket,7"})
    void bucket_callsAtRetryAfter_doNotDrift(String algorithm, int rate) {
        try (EngineFixture fixture = new EngineFixture("r.rate=" + rate + "/s", "r.algorithm=" + algorithm)) {
            fixture.countAdmitted(rate);
            for (int call = 0; call < 3 * rate; call++) {
                fixture.ticker.advance(fixture.assertRejected().retryAfter());
                fixture.assertAdmitted().success();
            }
            assertThat(fixture.ticker.getElapsedNanos()).isEqualTo(ofSeconds(3).toNanos());
        }
    }

    @Test
    void dailyQuota_atMidnightUtc_resets() {
        try (EngineFixture fixture = new EngineFixture("r.rate=50000/d", "r.algorithm=fixed-window")) {
            assertThat(fixture.countAdmitted(20_000)).isEqualTo(20_000);
            fixture.advanceMillis(100_000);
            assertThat(fixture.countAdmitted(60_000)).isEqualTo(50_000);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(Duration.ofDays(1));
        }
    }

    @Test
    void retryAfter_severalRates_isLongestDelay() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s, 4/min")) {
            assertThat(fixture.countAdmitted(5)).isEqualTo(2);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(1));
            fixture.advanceMillis(1000);
            assertThat(fixture.countAdmitted(5)).isEqualTo(2);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(59));
        }
    }

    @ParameterizedTest
    @CsvSource({"5,2", "2.1,3", "0,10", "-5,10", "NaN,10", "lots,10", "'',10", "11,0", "1e300,0", "Infinity,0"})
    void cost_anyValue_isRoundedUpToAtLeastOne(String cost, int expectedAdmitted) {
        try (EngineFixture fixture = new EngineFixture("r.rate=10/s", "r.cost=header:X-Cost")) {
            assertThat(fixture.countAdmitted(Call.of("header:x-cost", cost), 20))
                    .isEqualTo(expectedAdmitted);
        }
    }

    @ParameterizedTest
    @FieldSource(ALGORITHMS)
    void countsFailures_anyOutcome_refundsOnlySuccess(String algorithm) {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=1/h", "r.algorithm=" + algorithm, "r.counts=failures", "r.per=principal")) {
            assertThat(fixture.countAdmitted(500)).isEqualTo(500);
            for (Outcome outcome : new Outcome[] {Outcome.FAILURE, Outcome.IGNORED, Outcome.ofStatus(401)}) {
                Call call = Calls.createUserCall(outcome.toString());
                Calls.assertPermit(fixture.guard.tryEnter(call)).finish(Outcome.ofStatus(302));
                Calls.assertPermit(fixture.guard.tryEnter(call)).finish(outcome);
                Calls.assertRejection(fixture.guard.tryEnter(call));
            }
        }
    }

    @Test
    void refund_inSlidingWindow_removesOwnLogEntry() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/10s", "r.counts=failures")) {
            Permit firstPermit = fixture.assertAdmitted();
            fixture.advanceMillis(4000);
            fixture.recordFailures(1);
            fixture.assertRejected();
            firstPermit.success();
            fixture.recordFailures(1);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(10));
        }
    }

    @Test
    void ban_furtherRejections_outlastsRateAndIsNotExtended() {
        try (EngineFixture fixture = new EngineFixture("r.rate=2/s", "r.per=principal", "r.ban=1min")) {
            assertThat(fixture.countAdmitted(2)).isEqualTo(2);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(60));
            fixture.advanceMillis(59_000);
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(1));
            assertThat(fixture.countAdmitted(Calls.createUserCall("other"), 2)).isEqualTo(2);
            fixture.advanceMillis(1000);
            assertThat(fixture.countAdmitted(2)).isEqualTo(2);
        }
    }

    @Test
    void quotas_severalRates_reportRemainingCapacityOfEach() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=5/s, 9/min", "r.per=principal", "r.response.quota-headers=true")) {
            fixture.countAdmitted(Calls.createUserCall("ann"), 2);
            fixture.advanceMillis(400);
            assertThat(fixture.guard.getQuotas(Calls.createUserCall("ann")))
                    .containsExactly(
                            new Quota("r", 5, ofSeconds(1), 3, ofMillis(600)),
                            new Quota("r", 9, ofSeconds(60), 7, ofMillis(59_600)));
            assertThat(fixture.guard.getQuotas(Calls.createUserCall("bob")))
                    .contains(new Quota("r", 5, ofSeconds(1), 5, Duration.ZERO));
        }
    }
}
