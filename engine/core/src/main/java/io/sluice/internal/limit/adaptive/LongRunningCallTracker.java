package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.LongRunning;

/**
 * Counts the calls that have been in flight too long to be part of a queue: hung calls, streams and leaked permits. If
 * they counted against the limit, they could block all admissions, and with them all new measurements, permanently.
 *
 * <p>Time is divided into periods of {@code max(MIN_PERIOD_NANOS, PERIOD_TO_LATENCY_RATIO × mean latency)}. A call is
 * long-running once it has outlasted the period after the one in which it started.
 */
final class LongRunningCallTracker {
    private static final long NOT_STARTED = Long.MIN_VALUE;

    private record Period(long startNanos, int longRunningCount) {}

    private Period current = new Period(NOT_STARTED, 0);
    private Period previous = current;
    private int currentPeriodInFlight;
    private int count;
    private double meanLatencyNanos;

    int getCount() {
        return count;
    }

    /** Starts a new period if one is due. {@code inFlight} excludes the call that is arriving. */
    void advancePeriod(long nowNanos, int inFlight) {
        if (current.startNanos() == NOT_STARTED) {
            current = new Period(nowNanos, 0);
        } else if (nowNanos - current.startNanos()
                > Math.max(LongRunning.MIN_PERIOD_NANOS, LongRunning.PERIOD_TO_LATENCY_RATIO * meanLatencyNanos)) {
            count = Math.max(0, inFlight - currentPeriodInFlight);
            currentPeriodInFlight = 0;
            previous = current;
            current = new Period(nowNanos, count);
        }
    }

    /** Records calls in flight, whose completions will have {@code startNanos}. */
    void recordAdmissions(long startNanos, int callCount) {
        currentPeriodInFlight += startNanos >= current.startNanos() ? callCount : 0;
    }

    void recordCompletion(long nowNanos, long startNanos) {
        meanLatencyNanos += (nowNanos - startNanos - meanLatencyNanos) / LongRunning.LATENCY_HORIZON_CALLS;
        if (startNanos >= current.startNanos()) {
            currentPeriodInFlight = Math.max(0, currentPeriodInFlight - 1);
        } else if (startNanos < previous.startNanos()) {
            count = Math.max(0, count - 1);
        }
    }

    /**
     * Returns a call's concurrency without the long-running calls, or 0 if it is unknown. The result at the call's
     * completion is the same as at its admission.
     */
    int computeConcurrency(long startNanos, int inFlightAtStart) {
        if (inFlightAtStart == 0 || startNanos < previous.startNanos()) {
            return 0;
        }
        Period period = startNanos >= current.startNanos() ? current : previous;
        return Math.max(1, inFlightAtStart - period.longRunningCount());
    }
}
