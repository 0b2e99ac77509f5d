package io.sluice.internal.metrics;

import io.sluice.Outcome;
import io.sluice.Reason;
import io.sluice.Stats;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The counters of one guard. Leased calls are added when their lease closes. */
public final class GuardMetrics {
    private final StripedCounter admittedCount = new StripedCounter();
    private final StripedCounter releasedCount = new StripedCounter();
    private final LongAdder failedCount = new LongAdder();
    private final AtomicInteger waiterCount = new AtomicInteger();
    private final LatencyRecorder latencyRecorder = new LatencyRecorder();

    /** A skip list never blocks, unlike a hash map, and a counter may be added under a spin lock. */
    private final Map<Labels, RejectionCounter> rejectionCounters = new ConcurrentSkipListMap<>(Labels.ORDER);

    private record Labels(String ruleId, Reason reason, boolean shadow) {
        static final Comparator<Labels> ORDER = Comparator.comparing(Labels::ruleId)
                .thenComparing(Labels::reason)
                .thenComparing(Labels::shadow);
    }

    /** Returns the counter for that rule, reason and mode, and creates it on first use. */
    public RejectionCounter getRejectionCounter(String ruleId, Reason reason, boolean shadow) {
        return rejectionCounters.computeIfAbsent(
                new Labels(ruleId, reason, shadow), _ -> new RejectionCounter(ruleId, reason, shadow));
    }

    public LatencyRecorder getLatencyRecorder() {
        return latencyRecorder;
    }

    public void recordAdmission() {
        admittedCount.increment();
    }

    /** Adds the final counts of a closed lease. */
    public void recordLeasedCalls(int admitted, int succeeded) {
        releasedCount.add(succeeded);
        admittedCount.add(admitted);
    }

    /**
     * Counts the end of a call.
     *
     * @param outcome null if a timeout has already reported the outcome
     * @param release whether the call releases its concurrency slots
     */
    public void recordCompletion(@Nullable Outcome outcome, boolean release) {
        if (outcome != null && outcome.kind() == Outcome.Kind.FAILURE) {
            failedCount.increment();
        }
        if (release) {
            releasedCount.increment();
        }
    }

    public void incrementWaiterCount() {
        waiterCount.incrementAndGet();
    }

    public void decrementWaiterCount() {
        waiterCount.decrementAndGet();
    }

    /** Reads admissions before releases, so that a snapshot under load never overstates the calls in flight. */
    public Stats createSnapshot() {
        long admitted = admittedCount.sum();
        long inFlight = Math.max(0, admitted - releasedCount.sum());
        List<Stats.RejectionCount> rejections = rejectionCounters.values().stream()
                .map(RejectionCounter::createSnapshot)
                .toList();
        return new Stats(
                admitted, failedCount.sum(), inFlight, waiterCount.get(), rejections, latencyRecorder.createSnapshot());
    }
}
