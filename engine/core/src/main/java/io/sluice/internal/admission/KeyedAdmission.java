package io.sluice.internal.admission;

import io.sluice.Decision;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.BanLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.metrics.RejectionCounter;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.state.LimiterState;
import org.jspecify.annotations.Nullable;

/**
 * Decides the common calls of a path that has one rule, with {@code per}. Keys have no lease pool and no rejection cache
 * unless they are hot, so each call locks its key; this class does that without allocating more than the decision.
 *
 * <p>It changes nothing and returns null if the call needs more: a migration, leases, a wait queue, a new ban or an entry
 * in the rejection log. {@link AdmissionController#tryAdmit} then decides the call.
 */
final class KeyedAdmission {
    private KeyedAdmission() {}

    /** {@link AdmissionPath#hasOnlyKeyedRule} is true for {@code path}. */
    static @Nullable Decision tryDecide(AdmissionPath path, LimiterState state, boolean mayWait) {
        AdmissionContext context = path.getContext();
        CompiledRule rule = path.getRule(0);
        boolean modified = false;
        state.lockWithoutMigration();
        try {
            if (!state.isCurrentAndUnreserved(rule.getBoundRule())
                    || !context.version().isActive()) {
                return null;
            }
            boolean highRate = context.metrics().getLatencyRecorder().isSaturated();
            if (highRate && state.hasBatchCapacity()) {
                modified = true;
                state.admitBatchedCall();
                return createPermit(path, state, DefaultPermit.UNTIMED);
            }
            long nowNanos = context.clock().readNanos();
            rule.observeTime(nowNanos);
            Limit dominant = null;
            long maxDelayNanos = 0;
            for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
                long delayNanos = limit.computeDelayNanos(
                        state, nowNanos, 1, state.getBatchedCount(), state.getInFlight(), path.getPriority());
                if (delayNanos != 0 && (dominant == null || delayNanos > maxDelayNanos)) {
                    dominant = limit;
                    maxDelayNanos = delayNanos;
                }
            }
            if (dominant != null) {
                return tryReject(rule, state, nowNanos, dominant, maxDelayNanos, mayWait);
            }
            modified = true;
            state.admitCall(nowNanos, nowNanos, 1, path.getPriority(), highRate && path.isLeasable());
            return createPermit(path, state, nowNanos);
        } finally {
            if (modified) {
                state.unlock();
                context.breakerEvents().dispatchEvents();
            } else {
                state.unlockUnmodified();
            }
        }
    }

    /** Counts a call that {@code state} has admitted, and releases its slot if that fails. */
    @GuardedByLock("state")
    private static DefaultPermit createPermit(AdmissionPath path, LimiterState state, long startNanos) {
        try {
            DefaultPermit permit = DefaultPermit.createLocked(path, state, startNanos, null, null, null);
            path.getContext().metrics().recordAdmission();
            return permit;
        } catch (Throwable failure) {
            state.releaseSlot();
            throw failure;
        }
    }

    @GuardedByLock("state")
    private static @Nullable Rejection tryReject(
            CompiledRule rule, LimiterState state, long nowNanos, Limit dominant, long delayNanos, boolean mayWait) {
        RejectionCounter counter = rule.getRejectionCounter(LimitViolation.toReason(dominant));
        if (counter.isSampleDue(nowNanos)
                || state.getBatchedCount() != 0
                || (mayWait && rule.getRule().queueing() != null)
                || (rule.getBoundRule().observesRejections() && !(dominant instanceof BanLimit))) {
            return null;
        }
        state.recordRejection();
        return counter.countRejection(LimitViolation.isFinite(delayNanos) ? delayNanos : dominant.getRetryAfterNanos());
    }
}
