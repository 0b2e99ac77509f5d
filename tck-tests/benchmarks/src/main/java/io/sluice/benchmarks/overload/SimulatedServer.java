package io.sluice.benchmarks.overload;

import java.util.ArrayDeque;
import java.util.PriorityQueue;

/** A worker pool with either a FIFO queue or processor sharing. Times are in seconds. */
final class SimulatedServer {
    /** An admitted call. Its size is its service time divided by the mean. */
    static final class Job implements Comparable<Job> {
        final double arrivalTime;
        final double size;
        final Runnable release;
        double serviceSeconds;
        private double virtualFinishTime;

        Job(double arrivalTime, double size, Runnable release) {
            this.arrivalTime = arrivalTime;
            this.size = size;
            this.release = release;
        }

        @Override
        public int compareTo(Job other) {
            return Double.compare(virtualFinishTime, other.virtualFinishTime);
        }
    }

    private final boolean processorSharing;
    private final ArrayDeque<Job> queuedJobs = new ArrayDeque<>();
    private final PriorityQueue<Job> runningJobs = new PriorityQueue<>();
    private int workerCount;
    private double meanServiceSeconds;
    private double now;
    /** The service time that a job running since the start would have received. */
    private double virtualTime;

    SimulatedServer(boolean processorSharing) {
        this.processorSharing = processorSharing;
    }

    void applyPhase(Scenario.Phase phase) {
        workerCount = phase.workerCount();
        meanServiceSeconds = phase.serviceSeconds();
        startQueuedJobs();
    }

    void submitJob(Job job) {
        queuedJobs.add(job);
        startQueuedJobs();
    }

    double computeNextCompletionTime() {
        return runningJobs.isEmpty()
                ? Double.MAX_VALUE
                : now + Math.max(0, runningJobs.element().virtualFinishTime - virtualTime) / computeSpeed();
    }

    /** Advances to {@code time}, at most the next completion time, and returns the worker time used. */
    double advanceTo(double time) {
        double serviceSeconds = (time - now) * computeSpeed();
        virtualTime += serviceSeconds;
        now = time;
        return serviceSeconds * runningJobs.size();
    }

    Job completeNextJob() {
        Job job = runningJobs.remove();
        startQueuedJobs();
        return job;
    }

    private double computeSpeed() {
        return processorSharing && runningJobs.size() > workerCount ? (double) workerCount / runningJobs.size() : 1;
    }

    private void startQueuedJobs() {
        while (!queuedJobs.isEmpty() && (processorSharing || runningJobs.size() < workerCount)) {
            Job job = queuedJobs.remove();
            job.serviceSeconds = job.size * meanServiceSeconds;
            job.virtualFinishTime = virtualTime + job.serviceSeconds;
            runningJobs.add(job);
        }
    }
}
