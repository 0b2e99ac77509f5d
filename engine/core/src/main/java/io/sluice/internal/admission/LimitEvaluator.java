package io.sluice.internal.admission;

import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.Reservations;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.rule.Rule.Priority;
import org.jspecify.annotations.Nullable;

/** Finds the limits and wait queues that block a call. It consumes nothing. The caller holds the path's locks. */
public final class LimitEvaluator {
    private LimitEvaluator() {}

    /** Returns what blocks a call that arrives after all waiters, or null if the call fits. */
    public static @Nullable LimitViolation evaluateNewCall(
            AdmissionPath path, @Nullable LimiterState keyedState, long nowNanos) {
        return evaluateRules(path, keyedState, nowNanos, null, false);
    }

    /** Returns what blocks {@code call} at its queue position, or null if the call fits. */
    public static @Nullable LimitViolation evaluatePendingCall(PendingCall call, long nowNanos) {
        QueuePosition position = call.getPosition();
        // A full rule without max-wait must not reject a waiter before the rules with max-wait admit it.
        LimitViolation queueing =
                position.isQueued() ? evaluateRules(call.getPath(), null, nowNanos, position, true) : null;
        return queueing != null ? queueing : evaluateRules(call.getPath(), null, nowNanos, position, false);
    }

    /**
     * Adds each limit of {@code state} that blocks a call to {@code violation}, which it creates if necessary. Leases
     * count as consumed, and are revoked before a limit blocks the call.
     *
     * @param costAhead the rate cost of the calls that precede this one
     * @param slotsAhead the concurrency slots of the calls that precede this one
     */
    static @Nullable LimitViolation evaluateLimits(
            CompiledRule rule,
            LimiterState state,
            long nowNanos,
            long cost,
            Priority priority,
            long costAhead,
            int slotsAhead,
            @Nullable LimitViolation violation) {
        LimitViolation result = violation;
        Reservations reservations = state.findReservations();
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit instanceof CircuitBreaker breaker && nowNanos >= breaker.getDeadlineNanos()) {
                state.revokeLeases();
                breaker.recordOverdueCalls(nowNanos);
            }
            long leasedCalls = reservations == null ? 0 : reservations.getLeasedCalls();
            long leasedSlots = reservations == null ? 0 : reservations.getLeasedSlots();
            long delayNanos = limit.computeDelayNanos(
                    state,
                    nowNanos,
                    cost,
                    costAhead + leasedCalls,
                    state.getInFlight() + leasedSlots + slotsAhead,
                    priority);
            if (delayNanos != 0 && state.revokeLeases()) {
                delayNanos = limit.computeDelayNanos(
                        state, nowNanos, cost, costAhead, (long) state.getInFlight() + slotsAhead, priority);
            }
            if (delayNanos != 0) {
                result = result == null ? new LimitViolation(nowNanos, rule, state) : result;
                result.addLimit(rule, state, limit, delayNanos);
            }
        }
        return result;
    }

    /** Returns when a call in flight can first open an enforced breaker of the resolved {@code path} by being slow. */
    static long findBreakerDeadlineNanos(AdmissionPath path) {
        long deadlineNanos = Long.MAX_VALUE;
        for (int i = 0; i < path.getRuleCount(); i++) {
            if (path.getRule(i).isEnforced()
                    && Limit.findFirst(path.getState(i).getLimits(), CircuitBreaker.class)
                            instanceof CircuitBreaker breaker) {
                deadlineNanos = Math.min(deadlineNanos, breaker.getDeadlineNanos());
            }
        }
        return deadlineNanos;
    }

    private static @Nullable LimitViolation evaluateRules(
            AdmissionPath path,
            @Nullable LimiterState keyedState,
            long nowNanos,
            @Nullable QueuePosition position,
            boolean onlyQueueingRules) {
        LimitViolation violation = null;
        Priority priority = path.getPriority();
        for (int i = 0; i < path.getRuleCount(); i++) {
            CompiledRule rule = path.getRule(i);
            if (!rule.isEnforced() || (onlyQueueingRules && rule.getRule().queueing() == null)) {
                continue;
            }
            LimiterState state = path.getState(i, keyedState);
            long cost = path.getCost(i);
            WaitQueueView queue = state.findWaitQueue();
            if (queue == null || (position != null && position.isFirstIn(queue))) {
                violation = evaluateLimits(rule, state, nowNanos, cost, priority, 0, 0, violation);
                continue;
            }
            boolean alreadyQueued = position != null && position.isQueuedOn(state);
            if (!alreadyQueued) {
                violation = evaluateLimits(
                        rule,
                        state,
                        nowNanos,
                        cost,
                        priority,
                        queue.getQueuedCost(),
                        queue.getQueuedSlots(),
                        violation);
            }
            violation = violation == null ? new LimitViolation(nowNanos, rule, state) : violation;
            violation.addQueue(rule, state, queue, alreadyQueued);
        }
        return violation;
    }
}
