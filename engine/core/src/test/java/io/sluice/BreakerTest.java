package io.sluice;

import static io.sluice.stats.BreakerState.CLOSED;
import static io.sluice.stats.BreakerState.HALF_OPEN;
import static io.sluice.stats.BreakerState.OPEN;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Monitor.BreakerChange;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class BreakerTest {
    @Test
    void errorRatio_minCallsReached_opensBreaker() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-ratio=50%")) {
            fixture.recordFailures(9);
            fixture.assertAdmitted().success();
            assertThat(fixture.assertRejected().retryAfter()).isEqualTo(ofSeconds(10));
        }
    }

    @Test
    void errorRatio_exactlyAtThreshold_opensBreaker() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-ratio=7%")) {
            fixture.countAdmitted(93);
            fixture.recordFailures(7);
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void errorCount_withoutMinCalls_usesSlidingWindow() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=3")) {
            fixture.recordFailures(1);
            fixture.advanceMillis(6000);
            fixture.recordFailures(1);
            fixture.advanceMillis(4000);
            fixture.recordFailures(2);
            fixture.assertRejected();
        }
    }

    @Test
    void errorCount_withMinCalls_opensOnlyAtMinimum() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=2", "r.breaker.min-calls=4")) {
            fixture.recordFailures(3);
            fixture.assertAdmitted().success();
            fixture.assertRejected();
        }
    }

    @Test
    void probeCall_rejectedByAnotherBreaker_isRefunded() {
        try (EngineFixture fixture = new EngineFixture(
                "r.breaker.error-count=1", "s.resource=r", "s.breaker.error-count=1", "s.breaker.open-for=15s")) {
            fixture.recordFailures(1);
            fixture.advanceMillis(10_000);
            assertThat(fixture.assertRejected().rule()).isEqualTo("s");
            fixture.advanceMillis(5000);
            assertThat(fixture.countAdmitted(5)).isEqualTo(5);
        }
    }

    @Test
    void probeCall_hanging_isReplacedAndStillCounts() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1")) {
            fixture.recordFailures(1);
            fixture.advanceMillis(10_000);
            Permit hangingProbe = fixture.assertAdmitted();
            fixture.ticker.advance(fixture.assertRejected().retryAfter());
            fixture.assertAdmitted();
            fixture.assertRejected();
            hangingProbe.success();
            assertThat(fixture.countAdmitted(5)).isEqualTo(5);
        }
    }

    @Test
    void nestedRejection_thrownInGuardedCall_isNotCountedAsFailure() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1", "inner.rate=0/s")) {
            Guard inner = fixture.sluice.guard("inner");
            assertThatThrownBy(() -> fixture.guard.call(() -> inner.call(() -> 1)))
                    .isInstanceOf(RejectedException.class);
            assertThatThrownBy(() -> fixture.guard.call(() -> inner.enterAsync().join()))
                    .isInstanceOf(CompletionException.class);
            assertThat(fixture.guard.call(() -> "served")).isEqualTo("served");
            assertThat(fixture.guard.stats().failed()).isZero();
        }
    }

    @Test
    void call_workThrows_recordsFailureAndRethrows() {
        Exception failure = new Exception();
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1")) {
            assertThatThrownBy(() -> fixture.guard.call(() -> {
                        throw failure;
                    }))
                    .isSameAs(failure);
            fixture.assertRejected();
        }
    }

    @Test
    void failureStatus_configured_replacesDefaultStatuses() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1", "r.failure-status=302")) {
            fixture.countAdmitted(20_000);
            fixture.assertAdmitted().finish(Outcome.ofStatus(500));
            fixture.countAdmitted(20_000);
            fixture.assertAdmitted().finish(Outcome.ofStatus(302));
            fixture.assertRejected();
        }
    }

    @Test
    void permit_timedOut_recordsFailureAndKeepsSlot() {
        try (EngineFixture fixture = new EngineFixture("r.concurrency=1", "r.breaker.error-count=2")) {
            Permit timedOutPermit = fixture.assertAdmitted();
            timedOutPermit.timedOut();
            assertThat(fixture.guard.stats().failed()).isOne();
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.CONCURRENCY);
            timedOutPermit.failure(new Exception());
            fixture.recordFailures(1);
            assertThat(fixture.assertRejected().reason()).isEqualTo(Reason.BREAKER);
        }
    }

    @Test
    void listener_onStateTransitions_isNotifiedInOrder() {
        List<BreakerChange> changes = new CopyOnWriteArrayList<>();
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1")) {
            fixture.sluice.monitor().onBreakerChange(changes::add);
            fixture.recordFailures(1);
            fixture.advanceMillis(10_000);
            fixture.countAdmitted(1);
        }
        assertThat(changes)
                .containsExactly(
                        new BreakerChange("r", null, CLOSED, OPEN),
                        new BreakerChange("r", null, OPEN, HALF_OPEN),
                        new BreakerChange("r", null, HALF_OPEN, CLOSED));
    }

    @Test
    void failure_justBeforeWindowEnds_stillCounts() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=2")) {
            fixture.countAdmitted(1);
            fixture.advanceMillis(70);
            fixture.recordFailures(1);
            fixture.advanceMillis(9999);
            fixture.recordFailures(1);
            fixture.assertRejected();
        }
    }

    @Test
    void window_underHighTraffic_expiresCallsByBucket() {
        try (EngineFixture fixture = new EngineFixture("r.breaker.error-count=1000", "r.breaker.window=12800ms")) {
            for (int call = 0; call < 2000; call++) {
                fixture.recordFailures(1);
                fixture.advanceMillis(20);
            }

            assertThat(fixture.sluice
                            .monitor()
                            .getRuleStats("r")
                            .usage()
                            .getFirst()
                            .used())
                    .isBetween(634.0, 640.0);
        }
    }
}
