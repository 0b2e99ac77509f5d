package io.sluice.benchmarks.overload;

/** The statistics of one phase of a scenario. */
public final class PhaseResult {
    /** A call times out if its latency exceeds {@code TIMEOUT_FACTOR × (mean service time + its own)}. */
    private static final double TIMEOUT_FACTOR = 10;

    private final Scenario scenario;
    final Scenario.Phase phase;
    private double elapsedSeconds;
    private double workerSeconds;
    private long arrivalCount;
    private long rejectedCount;
    private long criticalCount;
    private long criticalRejectedCount;
    private long completedCount;
    private long timedOutCount;
    private double latencySumSeconds;
    private double serviceSumSeconds;

    PhaseResult(Scenario scenario, Scenario.Phase phase) {
        this.scenario = scenario;
        this.phase = phase;
    }

    public Scenario getScenario() {
        return scenario;
    }

    void recordElapsedTime(double seconds, double busySeconds) {
        elapsedSeconds += seconds;
        workerSeconds += busySeconds;
    }

    void recordArrival(boolean isCritical, boolean admitted) {
        arrivalCount++;
        rejectedCount += admitted ? 0 : 1;
        criticalCount += isCritical ? 1 : 0;
        criticalRejectedCount += isCritical && !admitted ? 1 : 0;
    }

    void recordCompletion(double latencySeconds, double serviceSeconds) {
        completedCount++;
        timedOutCount += latencySeconds > TIMEOUT_FACTOR * (phase.serviceSeconds() + serviceSeconds) ? 1 : 0;
        latencySumSeconds += latencySeconds;
        serviceSumSeconds += serviceSeconds;
    }

    /** Returns the utilization times the share of completed calls that did not time out. */
    double computeGoodput() {
        return workerSeconds
                / (elapsedSeconds * phase.workerCount())
                * (completedCount - timedOutCount)
                / Math.max(1, completedCount);
    }

    /** Returns the mean latency divided by that of the same calls on an idle server. */
    double computeSlowdown() {
        return completedCount == 0 ? Double.POSITIVE_INFINITY : latencySumSeconds / serviceSumSeconds;
    }

    double computeCriticalRejectedRatio() {
        return (double) criticalRejectedCount / Math.max(1, criticalCount);
    }

    double computeRejectedRatio() {
        return (double) rejectedCount / Math.max(1, arrivalCount);
    }

    @Override
    public String toString() {
        return scenario + "; " + phase;
    }
}
