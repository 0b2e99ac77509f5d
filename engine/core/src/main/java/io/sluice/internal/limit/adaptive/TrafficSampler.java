package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Leases;
import io.sluice.internal.limit.adaptive.Tuning.Sampling;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates arrivals, completions and the calls in flight into {@link TrafficSample}s. There is no timer: the first
 * event at which an interval has its minimum duration and event count ends it.
 *
 * <p>During leases the counts stay exact, but the calls in flight are unknown. Their integrals are extrapolated from the
 * rest of the interval:
 *
 * <pre>{@code
 * scale = 1 + min(unmeasured time / measured time, MAX_TIME_TO_CALLS_RATIO × unmeasured events / measured events)
 * }</pre>
 */
final class TrafficSampler {
    private boolean started;
    private long lastEventNanos;
    private int inFlight;
    private long durationNanos;
    private int arrivals;
    private int completions;
    private double busyNanos;
    private double queuedNanos;
    private long saturatedNanos;

    private int unmeasuredArrivals;
    private int unmeasuredCompletions;
    private long unmeasuredNanos;

    /** Whether the calls in flight are unknown since {@link #lastEventNanos}. */
    private boolean inFlightUnknown;

    /** Counts calls at unknown times between the previous event and the next one. */
    void recordUnmeasuredCalls(int arrivalCount, int completionCount) {
        unmeasuredArrivals += arrivalCount;
        unmeasuredCompletions += completionCount;
        inFlightUnknown = true;
    }

    /** Records an admitted or rejected call, and returns the sample if it ends the interval. */
    @Nullable
    TrafficSample recordArrival(long nowNanos, int newInFlight, int workerCount) {
        arrivals++;
        return advanceTo(nowNanos, newInFlight, workerCount);
    }

    /** Records a completed call, and returns the sample if it ends the interval. */
    @Nullable
    TrafficSample recordCompletion(long nowNanos, int newInFlight, int workerCount) {
        completions++;
        return advanceTo(nowNanos, newInFlight, workerCount);
    }

    private @Nullable TrafficSample advanceTo(long nowNanos, int newInFlight, int workerCount) {
        long elapsedNanos = started ? Math.max(0, nowNanos - lastEventNanos) : 0;
        lastEventNanos = started ? lastEventNanos + elapsedNanos : nowNanos;
        started = true;
        if (inFlightUnknown) {
            inFlightUnknown = false;
            unmeasuredNanos += Math.min(elapsedNanos, Sampling.MAX_IDLE_NANOS);
            elapsedNanos = 0;
        }
        durationNanos += inFlight == 0 ? Math.min(elapsedNanos, Sampling.MAX_IDLE_NANOS) : elapsedNanos;
        busyNanos += (double) elapsedNanos * Math.min(inFlight, workerCount);
        queuedNanos += (double) elapsedNanos * Math.max(0, inFlight - workerCount);
        saturatedNanos += inFlight >= workerCount ? elapsedNanos : 0;
        inFlight = newInFlight;
        boolean complete = durationNanos + unmeasuredNanos >= Sampling.MIN_INTERVAL_NANOS
                && arrivals + completions >= Sampling.MIN_INTERVAL_EVENTS;
        return complete ? endInterval(workerCount) : null;
    }

    private TrafficSample endInterval(int workerCount) {
        double timeRatio = (double) unmeasuredNanos / Math.max(1, durationNanos);
        double eventRatio = ((double) unmeasuredArrivals + unmeasuredCompletions) / (arrivals + completions);
        double scale = 1 + Math.min(timeRatio, Leases.MAX_TIME_TO_CALLS_RATIO * eventRatio);
        TrafficSample sample = new TrafficSample(
                durationNanos + unmeasuredNanos,
                arrivals + unmeasuredArrivals,
                completions + unmeasuredCompletions,
                workerCount,
                scale * busyNanos,
                scale * queuedNanos,
                (long) (scale * saturatedNanos));
        durationNanos = saturatedNanos = unmeasuredNanos = 0;
        arrivals = completions = unmeasuredArrivals = unmeasuredCompletions = 0;
        busyNanos = queuedNanos = 0;
        return sample;
    }
}
