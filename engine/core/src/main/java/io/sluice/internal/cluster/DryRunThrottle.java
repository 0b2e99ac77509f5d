package io.sluice.internal.cluster;

import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.state.LimiterState;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Decides when a call that this node blocks by itself still queries the store for its delay. A cluster rule may block the
 * call for longer, and then the rejection must report that delay, or the call must not wait.
 *
 * <p>Dry runs are rate-limited for each key and for the node, so that a flood of rejections does not reach the store.
 * Beyond those limits, the store's last response applies.
 */
final class DryRunThrottle {
    private static final long INTERVAL_NANOS = 5_000_000;
    private static final long BURST_NANOS = 200 * INTERVAL_NANOS;

    /** The theoretical arrival time of the next dry run, as in the generic cell rate algorithm. */
    private final AtomicLong nextDryRunNanos = new AtomicLong();

    /** Returns whether a blocked call sends a dry run, and if so counts it. The path is locked. */
    boolean tryAcquire(AdmissionPath path, long nowNanos) {
        long scheduledNanos = nextDryRunNanos.get();
        if (scheduledNanos - nowNanos >= BURST_NANOS || !hasCandidate(path, nowNanos)) {
            return false;
        }
        while (!nextDryRunNanos.compareAndSet(scheduledNanos, Math.max(scheduledNanos, nowNanos) + INTERVAL_NANOS)) {
            scheduledNanos = nextDryRunNanos.get();
            if (scheduledNanos - nowNanos >= BURST_NANOS) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether a dry run includes the rule at {@code ruleIndex}. The head of a wait queue polls anyway. */
    static boolean isCandidate(AdmissionPath path, int ruleIndex, long nowNanos) {
        LimiterState state = path.getState(ruleIndex);
        return path.getRule(ruleIndex).isEnforced()
                && state.findWaitQueue() == null
                && ClusterLimit.findLimit(state) instanceof ClusterLimit limit
                && limit.isDryRunUseful(nowNanos, path.getCost(ruleIndex), state.getInFlight());
    }

    private static boolean hasCandidate(AdmissionPath path, long nowNanos) {
        for (int i = 0; i < path.getRuleCount(); i++) {
            if (isCandidate(path, i, nowNanos)) {
                return true;
            }
        }
        return false;
    }
}
