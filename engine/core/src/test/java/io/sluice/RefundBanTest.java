package io.sluice;

import static io.sluice.KeyedRules.countFailures;
import static io.sluice.KeyedRules.countRejections;
import static io.sluice.KeyedRules.createCall;
import static io.sluice.KeyedRules.createFixture;
import static io.sluice.KeyedRules.loadRule;
import static io.sluice.model.Calls.assertPermit;
import static io.sluice.model.Calls.assertRejection;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under {@code counts=failures}, only confirmed failures start a ban. */
class RefundBanTest {
    private static final String BAN = "; counts=failures; ban=10min";
    private static final Call CALL = createCall("ann", 200);

    private static List<Permit> startCalls(EngineFixture fixture, int callCount) {
        return Stream.generate(() -> assertPermit(fixture.guard.tryEnter(CALL)))
                .limit(callCount)
                .toList();
    }

    private static Duration getRetryAfter(EngineFixture fixture) {
        Rejection rejection = assertRejection(fixture.guard.tryEnter(CALL));
        assertThat(rejection.reason()).isEqualTo(Reason.RATE);
        return rejection.retryAfter();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            rate=5/min                         | 5    | 1000
            rate=5/min; algorithm=token-bucket | 5    | 1000
            rate=5/min; algorithm=fixed-window | 5    | 1000
            rate=5/min; algorithm=leaky-bucket | 1    | 1000
            rate=2000/min                      | 2000 | 1000
            rate=50/s, 5/min, 100/d            | 5    | 1000
            rate=1000/min; cost=arg:0          | 5    | 1000
            rate=15/min; warm-up=1d            | 5    | 1000
            rate=5/400ms                       | 5    | 400
            rate=5/s; algorithm=leaky-bucket   | 1    | 200
            """)
    void rate_filledByCallsInFlight_bansOnlyIfTheyFail(String rule, int capacity, long expectedRetryMillis) {
        try (EngineFixture fixture = createFixture(rule + BAN)) {
            List<Permit> succeedingCalls = startCalls(fixture, capacity);
            assertThat(getRetryAfter(fixture)).hasMillis(expectedRetryMillis);
            assertThat(fixture.sluice.monitor().getTopKeys("r", 1).getFirst().remainingBan())
                    .isZero();
            succeedingCalls.forEach(Permit::success);

            startCalls(fixture, capacity).forEach(permit -> permit.finish(Outcome.FAILURE));
            assertThat(getRetryAfter(fixture)).hasMinutes(10);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void rate_filledByFailuresAndOneCallInFlight_startsNoBan(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=5/min; algorithm=" + algorithm + BAN)) {
            countFailures(fixture, CALL, 4);
            Permit permit = fixture.guard.enter(CALL);
            assertThat(getRetryAfter(fixture)).hasMillis(1000);

            permit.success();
            assertThat(countFailures(fixture, CALL, 2)).isOne();
            assertThat(getRetryAfter(fixture)).hasMinutes(10);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "token-bucket", "fixed-window"})
    void failures_leaveNoCapacityForCost_banDespiteCallInFlight(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=500/min; cost=arg:0; algorithm=" + algorithm + BAN)) {
            countFailures(fixture, createCall("ann", 301), 1);
            fixture.guard.enter(createCall("ann", 150));

            assertThat(getRetryAfter(fixture)).hasMinutes(10);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"sliding-window", "fixed-window"})
    void failures_callsOfEarlierWindowStillInFlight_startBan(String algorithm) {
        try (EngineFixture fixture = createFixture("rate=3/min; algorithm=" + algorithm + BAN)) {
            startCalls(fixture, 3);
            fixture.advanceMillis(61_000);

            assertThat(countFailures(fixture, CALL, 3)).isEqualTo(3);
            assertThat(getRetryAfter(fixture)).hasMinutes(10);
        }
    }

    @Test
    void ignoredCalls_notRefunded_startBan() {
        try (EngineFixture fixture = createFixture("rate=5/min" + BAN)) {
            startCalls(fixture, 5).forEach(Permit::ignore);

            assertThat(getRetryAfter(fixture)).hasMinutes(10);
        }
    }

    @Test
    void shadowRule_filledByCallsInFlight_startsNoBan() {
        try (EngineFixture fixture = createFixture("rate=5/min; mode=shadow" + BAN)) {
            startCalls(fixture, 6).forEach(Permit::success);
            fixture.countAdmitted(CALL, 10);

            assertThat(countRejections(fixture)).isOne();
        }
    }

    @Test
    void callsInFlight_acrossRateEdit_startNoBan() {
        try (EngineFixture fixture = createFixture("rate=5/min" + BAN)) {
            List<Permit> permits = startCalls(fixture, 5);
            loadRule(fixture, "rate=3/h" + BAN);
            assertThat(getRetryAfter(fixture)).hasMillis(1000);
            permits.forEach(Permit::success);

            assertThat(countFailures(fixture, CALL, 3)).isEqualTo(3);
        }
    }

    @Test
    void quota_lastPermitIsInFlight_reportsResetOfWindow() {
        try (EngineFixture fixture =
                new EngineFixture("r.rate=5/h", "r.counts=failures", "r.response.quota-headers=true")) {
            fixture.recordFailures(4);
            fixture.assertAdmitted();
            assertThat(fixture.guard.getQuotas(Call.EMPTY).getFirst().reset()).hasHours(1);
        }
    }
}
