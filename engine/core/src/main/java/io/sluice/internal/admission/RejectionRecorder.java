package io.sluice.internal.admission;

import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.RateLimit;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.rule.Rule.Priority;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Applies a rejection to the limiter states that caused it: key counts, load shedders and bans. They are locked. */
public final class RejectionRecorder {
    private RejectionRecorder() {}

    /** Records the rejection of a new call. If that starts a ban it returns a violation with the ban, and else null. */
    public static @Nullable LimitViolation recordNewCall(
            AdmissionPath path, @Nullable LimiterState keyedState, LimitViolation violation) {
        long nowNanos = violation.getEvaluatedAtNanos();
        if (!recordOnStates(path, keyedState, violation, nowNanos)) {
            return null;
        }
        return Objects.requireNonNullElse(LimitEvaluator.evaluateNewCall(path, keyedState, nowNanos), violation);
    }

    /** Records the rejection on each state that {@code violation} includes. Returns whether a ban started. */
    static boolean recordOnStates(
            AdmissionPath path, @Nullable LimiterState keyedState, LimitViolation violation, long nowNanos) {
        boolean banStarted = false;
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i, keyedState);
            if (violation.includesState(state)) {
                banStarted |= recordOnState(state, nowNanos, path.getCost(i), path.getPriority());
            }
        }
        return banStarted;
    }

    /** Returns whether a ban started. */
    static boolean recordOnState(LimiterState state, long nowNanos, long cost, Priority priority) {
        state.recordRejection();
        if (!state.getBoundRule().observesRejections()) {
            return false;
        }
        boolean rateExceeded = false;
        long queuedCost = state.findWaitQueue() instanceof WaitQueueView queue ? queue.getQueuedCost() : 0;
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit.computeDelayNanos(state, nowNanos, cost, queuedCost, state.getInFlight(), priority) != 0) {
                rateExceeded |= limit instanceof RateLimit rate && !rate.isDelayProvisional(state, nowNanos, cost);
                if (limit instanceof LoadShedder shedder) {
                    shedder.recordRejection(nowNanos, state.getInFlight(), priority);
                }
            }
        }
        return rateExceeded
                && Limit.findFirst(state.getLimits(), BanLimit.class) instanceof BanLimit ban
                && ban.tryStart(state, nowNanos);
    }
}
