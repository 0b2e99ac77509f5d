package io.sluice.internal.admission;

import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.plan.CompiledRule.Role;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.Reservations;
import org.jspecify.annotations.Nullable;

/** Consumes from the limits for a call that fits, and creates its permit. The caller holds the path's locks. */
public final class AdmissionCommitter {
    private AdmissionCommitter() {}

    /**
     * Counts the call and consumes its cost on every state.
     *
     * @param dueNanos when the call could have been admitted; before {@code nowNanos} only for a waiter that woke late
     * @return by rule index, the shadow rules that rejected the call and so did not count it; null without shadow rules
     */
    public static boolean @Nullable [] consumePermits(
            AdmissionPath path, @Nullable LimiterState keyedState, long nowNanos, long dueNanos) {
        clearRejectionCache(path);
        boolean[] skippedRules = path.hasShadowRules() ? new boolean[path.getRuleCount()] : null;
        int index = path.getRuleCount();
        try {
            while (--index >= 0) {
                CompiledRule rule = path.getRule(index);
                LimiterState state = path.getState(index, keyedState);
                if (skippedRules != null && !rule.isEnforced() && rule.getRole() != Role.MEASURED) {
                    skippedRules[index] = !ShadowEvaluator.simulateCall(
                            rule, state, nowNanos, path.getCost(index), path.getPriority());
                } else if (rule.getRole() != Role.YIELDING) {
                    state.admitCall(nowNanos, dueNanos, path.getCost(index), path.getPriority());
                }
            }
            path.getContext().metrics().recordAdmission();
        } catch (Throwable failure) {
            releaseSlots(path, keyedState, skippedRules, index + 1);
            throw failure;
        }
        return skippedRules;
    }

    /** Creates the permit of a call, after {@link #consumePermits} has returned {@code skippedRules} for it. */
    public static AdmissionResult.Admitted createPermit(
            AdmissionPath path,
            @Nullable LimiterState keyedState,
            long nowNanos,
            boolean @Nullable [] skippedRules,
            @Nullable CompletionCallback callback) {
        try {
            int[] inFlightAtStart = path.isLoadShedding() ? readInFlightCounts(path, keyedState) : null;
            return DefaultPermit.createLocked(path, keyedState, nowNanos, inFlightAtStart, skippedRules, callback);
        } catch (Throwable failure) {
            cancelAdmission(path, keyedState, skippedRules);
            throw failure;
        }
    }

    /** Releases the slots of a call that {@link #consumePermits} has counted, and that gets no permit. */
    public static void cancelAdmission(
            AdmissionPath path, @Nullable LimiterState keyedState, boolean @Nullable [] skippedRules) {
        releaseSlots(path, keyedState, skippedRules, 0);
        path.getContext().metrics().recordCompletion(null, true);
    }

    /** Admits a new call, as the first call of a new lease if the traffic justifies one. */
    static AdmissionResult.Admitted commitNewCall(
            AdmissionPath path, @Nullable LimiterState keyedState, long nowNanos) {
        StripedLeasePool pool = path.findLeasePool();
        PermitLease lease = pool == null ? null : pool.renewThreadLease(path, nowNanos);
        if (lease != null) {
            clearRejectionCache(path);
            try {
                return DefaultPermit.createFirstLeased(lease, nowNanos);
            } catch (Throwable failure) {
                lease.cancelFirstCall();
                throw failure;
            }
        }
        return createPermit(path, keyedState, nowNanos, consumePermits(path, keyedState, nowNanos, nowNanos), null);
    }

    private static void releaseSlots(
            AdmissionPath path, @Nullable LimiterState keyedState, boolean @Nullable [] skippedRules, int firstIndex) {
        for (int i = firstIndex; i < path.getRuleCount(); i++) {
            if (path.getRule(i).getRole() != Role.YIELDING && (skippedRules == null || !skippedRules[i])) {
                path.getState(i, keyedState).releaseSlot();
            }
        }
    }

    private static void clearRejectionCache(AdmissionPath path) {
        RejectionCache cache = path.findRejectionCache();
        if (cache != null) {
            cache.clearEntry();
        }
    }

    private static int[] readInFlightCounts(AdmissionPath path, @Nullable LimiterState keyedState) {
        int[] counts = new int[path.getRuleCount()];
        for (int i = 0; i < counts.length; i++) {
            LimiterState state = path.getState(i, keyedState);
            boolean unknown = state.findReservations() instanceof Reservations reservations && reservations.hasLeases();
            counts[i] = unknown ? 0 : state.getInFlight();
        }
        return counts;
    }
}
