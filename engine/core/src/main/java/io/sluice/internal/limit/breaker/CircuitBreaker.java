package io.sluice.internal.limit.breaker;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.CompletionListener;
import io.sluice.internal.limit.Leasable;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.Migratable;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Rejects calls to a resource that fails or is slow, and probes for its recovery.
 *
 * <pre>{@code
 * CLOSED    -> OPEN       completed  >= minCallsForCount  and failed >= errorCount, or
 *                         completed  >= minCallsForRatios and failed / completed >= errorRatio, or
 *                         classified >= minCallsForRatios and slow / classified >= slowRatio
 * OPEN      -> HALF_OPEN  at the first admission after openDuration
 * HALF_OPEN -> CLOSED     probeCount probes have succeeded
 * HALF_OPEN -> OPEN       a probe fails or is slow
 * }</pre>
 *
 * <p>Every call admitted while half-open is a probe. A probe that has not completed after {@code openDuration} no
 * longer blocks a new one. Each transition starts a new epoch, and calls admitted in an earlier epoch are ignored.
 *
 * <p>Errors and slow calls have separate windows, and a call enters each once: the first when it completes, the second
 * when the {@link SlowCallTracker} classifies it, which may be while it is in flight. There is no timer. From {@link
 * #getDeadlineNanos} on, the engine calls {@link #recordOverdueCalls} before it evaluates a call or reads the state,
 * and repeats no cached rejection.
 */
public final class CircuitBreaker extends Limit implements Leasable, CompletionListener, Migratable {
    /** Leases hold at most 1% of the calls in the window. */
    private static final int LEASE_CALLS_DIVISOR = 100;

    /** Lets 7 of 100 calls reach a ratio of 7%, whose {@code double} value is slightly above 0.07. */
    private static final double RATIO_TOLERANCE = 1e-14;

    private static final int SHALLOW_BYTES = 48;

    private final Rule.Breaker config;
    private final Context context;
    private OutcomeWindow errorWindow;

    /** Null without {@code slow-ratio}. */
    private @Nullable SlowCallTracker slowCalls;

    /** Null while the breaker is closed. */
    private @Nullable Recovery recovery;

    private long epoch;

    /** The engine's services for a circuit breaker. Both are called under the limiter state's lock. */
    public interface Context {
        /** Starts a new epoch and returns it. Calls admitted from now on have at least this epoch. */
        long incrementEpoch();

        /** Reports a state transition to listeners. */
        void publishTransition(BreakerState from, BreakerState to);
    }

    /** The fields of one open or half-open state. */
    private static final class Recovery {
        static final int SHALLOW_BYTES = 32;

        final BreakerState state;
        final long openedAtNanos;
        final InFlightCalls pendingProbes = new InFlightCalls();
        int successfulProbeCount;

        Recovery(BreakerState state, long openedAtNanos) {
            this.state = state;
            this.openedAtNanos = openedAtNanos;
        }
    }

    public CircuitBreaker(Rule.Breaker config, Context context) {
        this.config = config;
        this.context = context;
        long windowNanos = config.window().toNanos();
        errorWindow = new OutcomeWindow(windowNanos);
        slowCalls = config.slowRatio() > 0
                ? new SlowCallTracker(config.slowCallThreshold().toNanos(), windowNanos)
                : null;
    }

    public BreakerState getState() {
        return recovery == null ? BreakerState.CLOSED : recovery.state;
    }

    /** Returns the earliest time at which a call in flight can exceed {@code slow-after}, or {@link Long#MAX_VALUE}. */
    public long getDeadlineNanos() {
        return slowCalls == null ? Long.MAX_VALUE : slowCalls.getDeadlineNanos();
    }

    /**
     * Counts the calls in flight that have exceeded {@code slow-after}, which may open the breaker. The caller has revoked
     * all leases, and dispatches the breaker events after it unlocks.
     */
    public void recordOverdueCalls(long nowNanos) {
        if (slowCalls != null && slowCalls.recordOverdueCalls(nowNanos)) {
            evaluateSlowCalls(nowNanos);
        }
    }

    /**
     * Returns the earliest time from which this breaker, with no further calls, equals a new one, or 0 if its windows are
     * empty. Returns {@link Long#MAX_VALUE} while it is not closed, or measures the duration of a call in flight. The
     * caller has revoked all leases.
     */
    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return recovery != null
                ? Long.MAX_VALUE
                : Math.max(errorWindow.getExpiryNanos(), slowCalls == null ? 0 : slowCalls.getExpiryNanos());
    }

    /** Estimates the heap size with compressed references, without the configuration and the {@link Context}. */
    @Override
    public int estimateRetainedBytes() {
        return SHALLOW_BYTES
                + errorWindow.estimateRetainedBytes()
                + (slowCalls == null ? 0 : slowCalls.estimateRetainedBytes())
                + (recovery == null ? 0 : Recovery.SHALLOW_BYTES + recovery.pendingProbes.estimateRetainedBytes());
    }

    @Override
    public Kind getKind() {
        return Kind.BREAKER;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return recovery == null ? 0 : computeRecoveryDelayNanos(recovery, nowNanos);
    }

    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        if (recovery != null) {
            admitProbe(recovery, nowNanos);
        }
        if (slowCalls != null) {
            slowCalls.addCalls(nowNanos, 1);
        }
    }

    @Override
    public void recordCompletion(CallCompletion completion) {
        long nowNanos = completion.endNanos();
        if (completion.epoch() < epoch) {
            recordOverdueCalls(nowNanos);
            return;
        }
        CallResult result = completion.result();
        boolean slowCallFound = slowCalls != null && classifyCall(slowCalls, completion);
        if (recovery == null) {
            if (result != CallResult.IGNORED) {
                errorWindow.advanceTo(nowNanos);
                errorWindow.addCalls(nowNanos, 1, result == CallResult.FAILURE ? 1 : 0);
                if (isErrorThresholdReached() || isSlowRatioReached()) {
                    transitionToOpen(nowNanos);
                }
            } else if (slowCallFound) {
                evaluateSlowCalls(nowNanos);
            }
        } else if (recovery.state == BreakerState.HALF_OPEN) {
            recovery.pendingProbes.removeCall(completion.startNanos());
            if (slowCallFound || result == CallResult.FAILURE) {
                transitionToOpen(nowNanos);
            } else if (result == CallResult.SUCCESS && ++recovery.successfulProbeCount >= config.probeCount()) {
                transitionTo(null);
            }
        }
    }

    /** Conservative: the successes on outstanding leases, which are not counted here, can only lower a ratio. */
    @Override
    public boolean requiresLeaseRevocation(long nowNanos, long startNanos, CallResult result) {
        if (recovery != null) {
            return true;
        }
        advanceWindows(nowNanos);
        long failedCount = errorWindow.getUnhealthyCount() + (result == CallResult.FAILURE ? 1 : 0);
        if (isCountReached(failedCount)
                || isRatioReached(failedCount, errorWindow.getCallCount() + 1, config.errorRatio())) {
            return true;
        }
        if (slowCalls == null) {
            return false;
        }
        OutcomeWindow window = slowCalls.getWindow();
        int addedSlowCount = slowCalls.isSlow(nowNanos - startNanos) ? 1 : 0;
        // A fast call is left out, because a call that was counted as overdue does not enter the window again.
        return nowNanos >= slowCalls.getDeadlineNanos()
                || isRatioReached(
                        window.getUnhealthyCount() + addedSlowCount,
                        window.getCallCount() + addedSlowCount,
                        config.slowRatio());
    }

    /** A positive result also sets a deadline, at which the leases are revoked to find their overdue calls. */
    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        if (requiresLeaseRevocation(nowNanos, nowNanos, CallResult.SUCCESS)) {
            return 0;
        }
        long leasableCalls = errorWindow.getCallCount() / LEASE_CALLS_DIVISOR;
        if (slowCalls != null && leasableCalls > 0) {
            slowCalls.anticipateLease(nowNanos);
        }
        return leasableCalls;
    }

    /**
     * Records the successes at the earliest time they can have had, so that expired ones never mask failures. The other
     * calls are tracked from the latest time they can have had, so that a fast one is never overdue.
     */
    @Override
    public void reconcileLease(
            LimitData data, long leasedAtNanos, long closedAtNanos, long epoch, int admittedCount, int succeededCount) {
        if (epoch < this.epoch) {
            return;
        }
        if (succeededCount > 0) {
            errorWindow.addCalls(leasedAtNanos, succeededCount, 0);
            if (slowCalls != null) {
                slowCalls.getWindow().addCalls(leasedAtNanos, succeededCount, 0);
            }
        }
        if (slowCalls != null && admittedCount > succeededCount) {
            slowCalls.addCalls(closedAtNanos, admittedCount - succeededCount);
        }
    }

    @Override
    public void migrateFrom(Limit previousChain, long nowNanos) {
        CircuitBreaker previous = findFirst(previousChain, CircuitBreaker.class);
        if (previous == null) {
            return;
        }
        long windowNanos = config.window().toNanos();
        errorWindow = previous.errorWindow;
        errorWindow.changeLength(windowNanos, nowNanos);
        if (slowCalls != null && previous.slowCalls != null) {
            slowCalls = previous.slowCalls;
            slowCalls.reconfigure(config.slowCallThreshold().toNanos(), windowNanos, nowNanos);
        }
        recovery = previous.recovery;
        epoch = previous.epoch;
    }

    /** Reports the threshold closest to being reached. Until the breaker closes, the calls that opened it are kept. */
    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        if (recovery == null) {
            advanceWindows(nowNanos);
        }
        double failedCount = (double) errorWindow.getUnhealthyCount();
        double slowFraction = slowCalls == null ? 0 : slowCalls.getWindow().getUnhealthyRatio();
        Duration length = config.window();
        Usage errorRatio =
                new Usage("breaker.error-ratio", errorWindow.getUnhealthyRatio(), config.errorRatio(), length);
        Usage errorCount = new Usage("breaker.error-count", failedCount, config.errorCount(), length);
        Usage slowRatio = new Usage("breaker.slow-ratio", slowFraction, config.slowRatio(), length);
        return selectCloserToThreshold(selectCloserToThreshold(errorRatio, errorCount), slowRatio);
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        if (recovery != null) {
            // Decays once a probe is overdue; otherwise idle keys with open breakers would never be evicted.
            long openNanos = config.openDuration().toNanos();
            return (double) openNanos / (double) Math.max(openNanos, nowNanos - recovery.openedAtNanos);
        }
        advanceWindows(nowNanos);
        long slowCount = slowCalls == null ? 0 : slowCalls.getWindow().getUnhealthyCount();
        double unhealthyCount = (double) (errorWindow.getUnhealthyCount() + slowCount);
        long callCount = Math.max(errorWindow.getCallCount(), config.minCallsForRatios());
        return unhealthyCount / (unhealthyCount + (double) callCount + 1);
    }

    /** A limit of 0 means that the threshold is not configured. */
    private static Usage selectCloserToThreshold(Usage first, Usage second) {
        boolean secondIsCloser = second.used() * first.limit() > first.used() * second.limit();
        return first.limit() == 0 || (second.limit() > 0 && secondIsCloser) ? second : first;
    }

    private long computeRecoveryDelayNanos(Recovery current, long nowNanos) {
        long openNanos = config.openDuration().toNanos();
        if (current.state == BreakerState.OPEN) {
            return Math.max(0, current.openedAtNanos + openNanos - nowNanos);
        }
        InFlightCalls probes = current.pendingProbes;
        while (!probes.isEmpty() && nowNanos - probes.getOldestNanos() >= openNanos) {
            probes.removeOldestCalls();
        }
        boolean needsProbe =
                probes.isEmpty() || current.successfulProbeCount + probes.getCallCount() < config.probeCount();
        return needsProbe ? 0 : probes.getOldestNanos() + openNanos - nowNanos;
    }

    private void admitProbe(Recovery current, long nowNanos) {
        boolean firstProbe = current.state == BreakerState.OPEN;
        Recovery halfOpen = firstProbe ? new Recovery(BreakerState.HALF_OPEN, current.openedAtNanos) : current;
        halfOpen.pendingProbes.addCalls(nowNanos, 1, 0);
        if (firstProbe) {
            transitionTo(halfOpen);
        }
    }

    /** Classifies a completed call and the overdue ones, and returns whether any is slow and was not counted before. */
    private boolean classifyCall(SlowCallTracker tracker, CallCompletion completion) {
        long nowNanos = completion.endNanos();
        boolean unclassified = tracker.removeCall(completion.admittedByNanos());
        boolean slow = unclassified && tracker.isSlow(nowNanos - completion.startNanos());
        if (recovery == null) {
            tracker.getWindow().advanceTo(nowNanos);
            if (slow || (unclassified && completion.result() != CallResult.IGNORED)) {
                tracker.getWindow().addCalls(nowNanos, 1, slow ? 1 : 0);
            }
        }
        return tracker.recordOverdueCalls(nowNanos) || slow;
    }

    /** Handles new slow calls. While the breaker is half-open, they are probes. */
    private void evaluateSlowCalls(long nowNanos) {
        if (recovery != null || isSlowRatioReached()) {
            transitionToOpen(nowNanos);
        }
    }

    private void advanceWindows(long nowNanos) {
        errorWindow.advanceTo(nowNanos);
        if (slowCalls != null) {
            slowCalls.getWindow().advanceTo(nowNanos);
        }
    }

    private boolean isErrorThresholdReached() {
        return (isCountReached(errorWindow.getUnhealthyCount())
                        && errorWindow.getCallCount() >= config.minCallsForCount())
                || isRatioReached(errorWindow, config.errorRatio());
    }

    private boolean isSlowRatioReached() {
        return slowCalls != null && isRatioReached(slowCalls.getWindow(), config.slowRatio());
    }

    private boolean isCountReached(long failedCount) {
        return config.errorCount() > 0 && failedCount >= config.errorCount();
    }

    private boolean isRatioReached(OutcomeWindow window, double ratio) {
        return isRatioReached(window.getUnhealthyCount(), window.getCallCount(), ratio)
                && window.getCallCount() >= config.minCallsForRatios();
    }

    private static boolean isRatioReached(long count, long callCount, double ratio) {
        return count > 0 && ratio > 0 && (double) count >= ratio * (double) callCount * (1 - RATIO_TOLERANCE);
    }

    private void transitionToOpen(long nowNanos) {
        transitionTo(new Recovery(BreakerState.OPEN, nowNanos));
    }

    /** {@code next} is null to close the breaker. Only the event is allocated here, after all fields are consistent. */
    private void transitionTo(@Nullable Recovery next) {
        BreakerState previousState = getState();
        epoch = context.incrementEpoch();
        recovery = next;
        if (next == null) {
            errorWindow.clear();
        }
        if (slowCalls != null) {
            slowCalls.clearCalls();
            if (next == null) {
                slowCalls.getWindow().clear();
            }
        }
        context.publishTransition(previousState, getState());
    }
}
