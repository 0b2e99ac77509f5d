package io.sluice.internal.limit.adaptive;

import static io.sluice.internal.limit.adaptive.LimitAlgorithm.UNLIMITED;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.Migratable;
import io.sluice.internal.limit.adaptive.Tuning.Leases;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import org.jspecify.annotations.Nullable;

/**
 * Enforces the concurrency limit that a {@link LimitAlgorithm} computes, within fixed bounds, and sheds the lowest
 * priorities first. A call is admitted if
 *
 * <pre>{@code
 * inFlight < max(minLimit, min(priorityLimit(max(minLimit, limit)) + longRunningCalls, priorityCeiling(maxLimit)))
 * }</pre>
 *
 * <p>While there is no limit, frequent calls alternate between two phases. First {@code MEASURED_CALLS} calls take the
 * lock, so that their latency and concurrency are exact. Then calls are admitted from leases for {@link
 * #LEASE_DURATION_NANOS}, and are only counted. A sampling interval ends, and so the limit changes, only without leases.
 */
public final class DynamicConcurrencyLimit extends Limit implements LoadShedder, Migratable {
    private final int minLimit;
    private final int maxLimit;
    private final @Nullable Runnable sensorPoll;
    private LimitAlgorithm algorithm;
    private TrafficSampler sampler = new TrafficSampler();
    private PriorityPartitioner partitioner = new PriorityPartitioner();
    private LongRunningCallTracker longRunningCalls = new LongRunningCallTracker();

    // A reload revokes all leases first, so these need no migration.
    private int leaseCount;
    private long leasePhaseEndNanos = Long.MIN_VALUE;
    private int measuredCount;

    /** Creates a limit between {@code minLimit} and {@code maxLimit}. */
    public DynamicConcurrencyLimit(LimitAlgorithm algorithm, int minLimit, int maxLimit) {
        this(algorithm, minLimit, maxLimit, null);
    }

    /** Creates a limit of at least 1. {@link #pollSensor} runs {@code sensorPoll}, if it is not null. */
    public DynamicConcurrencyLimit(LimitAlgorithm algorithm, @Nullable Runnable sensorPoll) {
        this(algorithm, 1, UNLIMITED, sensorPoll);
    }

    private DynamicConcurrencyLimit(
            LimitAlgorithm algorithm, int minLimit, int maxLimit, @Nullable Runnable sensorPoll) {
        this.algorithm = algorithm;
        this.minLimit = minLimit;
        this.maxLimit = maxLimit;
        this.sensorPoll = sensorPoll;
    }

    @Override
    public Kind getKind() {
        return Kind.OVERLOAD;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        if (leaseCount > 0 && nowNanos >= leasePhaseEndNanos) {
            return UNKNOWN_DELAY;
        }
        long limit = partitioner.computeLimit(Math.max(minLimit, algorithm.getLimit()), priority)
                + longRunningCalls.getCount();
        int ceiling = partitioner.computeCeiling(maxLimit, priority);
        return inFlight < Math.max(minLimit, Math.min(limit, ceiling)) ? 0 : UNKNOWN_DELAY;
    }

    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        if (leaseCount > 0) {
            recordUnmeasuredCalls(nowNanos, priority, 1, 0);
            return;
        }
        if (nowNanos >= leasePhaseEndNanos && ++measuredCount == Leases.MEASURED_CALLS) {
            measuredCount = 0;
            leasePhaseEndNanos = nowNanos + LEASE_DURATION_NANOS;
        }
        longRunningCalls.advancePeriod(nowNanos, (int) inFlight - 1);
        longRunningCalls.recordAdmissions(nowNanos, 1);
        if (algorithm instanceof CallObserver observer) {
            observer.recordAdmission(nowNanos, longRunningCalls.computeConcurrency(nowNanos, (int) inFlight), priority);
        }
        recordArrival(nowNanos, inFlight, priority);
    }

    @Override
    public boolean isDelayStable() {
        return false;
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return algorithm.getUsage(inFlight, Math.clamp(algorithm.getLimit(), minLimit, maxLimit));
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return algorithm.getLimit() == UNLIMITED ? 0 : 1;
    }

    @Override
    public void pollSensor() {
        if (sensorPoll != null) {
            sensorPoll.run();
        }
    }

    @Override
    public void recordRejection(long nowNanos, long inFlight, Priority priority) {
        longRunningCalls.advancePeriod(nowNanos, (int) inFlight);
        recordArrival(nowNanos, inFlight, priority);
    }

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return algorithm.getLimit() == UNLIMITED && nowNanos < leasePhaseEndNanos ? Long.MAX_VALUE : 0;
    }

    @Override
    public long getMaxInFlight() {
        return Math.min(Leases.MAX_IN_FLIGHT, PriorityPartitioner.computeUnreservedSlots(maxLimit));
    }

    @Override
    public void recordLeaseStart() {
        leaseCount++;
    }

    @Override
    public void recordLeaseEnd(long closedAtNanos, Priority priority, int admittedCount, int succeededCount) {
        leaseCount--;
        recordUnmeasuredCalls(closedAtNanos, priority, admittedCount, succeededCount);
    }

    @Override
    public void recordCompletion(CallCompletion completion) {
        long nowNanos = completion.endNanos();
        long startNanos = completion.admittedByNanos();
        longRunningCalls.recordCompletion(nowNanos, startNanos);
        int remaining = excludeLongRunning(completion.inFlight() - 1);
        if (algorithm instanceof CallObserver observer) {
            int concurrency = longRunningCalls.computeConcurrency(startNanos, completion.inFlightAtStart());
            observer.recordCompletion(completion, concurrency, remaining + 1);
        }
        if (leaseCount > 0) {
            sampler.recordUnmeasuredCalls(0, 1);
        } else {
            applySample(nowNanos, sampler.recordCompletion(nowNanos, remaining, algorithm.getWorkerCount()), remaining);
        }
    }

    @Override
    public void migrateFrom(Limit previousChain, long nowNanos) {
        for (Limit limit = previousChain; limit != null; limit = limit.getNext()) {
            if (limit instanceof DynamicConcurrencyLimit previous
                    && previous.algorithm.getClass() == algorithm.getClass()) {
                algorithm = algorithm.migrateFrom(previous.algorithm);
                sampler = previous.sampler;
                partitioner = previous.partitioner;
                longRunningCalls = previous.longRunningCalls;
            }
        }
    }

    private void recordUnmeasuredCalls(long admittedByNanos, Priority priority, int admittedCount, int completedCount) {
        longRunningCalls.recordAdmissions(admittedByNanos, admittedCount - completedCount);
        partitioner.recordArrivals(priority, admittedCount);
        sampler.recordUnmeasuredCalls(admittedCount, completedCount);
        if (algorithm instanceof CallObserver observer) {
            observer.recordUnmeasuredAdmissions(admittedCount);
        }
    }

    private void recordArrival(long nowNanos, long inFlight, Priority priority) {
        partitioner.recordArrivals(priority, 1);
        int concurrency = excludeLongRunning(inFlight);
        applySample(nowNanos, sampler.recordArrival(nowNanos, concurrency, algorithm.getWorkerCount()), concurrency);
    }

    private int excludeLongRunning(long inFlight) {
        return (int) Math.max(0, inFlight - longRunningCalls.getCount());
    }

    private void applySample(long nowNanos, @Nullable TrafficSample sample, int inFlight) {
        if (sample == null) {
            return;
        }
        boolean wasUnlimited = algorithm.getLimit() == UNLIMITED;
        algorithm.recordInterval(nowNanos, sample, inFlight);
        if (wasUnlimited && algorithm.getLimit() != UNLIMITED) {
            partitioner.startShedding(inFlight);
        }
        partitioner.recordInterval(sample, inFlight);
    }
}
