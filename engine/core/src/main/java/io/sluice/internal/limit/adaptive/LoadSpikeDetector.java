package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Spike;

/**
 * Detects a load spike before any sample window can: arrivals outpace completions, and far more calls are in flight
 * than Little's law gives for the baseline latency. A surge within capacity raises the calls in flight only in
 * proportion to the rate, so its excess stays near 1.
 *
 * <pre>{@code
 * backlog = max(0, backlog + MIN_COMPLETION_RATIO × arrivals - completions)
 * excess  = inFlight / (arrival rate × baseline latency)
 * spike   = excess > SEVERE_EXCESS and backlog > SEVERE_BACKLOG, after SEVERE_DURATION_NANOS; or
 *           the rate has risen, backlog > MIN_BACKLOG and (excess > MIN_EXCESS or saturated), after MIN_DURATION_NANOS
 * }</pre>
 */
final class LoadSpikeDetector {
    // The baseline: moving averages over the windows in which no limit applied.
    private long baselineCalls;
    private long baselineNanos;
    private double baselineArrivalsPerNano;
    private double baselineLatencyNanos;
    private double baselineLogLatency;

    // Short-term moving averages.
    private double recentLogLatency;
    private double recentArrivals;
    private double recentNanos;

    // Totals since the backlog was last 0.
    private double backlog;
    private long backlogNanos;
    private long arrivals;
    private long completions;

    // The saturation test's next time, and its values at the previous one.
    private long nextCheckNanos;
    private long checkedCompletions;
    private double checkedLogLatency;

    void recordLatency(double logLatency) {
        recentLogLatency += (logLatency - recentLogLatency) / (recentLogLatency == 0 ? 1 : Spike.LATENCY_HORIZON_CALLS);
    }

    /** Adds a window in which no limit applied to the baseline, unless a backlog is building. */
    void updateBaseline(WindowSummary summary) {
        if (baselineCalls > 0 && backlog > Spike.MAX_BASELINE_BACKLOG) {
            return;
        }
        baselineCalls += summary.callCount();
        baselineNanos += summary.durationNanos();
        double callShare = (double) summary.callCount() / baselineCalls;
        double latencyWeight = Math.max(callShare, Spike.BASELINE_WEIGHT);
        baselineLatencyNanos += latencyWeight * (summary.meanLatencyNanos() - baselineLatencyNanos);
        baselineLogLatency += latencyWeight * (summary.meanLogLatency() - baselineLogLatency);
        double timeShare = summary.durationNanos() / Spike.BASELINE_RATE_HORIZON_NANOS;
        double rateWeight = Math.max(callShare, Math.min(Spike.BASELINE_WEIGHT, timeShare));
        double arrivalsPerNano = summary.callCount() / (summary.durationNanos() + 1.0);
        baselineArrivalsPerNano += rateWeight * (arrivalsPerNano - baselineArrivalsPerNano);
    }

    /** Whether the arrival rate is far from the baseline, or the baseline is too short to compare. */
    boolean isUnusualRate(double arrivalsPerNano) {
        return baselineNanos < Spike.MIN_BASELINE_NANOS
                || isRateIncrease(arrivalsPerNano)
                || arrivalsPerNano < baselineArrivalsPerNano / Spike.RATE_CHANGE_FACTOR;
    }

    /** Records an interval, and returns whether there is a spike. */
    boolean detectSpike(TrafficSample sample, int inFlight) {
        recentArrivals = Spike.ARRIVAL_RATE_DECAY * recentArrivals + sample.arrivals();
        recentNanos = Spike.ARRIVAL_RATE_DECAY * recentNanos + sample.durationNanos();
        backlog += Spike.MIN_COMPLETION_RATIO * sample.arrivals() - sample.completions();
        if (backlog <= 0) {
            reset();
            return false;
        }
        backlogNanos += sample.durationNanos();
        arrivals += sample.arrivals();
        completions += sample.completions();
        double arrivalsPerNano = (double) arrivals / backlogNanos;
        double expectedInFlight = Math.max(arrivalsPerNano, recentArrivals / recentNanos) * baselineLatencyNanos;
        double excess = baselineCalls == 0 ? 0 : inFlight / expectedInFlight;
        // At the baseline rate, the cause may be a few slow calls, a pause or a tolerable slowdown: require much more.
        if (excess > Spike.SEVERE_EXCESS
                && backlog > Spike.SEVERE_BACKLOG
                && backlogNanos > Spike.SEVERE_DURATION_NANOS) {
            return true;
        }
        return isRateIncrease(arrivalsPerNano)
                && backlog > Spike.MIN_BACKLOG
                && backlogNanos > Spike.MIN_DURATION_NANOS
                && (checkSaturation() || (excess > Spike.MIN_EXCESS && isBaselineReliable(excess)));
    }

    /** Estimates the capacity by Little's law: the throughput during or before the spike, times the baseline latency. */
    double estimateCapacity(double recentCompletionsPerNano) {
        double latencyNanos = baselineCalls == 0 ? Math.exp(recentLogLatency) : baselineLatencyNanos;
        double throughput = Math.max(recentCompletionsPerNano, completions / (backlogNanos + 1.0));
        // The rate of a short baseline may be that of the spike itself.
        boolean longBaseline = baselineCalls > Spike.RELIABLE_BASELINE_CALLS;
        return latencyNanos * (longBaseline ? Math.max(throughput, baselineArrivalsPerNano) : throughput);
    }

    /** Clears the backlog and keeps the baseline. */
    void reset() {
        backlog = 0;
        backlogNanos = arrivals = completions = nextCheckNanos = checkedCompletions = 0;
    }

    private boolean isRateIncrease(double arrivalsPerNano) {
        return baselineCalls < Spike.MIN_BASELINE_RATE_CALLS
                || arrivalsPerNano > Spike.RATE_CHANGE_FACTOR * baselineArrivalsPerNano;
    }

    /** A baseline of few calls may be fast by chance, so it counts only if recent calls are much slower. */
    private boolean isBaselineReliable(double excess) {
        boolean muchSlower = recentLogLatency - baselineLogLatency > Math.log(Spike.SMALL_BASELINE_SLOWDOWN);
        boolean corroborated = baselineCalls > Spike.SMALL_BASELINE_CALLS
                || excess > Spike.SMALL_BASELINE_EXCESS
                || completions < arrivals / Spike.SMALL_BASELINE_ARRIVALS_PER_COMPLETION;
        return baselineCalls > Spike.RELIABLE_BASELINE_CALLS || (muchSlower && corroborated);
    }

    /**
     * Detects a spike that left no baseline to measure: each time the backlog's age doubles, the latency has risen and
     * the throughput has not. With spare capacity, the throughput would rise until it matched the arrivals.
     */
    private boolean checkSaturation() {
        if (backlogNanos < nextCheckNanos) {
            return false;
        }
        boolean saturated = checkedCompletions >= Spike.SATURATION_MIN_COMPLETIONS
                && completions < Spike.SATURATION_MAX_COMPLETION_GROWTH * checkedCompletions
                && completions < arrivals / Spike.SATURATION_ARRIVALS_PER_COMPLETION
                && recentLogLatency > checkedLogLatency + Spike.SATURATION_LOG_LATENCY_RISE;
        nextCheckNanos = Spike.SATURATION_AGE_FACTOR * backlogNanos;
        checkedCompletions = completions;
        checkedLogLatency = recentLogLatency;
        return saturated;
    }
}
