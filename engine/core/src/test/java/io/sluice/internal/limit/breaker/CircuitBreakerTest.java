package io.sluice.internal.limit.breaker;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.internal.limit.LimitData;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.BreakerState;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Checks the memory and the expiry of a breaker, which the public API does not expose. */
class CircuitBreakerTest {
    private static final LimitData NO_DATA = LimitData.createEmpty(0);

    private static final long SECOND_NANOS = 1_000_000_000;

    private long epoch;

    @Test
    void expiry_callsAndTransitions_followsNewestCall() {
        CircuitBreaker breaker = createBreaker(0.5, 2);
        assertThat(breaker.getExpiryNanos(NO_DATA, 0)).isZero();

        startCall(breaker, 0);
        assertThat(breaker.getExpiryNanos(NO_DATA, 0)).isEqualTo(Long.MAX_VALUE);
        finishCall(breaker, 0, SECOND_NANOS, CallResult.SUCCESS);
        assertThat(breaker.getExpiryNanos(NO_DATA, 0)).isEqualTo(11 * SECOND_NANOS);

        startCall(breaker, SECOND_NANOS);
        finishCall(breaker, SECOND_NANOS, SECOND_NANOS, CallResult.FAILURE);
        assertThat(breaker.getExpiryNanos(NO_DATA, 0)).isEqualTo(Long.MAX_VALUE);

        startCall(breaker, 20 * SECOND_NANOS);
        finishCall(breaker, 20 * SECOND_NANOS, 20 * SECOND_NANOS, CallResult.SUCCESS);
        assertThat(breaker.getExpiryNanos(NO_DATA, 0)).isZero();
    }

    @Test
    void retainedBytes_afterBurstExpires_returnToInitialSize() {
        CircuitBreaker breaker = createBreaker(0, 10);
        int initialBytes = breaker.estimateRetainedBytes();
        for (int call = 0; call < 100; call++) {
            startCall(breaker, call);
            finishCall(breaker, call, call, CallResult.SUCCESS);
        }
        assertThat(breaker.estimateRetainedBytes()).isGreaterThan(initialBytes + 100 * 3 * Long.BYTES);

        assertThat(breaker.getUtilization(NO_DATA, breaker.getExpiryNanos(NO_DATA, 0)))
                .isZero();
        assertThat(breaker.estimateRetainedBytes()).isEqualTo(initialBytes);
    }

    @Test
    void retainedBytes_millionHungCalls_areBounded() {
        CircuitBreaker breaker = createBreaker(0.5, Integer.MAX_VALUE);
        int maxBytes = 0;
        for (long call = 0; call < 1_000_000; call++) {
            startCall(breaker, call * 20_000);
            maxBytes = Math.max(maxBytes, breaker.estimateRetainedBytes());
        }

        assertThat(maxBytes).isLessThan(20_000);
        assertThat(breaker.getUsage(NO_DATA, 20 * SECOND_NANOS, 0).used()).isOne();
    }

    @Test
    void slowRatio_randomLeasesAndCompletions_countsEachCallOnce() {
        record LeasedCall(long startNanos, long closedAtNanos) {}
        Random random = new Random(1);
        CircuitBreaker breaker = createBreaker(0.5, Integer.MAX_VALUE);
        List<LeasedCall> calls = new ArrayList<>();
        int completedCount = 0;
        int slowCount = 0;
        for (long nowNanos = SECOND_NANOS; nowNanos < 9 * SECOND_NANOS; nowNanos += 200_000) {
            // Leases are reconciled out of order.
            long closedAtNanos = nowNanos - random.nextLong(SECOND_NANOS / 10);
            calls.add(new LeasedCall(closedAtNanos - 1000, closedAtNanos));
            breaker.reconcileLease(NO_DATA, closedAtNanos - 1000, closedAtNanos, epoch, 1, 0);
            while (calls.size() > (nowNanos + 200_000 < 9 * SECOND_NANOS ? 5000 : 0)) {
                LeasedCall call = calls.remove(random.nextInt(calls.size()));
                breaker.recordCompletion(new CallCompletion(
                        nowNanos,
                        call.startNanos,
                        epoch,
                        CallResult.SUCCESS,
                        1,
                        0,
                        Priority.NORMAL,
                        call.closedAtNanos));
                completedCount++;
                slowCount += nowNanos - call.startNanos > 2 * SECOND_NANOS ? 1 : 0;
            }
        }

        assertThat(slowCount).isPositive();
        assertThat(breaker.getUsage(NO_DATA, 9 * SECOND_NANOS, 0).used())
                .isEqualTo((double) slowCount / completedCount);
        assertThat(breaker.getDeadlineNanos()).isEqualTo(Long.MAX_VALUE);
    }

    private CircuitBreaker createBreaker(double slowRatio, int minCalls) {
        Rule.Breaker config =
                new Rule.Breaker(0.5, 0, slowRatio, ofSeconds(2), ofSeconds(10), minCalls, 0, ofSeconds(10), 1);
        return new CircuitBreaker(config, new CircuitBreaker.Context() {
            @Override
            public long incrementEpoch() {
                return ++epoch;
            }

            @Override
            public void publishTransition(BreakerState from, BreakerState to) {}
        });
    }

    private static void startCall(CircuitBreaker breaker, long nowNanos) {
        breaker.recordOverdueCalls(nowNanos);
        breaker.consumePermits(NO_DATA, nowNanos, nowNanos, 1, 1, Priority.NORMAL);
    }

    private void finishCall(CircuitBreaker breaker, long startNanos, long endNanos, CallResult result) {
        breaker.recordCompletion(new CallCompletion(endNanos, startNanos, epoch, result, 1, 0, Priority.NORMAL));
    }
}
