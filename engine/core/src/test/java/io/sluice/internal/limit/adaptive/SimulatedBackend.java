package io.sluice.internal.limit.adaptive;

import io.sluice.model.ManualTicker;
import io.sluice.rule.Rule.Priority;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A worker pool with a FIFO queue behind a limiter, under Poisson arrivals in virtual time. Times are in seconds. */
public final class SimulatedBackend {
    private static final long SEED = 7;

    public int workerCount;
    public double meanServiceSeconds;

    /** Whether service times are constant rather than exponential. */
    public boolean constantServiceTime;

    /** How many calls arrive together. Batches of more than one call are evenly spaced. */
    public int batchSize = 1;

    /** The share of calls that fail immediately, without using a worker. */
    public double failureRatio;

    /** The server's thread count. Further calls wait before they reach the limiter. */
    public int threadCount = Integer.MAX_VALUE;

    /** Calls cycle through these priorities. */
    public List<Priority> priorities = List.of(Priority.NORMAL);

    /** The admission decision in front of the backend. */
    public interface Limiter {
        /** Returns null to reject the call, or else a callback that receives whether the call succeeded. */
        Consumer<Boolean> tryAcquire(Priority priority);
    }

    /** The statistics of one {@link #runLoad}. */
    public static final class Result {
        private final Map<Priority, Integer> arrivalCounts = new EnumMap<>(Priority.class);
        private final Map<Priority, Integer> rejectedCounts = new EnumMap<>(Priority.class);
        private double latencySumSeconds;
        private int completedCount;
        private double utilization;
        private int maxInFlight;

        public double getMeanLatencySeconds() {
            return latencySumSeconds / completedCount;
        }

        public double getRejectedRatio(Priority priority) {
            return (double) rejectedCounts.getOrDefault(priority, 0) / arrivalCounts.get(priority);
        }

        /** Returns the rejected share of the calls with normal priority. */
        public double getRejectedRatio() {
            return getRejectedRatio(Priority.NORMAL);
        }

        public double getUtilization() {
            return utilization;
        }

        public int getMaxInFlight() {
            return maxInFlight;
        }
    }

    private record Job(double arrivalTime, double completionTime, Consumer<Boolean> onCompletion) {}

    private final ManualTicker ticker;
    private final Limiter limiter;
    private final SplittableRandom random = new SplittableRandom(SEED);
    private final ArrayDeque<Job> queuedJobs = new ArrayDeque<>();
    private final PriorityQueue<Job> runningJobs = new PriorityQueue<>(Comparator.comparingDouble(Job::completionTime));
    private int waitingForThreadCount;
    private int callCount;
    private double busySeconds;
    private double now;

    public SimulatedBackend(ManualTicker ticker, int workerCount, double meanServiceSeconds, Limiter limiter) {
        this.ticker = ticker;
        this.workerCount = workerCount;
        this.meanServiceSeconds = meanServiceSeconds;
        this.limiter = limiter;
    }

    public int getInFlight() {
        return queuedJobs.size() + runningJobs.size();
    }

    /** Returns the worker time used since the start. */
    public double getBusySeconds() {
        return busySeconds;
    }

    public Result runLoad(double durationSeconds, double callsPerSecond) {
        Result result = new Result();
        double endTime = now + durationSeconds;
        double initialBusySeconds = busySeconds;
        while (now < endTime) {
            double arrivalTime = now + (batchSize > 1 ? batchSize : random.nextExponential()) / callsPerSecond;
            while (!runningJobs.isEmpty() && runningJobs.element().completionTime() <= arrivalTime) {
                advanceTo(runningJobs.element().completionTime());
                Job job = runningJobs.remove();
                result.completedCount++;
                result.latencySumSeconds += now - job.arrivalTime();
                job.onCompletion().accept(true);
                dispatchCalls(result);
            }
            advanceTo(arrivalTime);
            waitingForThreadCount += batchSize;
            dispatchCalls(result);
        }
        result.utilization = (busySeconds - initialBusySeconds) / workerCount / durationSeconds;
        return result;
    }

    private void dispatchCalls(Result result) {
        for (; waitingForThreadCount > 0 && getInFlight() < threadCount; waitingForThreadCount--) {
            Priority priority = priorities.get(callCount++ % priorities.size());
            Consumer<Boolean> onCompletion = limiter.tryAcquire(priority);
            result.arrivalCounts.merge(priority, 1, Integer::sum);
            if (onCompletion == null) {
                result.rejectedCounts.merge(priority, 1, Integer::sum);
            } else if (random.nextDouble() < failureRatio) {
                onCompletion.accept(false);
            } else {
                queuedJobs.add(new Job(now, 0, onCompletion));
            }
        }
        result.maxInFlight = Math.max(result.maxInFlight, getInFlight());
        while (!queuedJobs.isEmpty() && runningJobs.size() < workerCount) {
            Job job = queuedJobs.remove();
            double serviceSeconds = meanServiceSeconds * (constantServiceTime ? 1 : random.nextExponential());
            runningJobs.add(new Job(job.arrivalTime(), now + serviceSeconds, job.onCompletion()));
        }
    }

    private void advanceTo(double time) {
        ticker.advance((long) (time * 1e9) - (long) (now * 1e9));
        busySeconds += (time - now) * runningJobs.size();
        now = time;
    }
}
