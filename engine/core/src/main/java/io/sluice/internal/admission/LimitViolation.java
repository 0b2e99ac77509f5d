package io.sluice.internal.admission;

import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.RetainedRateLimit;
import io.sluice.internal.metrics.RejectionCounter;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.rule.Rule;
import io.sluice.stats.Usage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The limits and wait queues that block one call at one instant. The <em>dominant</em> limit is the one with the longest
 * delay, and names the rule and the reason of a rejection. It is modified only under the locks of the call's path.
 */
public final class LimitViolation {
    private static final long WAITING_FORBIDDEN = -1;

    private final long evaluatedAtNanos;

    // The dominant limit. A known delay outranks an unknown one, because it can be reported as retryAfter.
    private CompiledRule rule;
    private LimiterState state;
    private @Nullable Limit limit;
    private Reason reason = Reason.CONCURRENCY;
    private long delayNanos = Limit.UNKNOWN_DELAY;

    // Aggregates over everything that blocks the call.
    private final LimiterState firstState;
    private @Nullable List<LimiterState> otherStates;
    private long maxWaitNanos = Long.MAX_VALUE;
    private long earliestChangeNanos = EngineClock.NEVER;
    private boolean allDelaysKnown = true;
    private boolean stable = true;
    private boolean blockedByQueue;
    private boolean blockedInOwnQueue;

    // Set by prepareRejection.
    private @Nullable Usage usage;
    private @Nullable RejectionCounter counter;

    /** Creates a violation of {@code state}. The caller then adds at least one limit or queue. */
    public LimitViolation(long nowNanos, CompiledRule rule, LimiterState state) {
        evaluatedAtNanos = nowNanos;
        this.rule = rule;
        this.state = state;
        firstState = state;
    }

    /** Adds a limit that returned a non-zero {@code delayNanos}. */
    public void addLimit(CompiledRule rule, LimiterState state, Limit limit, long delayNanos) {
        addState(rule, state);
        allDelaysKnown &= delayNanos != Limit.UNKNOWN_DELAY;
        stable &= limit.isDelayStable();
        if (isFinite(delayNanos)) {
            earliestChangeNanos = Math.min(earliestChangeNanos, evaluatedAtNanos + delayNanos);
        }
        if (this.limit == null || delayNanos > this.delayNanos) {
            this.rule = rule;
            this.state = state;
            this.limit = limit;
            this.delayNanos = delayNanos;
            reason = toReason(limit);
        }
    }

    /** Adds a queue with earlier waiters. {@code alreadyQueued} indicates whether the call itself is in it. */
    void addQueue(CompiledRule rule, LimiterState state, WaitQueueView queue, boolean alreadyQueued) {
        addState(rule, state);
        blockedByQueue = true;
        Rule.Queueing queueing = rule.getRule().queueing();
        if (alreadyQueued) {
            blockedInOwnQueue = true;
        } else if (queueing != null && queue.getWaiterCount() >= queueing.maxWaiters()) {
            maxWaitNanos = WAITING_FORBIDDEN;
        }
        if (limit == null) {
            reason = queue.getReason();
        }
    }

    public long getEvaluatedAtNanos() {
        return evaluatedAtNanos;
    }

    public CompiledRule getDominantRule() {
        return rule;
    }

    public boolean includesState(LimiterState candidate) {
        return candidate == firstState || (otherStates != null && otherStates.contains(candidate));
    }

    /** Returns why {@code includedState} blocks the call. */
    public Reason getReasonFor(LimiterState includedState) {
        Limit firstLimit = RetainedRateLimit.skipAll(includedState.getLimits());
        return includedState == state || firstLimit == null ? reason : toReason(firstLimit);
    }

    /** Returns whether earlier waiters block the call in some queue. */
    public boolean isBlockedByQueue() {
        return blockedByQueue;
    }

    /** Returns whether every limit has capacity, and only waiters that are late or blocked elsewhere precede the call. */
    public boolean isBlockedOnlyByQueue() {
        return limit == null;
    }

    /** Returns whether the call is behind others in a queue that it has entered, which gives no new time estimate. */
    public boolean isBlockedInOwnQueue() {
        return blockedInOwnQueue;
    }

    /** Returns when the longest known delay ends, or {@link EngineClock#NEVER} if no delay is known and finite. */
    public long getDelayEndNanos() {
        return isFinite(delayNanos) ? evaluatedAtNanos + delayNanos : EngineClock.NEVER;
    }

    /** Returns when the call will fit, or {@link EngineClock#NEVER} if that depends on other calls. */
    public long getDueNanos() {
        return allDelaysKnown ? getDelayEndNanos() : EngineClock.NEVER;
    }

    /** Returns when {@code max-wait} expires for a call that arrived at {@code arrivalNanos}. */
    public long computeDeadlineNanos(long arrivalNanos) {
        return maxWaitNanos == Long.MAX_VALUE ? EngineClock.NEVER : arrivalNanos + maxWaitNanos;
    }

    /** Returns whether every blocking rule allows waiting, and the delay can end before the call's deadline. */
    public boolean allowsWaiting(long arrivalNanos) {
        return maxWaitNanos != WAITING_FORBIDDEN
                && delayNanos != Limit.INFINITE_DELAY
                && evaluatedAtNanos + Math.max(1, delayNanos) <= computeDeadlineNanos(arrivalNanos);
    }

    /** Returns whether a new call is not rejected yet: it can wait, or the waiters before it must be notified first. */
    public boolean defersRejection(boolean mayWait) {
        return isBlockedOnlyByQueue() || (mayWait && allowsWaiting(evaluatedAtNanos));
    }

    /**
     * Reads the dominant limit's usage for the rejection log, while its state is still locked.
     *
     * @param reusable whether later calls may repeat this rejection; otherwise the usage is read only if a sample is due
     */
    public void prepareRejection(boolean reusable) {
        counter = rule.getRejectionCounter(reason);
        if (limit != null && (reusable || counter.isSampleDue(evaluatedAtNanos))) {
            usage = limit.getUsage(state, evaluatedAtNanos, state.getInFlight());
        }
    }

    /** Counts and samples one rejection, and returns it. It needs no lock. */
    public Rejection issueRejection(long nowNanos) {
        RejectionCounter target = counter != null ? counter : rule.getRejectionCounter(reason);
        long delayEndNanos = getDelayEndNanos();
        long defaultNanos = limit == null ? Limit.DEFAULT_RETRY_AFTER_NANOS : limit.getRetryAfterNanos();
        Rejection rejection = target.countRejection(
                delayEndNanos == EngineClock.NEVER ? defaultNanos : Math.max(1, delayEndNanos - nowNanos));
        if (target.trySample(nowNanos)) {
            rule.logRejection(rejection, nowNanos, state.findKey(), usage);
        }
        return rejection;
    }

    /** Returns whether every delay only counts down while the states are unmodified, so that it may be cached. */
    boolean isStable() {
        return stable;
    }

    /** Makes {@link #isUnchangedAt} false from {@code endNanos} on. */
    void limitValidity(long endNanos) {
        earliestChangeNanos = Math.min(earliestChangeNanos, endNanos);
    }

    /** Returns whether no delay has ended by {@code nowNanos}. */
    boolean isUnchangedAt(long nowNanos) {
        return nowNanos < earliestChangeNanos;
    }

    private void addState(CompiledRule rule, LimiterState state) {
        Rule.Queueing queueing = rule.getRule().queueing();
        maxWaitNanos = Math.min(
                maxWaitNanos,
                queueing == null || queueing.maxWaiters() == 0 ? WAITING_FORBIDDEN : queueing.maxWaitNanos());
        if (!includesState(state)) {
            otherStates = otherStates == null ? new ArrayList<>(2) : otherStates;
            otherStates.add(state);
        }
    }

    /** Returns whether a non-zero {@code delayNanos} is a duration, and not unknown or infinite. */
    static boolean isFinite(long delayNanos) {
        return delayNanos > 0 && delayNanos != Limit.INFINITE_DELAY;
    }

    static Reason toReason(Limit limit) {
        return switch (limit.getKind()) {
            case RATE -> Reason.RATE;
            case CONCURRENCY -> Reason.CONCURRENCY;
            case BREAKER -> Reason.BREAKER;
            case OVERLOAD -> Reason.OVERLOAD;
        };
    }
}
