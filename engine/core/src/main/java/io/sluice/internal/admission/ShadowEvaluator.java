package io.sluice.internal.admission;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.plan.CompiledRule.Role;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.Reservations;
import io.sluice.internal.state.ShadowQueue;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Simulates the decisions of a rule with {@code mode=shadow}. The caller holds the lock of the limiter state. */
final class ShadowEvaluator {
    private ShadowEvaluator() {}

    /** Updates {@code state} as the enforced rule would. Returns false if the rule would have rejected the call. */
    static boolean simulateCall(CompiledRule rule, LimiterState state, long nowNanos, long cost, Priority priority) {
        long costAhead = state.drainShadowQueue(nowNanos, priority);
        LimitViolation violation =
                LimitEvaluator.evaluateLimits(rule, state, nowNanos, cost, priority, costAhead, 0, null);
        if (violation == null) {
            if (rule.getRole() == Role.PRIMARY) {
                state.admitCall(nowNanos, nowNanos, cost, priority);
            }
            return true;
        }
        if (wouldWait(rule, state, violation, cost, priority)) {
            if (rule.getRole() == Role.PRIMARY) {
                enqueueCall(state, violation, cost, priority);
            }
            return true;
        }
        if (RejectionRecorder.recordOnState(state, nowNanos, cost, priority)
                && LimitEvaluator.evaluateLimits(rule, state, nowNanos, cost, priority, costAhead, 0, null)
                        instanceof LimitViolation withBan) {
            violation = withBan;
        }
        violation.prepareRejection(false);
        violation.issueRejection(nowNanos);
        return false;
    }

    /** The duration of a wait for a concurrency slot is unknown, so only {@code max-waiting} bounds that wait. */
    private static boolean wouldWait(
            CompiledRule rule, LimiterState state, LimitViolation violation, long cost, Priority priority) {
        Rule.Queueing queueing = rule.getRule().queueing();
        long nowNanos = violation.getEvaluatedAtNanos();
        if (queueing == null || !violation.allowsWaiting(nowNanos)) {
            return false;
        }
        if (violation.getDueNanos() != EngineClock.NEVER) {
            ShadowQueue queue = findQueue(state);
            return queue == null || queue.getSize() < queueing.maxWaiters();
        }
        LimitViolation beyondQueue =
                LimitEvaluator.evaluateLimits(rule, state, nowNanos, cost, priority, 0, -queueing.maxWaiters(), null);
        return beyondQueue == null || beyondQueue.getDueNanos() != EngineClock.NEVER;
    }

    private static void enqueueCall(LimiterState state, LimitViolation violation, long cost, Priority priority) {
        long nowNanos = violation.getEvaluatedAtNanos();
        if (violation.getDelayEndNanos() == EngineClock.NEVER) {
            state.admitCall(nowNanos, nowNanos, cost, priority);
            return;
        }
        // The call runs now, and may complete before it is due. A breaker must not wait for it after that.
        if (Limit.findFirst(state.getLimits(), CircuitBreaker.class) instanceof CircuitBreaker breaker
                && breaker.computeDelayNanos(state, nowNanos, cost, 0, state.getInFlight(), priority) == 0) {
            breaker.consumePermits(state, nowNanos, nowNanos, cost, state.getInFlight() + 1L, priority);
        }
        ShadowQueue queue = Objects.requireNonNullElseGet(findQueue(state), ShadowQueue::new);
        state.getOrCreateReservations().setShadowQueue(queue);
        queue.addCall(violation.getDelayEndNanos(), cost);
        state.addCalls(1, 0, nowNanos);
    }

    private static @Nullable ShadowQueue findQueue(LimiterState state) {
        return state.findReservations() instanceof Reservations reservations ? reservations.findShadowQueue() : null;
    }
}
