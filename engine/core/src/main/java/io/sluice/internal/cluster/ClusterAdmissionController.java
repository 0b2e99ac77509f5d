package io.sluice.internal.cluster;

import io.sluice.Permit;
import io.sluice.internal.admission.AdmissionAttempt;
import io.sluice.internal.admission.AdmissionCommitter;
import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.admission.AdmissionResult;
import io.sluice.internal.admission.LimitEvaluator;
import io.sluice.internal.admission.LimitViolation;
import io.sluice.internal.admission.RejectionRecorder;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.queue.AttemptSelector;
import io.sluice.internal.queue.WaitQueueScheduler;
import java.util.Objects;

/**
 * Decides new calls that match a rule with {@code scope=cluster}.
 *
 * <h2>Protocol</h2>
 *
 * <ol>
 *   <li><b>Check locally.</b> {@link #tryAdmit} evaluates the call under its path's locks. A {@link ClusterLease} can
 *       admit it and a {@link ResponseCache} can reject it. Otherwise it prepares a {@link RemoteAcquisition}: a real one
 *       if the call fits the local limits, or a dry run if it does not and the {@link DryRunThrottle} allows one.
 *   <li><b>Acquire remotely.</b> The {@link RemoteCallRunner} sends the requests and waits, with no spin lock held.
 *   <li><b>Commit locally.</b> The {@link ClusterAttempt} locks the path again, applies the responses, evaluates the
 *       call again and admits it with the grants.
 *   <li><b>Refund on failure.</b> After the unlock, every grant that the call did not consume is returned.
 * </ol>
 *
 * Only a call that has to wait enters the {@link WaitQueueScheduler}, which then repeats steps 2 to 4 with the same
 * attempt.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A cluster limit admits a call only with a grant or from a lease, so the store has counted every admitted call.
 *   <li>Each grant is consumed or refunded exactly once, even if it arrives after its call was cancelled.
 *   <li>A response applies only to a state with the same store, rule, key and cost. After a reload that changes one of
 *       them, the grant is refunded and the call sends a new request.
 *   <li>A call is decided by its own response, and the {@link ResponseCache} keeps the newest response in store order.
 *   <li>A call in its round trip is in no queue, so a later call can be admitted before it. It gets its sequence
 *       number under the send monitors, so queue order is store order. If it has to wait, it enters the queue ahead of
 *       later calls, or is rejected if they have filled the queue.
 *   <li>The store's thread enqueues a call whose response requires a wait, before it delivers the next response. If the
 *       response arrives before the calling thread has registered its callback, that thread enqueues the call.
 *   <li>{@code Stats.waiting} counts a call once, from after its first request until its decision.
 *   <li>A failed request resumes its call only after the rules are bound to the outage ({@link ClusterSnapshot}).
 *       The {@link UsageReporter} charges what the node then admits to the store after the recovery.
 *   <li>A call that gets no response is rejected as overload, unless only shadow rules need one. That is a blocking
 *       call after {@code sluice.cluster.timeout}, or an asynchronous call beyond the bound of the backlog.
 * </ul>
 *
 * <h2>Lock order</h2>
 *
 * The limiter states guard this package's state. A request is submitted under one send monitor for each of its keys,
 * taken in the path's lock order, after the scheduler lock if that is held. No request, refund or slot registration is
 * made under a spin lock.
 *
 * <p>A call that does not wait takes the scheduler lock only to select its rules after a reload or an outage, and to run
 * the waiters of a wait queue on its own path. It can also take the internal locks of two shared components: the
 * executors', when it schedules the expiry of a new lease, starts a completion thread or schedules the stall check; and
 * the cluster store's, for its connection and its slot registry. During and just after an outage, it also takes the
 * monitor of the {@link UsageReporter}.
 */
public final class ClusterAdmissionController implements AttemptSelector {
    private final ClusterContext context;
    private final DryRunThrottle dryRunThrottle = new DryRunThrottle();

    public ClusterAdmissionController(ClusterContext context) {
        this.context = context;
    }

    /**
     * Decides a new call on the resolved {@code path} if that needs no request, and otherwise returns {@code Pending}.
     *
     * @param mayWait whether the caller enters the wait queue if the rules allow it
     */
    public AdmissionResult tryAdmit(AdmissionPath path, boolean mayWait) {
        path.pollSensors(null);
        AdmissionResult result;
        RemoteGrant grants = null;
        Runnable banRecorder = null;
        path.lock(null);
        try {
            if (path.isStale(null)) {
                return AdmissionResult.StalePlan.INSTANCE;
            }
            long nowNanos = path.readClock();
            if (LimitEvaluator.evaluateNewCall(path, null, nowNanos) instanceof LimitViolation violation) {
                result = blockCall(path, violation, mayWait, nowNanos);
                banRecorder = ClusterEvaluator.findOutageBans(path, nowNanos);
            } else if (ClusterEvaluator.findUndecidedLimit(path, null, nowNanos) instanceof LimitViolation undecided) {
                result = prepareRequest(path, false, undecided, mayWait, nowNanos);
            } else {
                boolean[] skippedRules = AdmissionCommitter.consumePermits(path, null, nowNanos, nowNanos);
                grants = ClusterEvaluator.consumeGrants(path, null, skippedRules, nowNanos);
                result = AdmissionCommitter.createPermit(path, null, nowNanos, skippedRules, grants);
            }
        } finally {
            path.unlock(null, true);
        }
        if (banRecorder != null) {
            banRecorder.run();
        }
        if (grants != null) {
            try {
                grants.registerUngrantedUsage();
            } catch (Throwable failure) {
                ((Permit) result).ignore();
                throw failure;
            }
        }
        return result;
    }

    /** A {@link ClusterAttempt} is kept if a reload removes the cluster rules, because it may have a grant to refund. */
    @Override
    public AdmissionAttempt selectAttempt(AdmissionPath path, AdmissionAttempt current) {
        return path.isClustered() && !(current instanceof ClusterAttempt)
                ? new ClusterAttempt(context, dryRunThrottle)
                : current;
    }

    private AdmissionResult blockCall(AdmissionPath path, LimitViolation violation, boolean mayWait, long nowNanos) {
        if (violation.defersRejection(mayWait)) {
            return new AdmissionResult.MustWait(violation, EngineClock.NEVER);
        }
        if (dryRunThrottle.tryAcquire(path, nowNanos)) {
            return prepareRequest(path, true, violation, mayWait, nowNanos);
        }
        LimitViolation cause =
                Objects.requireNonNullElse(RejectionRecorder.recordNewCall(path, null, violation), violation);
        ClusterEvaluator.addLastKnownDelays(path, cause, nowNanos);
        cause.prepareRejection(false);
        return new AdmissionResult.Rejected(cause.issueRejection(nowNanos));
    }

    private AdmissionResult prepareRequest(
            AdmissionPath path, boolean dryRun, LimitViolation violation, boolean mayWait, long nowNanos) {
        ClusterAttempt attempt = new ClusterAttempt(context, dryRunThrottle);
        attempt.prepareRequest(path, dryRun, WaitStatus.ofNewCall(mayWait), nowNanos);
        return new AdmissionResult.Pending(attempt, violation);
    }
}
