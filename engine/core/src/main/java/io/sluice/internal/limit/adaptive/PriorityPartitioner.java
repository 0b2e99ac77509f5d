package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Priorities;
import io.sluice.rule.Rule.Priority;

/**
 * Divides a concurrency limit among priorities. The <i>marginal</i> priority is the highest whose demand, together with
 * that of all higher priorities, exceeds what the resource can serve.
 *
 * <pre>{@code
 * extra = EXTRA_SLOTS_PER_WORKER × workerCount + EXTRA_BURST_SLOTS
 * below the marginal priority   max(1, limit × LOWER_PRIORITY_LIMIT_PERCENT)
 * the marginal priority         limit
 * above it                      limit + extra × rank / 4
 * critical, if above it         max(limit, backlog × BACKLOG_ALLOWANCE_PERCENT) + extra
 * }</pre>
 *
 * <p>While higher priorities exceed the limit, the others are rejected. Lower priorities only use gaps.
 */
public final class PriorityPartitioner {
    private static final int CRITICAL_RANK = getRank(Priority.CRITICAL);
    private static final int RANK_COUNT = CRITICAL_RANK + 1;

    /** The decayed arrival count of each rank, comparable to {@link #maxCompletions}. */
    private final double[] arrivals = new double[RANK_COUNT];

    private double maxCompletions;
    private int marginalRank;
    private int highestRank;
    private int backlog;
    private int workerCount;

    PriorityPartitioner() {}

    /** Returns 0 for the priority that is shed first, up to 3 for the last. */
    public static int getRank(Priority priority) {
        return switch (priority) {
            case LOW -> 0;
            case NORMAL -> 1;
            case HIGH -> 2;
            case CRITICAL -> 3;
        };
    }

    void recordArrivals(Priority priority, int callCount) {
        arrivals[getRank(priority)] += callCount;
    }

    /** Records that shedding starts with a backlog of {@code inFlight}, which light critical traffic may queue behind. */
    void startShedding(int inFlight) {
        backlog = inFlight;
        double totalArrivals = 0;
        for (double count : arrivals) {
            totalArrivals += count;
        }
        // The demand before the overload is obsolete; keep only the mix of priorities.
        double scale = Priorities.INITIAL_HISTORY_CALLS / Math.max(totalArrivals, Priorities.INITIAL_HISTORY_CALLS);
        for (int rank = 0; rank < RANK_COUNT; rank++) {
            arrivals[rank] *= scale;
        }
        maxCompletions = Priorities.INITIAL_HISTORY_CALLS;
    }

    void recordInterval(TrafficSample sample, int inFlight) {
        workerCount = sample.workerCount();
        double horizon = Math.max(Priorities.MIN_HORIZON_CALLS, Priorities.HORIZON_CALLS_PER_WORKER * workerCount);
        double decay = horizon / (horizon + sample.estimateMaxCompletions());
        maxCompletions = decay * (maxCompletions + sample.estimateMaxCompletions());
        double demand = 0;
        boolean fits = true;
        highestRank = 0;
        for (int rank = CRITICAL_RANK; rank >= 0; rank--) {
            arrivals[rank] *= decay;
            demand += arrivals[rank];
            if (arrivals[rank] > Priorities.MIN_DEMAND_CALLS) {
                highestRank = Math.max(highestRank, rank);
                marginalRank = fits ? rank : marginalRank;
                double maxLoad = rank == CRITICAL_RANK ? Priorities.MAX_CRITICAL_LOAD : Priorities.MAX_LOAD;
                fits &= demand < maxLoad * maxCompletions;
            }
        }
        boolean lightCriticalLoad = arrivals[CRITICAL_RANK] < Priorities.MAX_CRITICAL_LOAD_FOR_BACKLOG * maxCompletions;
        backlog = lightCriticalLoad ? Math.min(backlog, inFlight) : 0;
    }

    /** Returns the concurrency limit for {@code priority}, given the overall {@code limit}. */
    long computeLimit(int limit, Priority priority) {
        int rank = getRank(priority);
        if (rank == marginalRank || limit == LimitAlgorithm.UNLIMITED) {
            return limit;
        }
        if (rank < marginalRank) {
            return Math.max(1, limit * Priorities.LOWER_PRIORITY_LIMIT_PERCENT / 100);
        }
        long extraSlots = Priorities.EXTRA_SLOTS_PER_WORKER * workerCount + Priorities.EXTRA_BURST_SLOTS;
        return rank == CRITICAL_RANK
                ? Math.max(limit, backlog * Priorities.BACKLOG_ALLOWANCE_PERCENT / 100) + extraSlots
                : limit + extraSlots * rank / RANK_COUNT;
    }

    /** Returns the hard maximum for {@code priority}: {@code maxLimit}, less a reserve if higher priorities are active. */
    int computeCeiling(int maxLimit, Priority priority) {
        return getRank(priority) < highestRank ? computeUnreservedSlots(maxLimit) : maxLimit;
    }

    /** Returns the part of {@code maxLimit} that every priority may use at any time. */
    static int computeUnreservedSlots(int maxLimit) {
        return maxLimit - Math.min(maxLimit / Priorities.RESERVE_DIVISOR, Priorities.MAX_RESERVED_SLOTS);
    }
}
