package io.sluice.internal.admission;

import io.sluice.Decision;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.RuleState;
import io.sluice.internal.table.KeyTable;
import org.jspecify.annotations.Nullable;

/**
 * Decides new calls whose rules are all enforced on this node.
 *
 * <h2>Protocol</h2>
 *
 * A call first tries {@link #tryDecideFast}: a {@link PermitLease} and then the {@link RejectionCache}, which need no
 * lock, or a {@link KeyedAdmission}. Otherwise {@link #tryAdmit} locks every limiter state of the path, reads the
 * clock once, computes each limit's delay ({@link LimitEvaluator}), and consumes from all limits or from none ({@link
 * AdmissionCommitter}). The permit later ends the call on one state at a time ({@link CompletionHandler}).
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>Evaluation and consumption happen in one critical section, so a decision is exact and a rejected call consumes
 *       nothing.
 *   <li>Every decision checks that its {@link RuleSetVersion} is active, so no call sees a mixture of two rule sets. A
 *       locked decision also checks that none of its keys is evicted.
 *   <li>A new call never overtakes a waiter: a non-empty wait queue is a violation by itself.
 *   <li>A cached rejection is repeated only while no state of its path has a new version, no delay has ended
 *       and no call in flight can have become slow.
 *   <li>Nothing blocks under a spin lock. Counters and the rejection log are lock-free; breaker events, waiter
 *       notifications and requests to the cluster store follow the unlock. Attributes are read before the lock.
 * </ul>
 *
 * <h2>Lock order</h2>
 *
 * <ol>
 *   <li>The reload monitor, then the bind lock (reloads only).
 *   <li>The scheduler lock (waiters and reloads only).
 *   <li>One of: the monitor of a {@link PathSelector}, of {@link HotKeyPaths} or of a segment of a {@link KeyTable}
 *       (insertions and sweeps only); the monitor of {@link BreakerEvents} (after a transition); the send monitors of a cluster
 *       call or the monitor of the usage reporter, then the cluster store's own locks. No spin lock is acquired under the last two.
 *   <li>The {@link LimiterState} spin locks, by ascending {@link RuleState#getLockOrder}.
 *   <li>The lock bit of one {@link PermitLease}.
 * </ol>
 */
public final class AdmissionController {
    private AdmissionController() {}

    /** Decides a new call on a fast path. Returns null if it needs {@link #tryAdmit}. */
    public static @Nullable Decision tryDecideFast(
            AdmissionPath path, @Nullable LimiterState keyedState, boolean mayWait) {
        if (keyedState != null && path.hasOnlyKeyedRule()) {
            return KeyedAdmission.tryDecide(path, keyedState, mayWait);
        }
        StripedLeasePool pool = path.findLeasePool();
        PermitLease lease = pool == null ? null : pool.findThreadLease();
        DefaultPermit permit = lease == null ? null : DefaultPermit.tryCreateLeased(lease);
        return permit != null ? permit : repeatCachedRejection(path, mayWait);
    }

    /**
     * Decides a new call under the locks of {@code path}. The result is never {@code Pending}.
     *
     * @param mayWait whether the caller enters the wait queue if the rules allow it
     */
    public static AdmissionResult tryAdmit(AdmissionPath path, @Nullable LimiterState keyedState, boolean mayWait) {
        path.pollSensors(keyedState);
        LimitViolation violation;
        boolean modified = true;
        path.lock(keyedState);
        try {
            if (path.isStale(keyedState)) {
                return AdmissionResult.StalePlan.INSTANCE;
            }
            long nowNanos = path.readClock();
            violation = LimitEvaluator.evaluateNewCall(path, keyedState, nowNanos);
            if (violation == null) {
                return AdmissionCommitter.commitNewCall(path, keyedState, nowNanos);
            }
            if (violation.defersRejection(mayWait)) {
                return new AdmissionResult.MustWait(violation, EngineClock.NEVER);
            }
            LimitViolation withBan = RejectionRecorder.recordNewCall(path, keyedState, violation);
            modified = withBan != null;
            violation = withBan != null ? withBan : violation;
            RejectionCache cache = path.findRejectionCache();
            violation.prepareRejection(cache != null);
            if (cache != null && !modified && violation.isStable()) {
                violation.limitValidity(LimitEvaluator.findBreakerDeadlineNanos(path));
                path.watchStates();
                cache.storeViolation(violation, path.sumStateVersions());
            }
        } finally {
            path.unlock(keyedState, modified);
        }
        return new AdmissionResult.Rejected(violation.issueRejection(violation.getEvaluatedAtNanos()));
    }

    private static @Nullable Rejection repeatCachedRejection(AdmissionPath path, boolean mayWait) {
        RejectionCache cache = path.findRejectionCache();
        RejectionCache.Entry entry = cache == null ? null : cache.findEntry();
        if (entry == null
                || entry.versionSum() != path.sumStateVersions()
                || !path.getContext().version().isActive()) {
            return null;
        }
        long nowNanos = path.getContext().clock().readNanos();
        LimitViolation violation = entry.violation();
        return violation.isUnchangedAt(nowNanos) && !(mayWait && violation.allowsWaiting(nowNanos))
                ? violation.issueRejection(nowNanos)
                : null;
    }
}
