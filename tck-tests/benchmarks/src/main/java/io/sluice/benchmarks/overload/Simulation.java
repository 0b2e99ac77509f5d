package io.sluice.benchmarks.overload;

import io.sluice.benchmarks.overload.Scenario.Phase;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.LongSupplier;

/** Runs a scenario in virtual time. Every limiter receives the same calls at the same times. */
final class Simulation {
    private static final double CRITICAL_SHARE = 0.1;

    private final Scenario scenario;
    private final SplittableRandom random;
    private final SimulatedServer server;
    private final Limiter limiter;
    private double now;

    private Simulation(Scenario scenario, Function<LongSupplier, Limiter> limiterFactory) {
        this.scenario = scenario;
        random = new SplittableRandom(~scenario.seed());
        server = new SimulatedServer(scenario.processorSharing());
        limiter = limiterFactory.apply(() -> (long) (now * 1e9));
    }

    /** Returns the result of each phase; {@code limiterFactory} receives the simulation's clock. */
    static List<PhaseResult> runScenario(Scenario scenario, Function<LongSupplier, Limiter> limiterFactory) {
        return new Simulation(scenario, limiterFactory).runPhases();
    }

    private List<PhaseResult> runPhases() {
        List<PhaseResult> results = new ArrayList<>();
        boolean wasNormalLoad = true;
        for (Phase phase : scenario.phases()) {
            server.applyPhase(phase);
            PhaseResult result = new PhaseResult(scenario, phase);
            // Between two phases of normal load, the warm-up is measured too: a surge must be admitted in full.
            runPhase(
                    phase,
                    phase.getWarmUpSeconds(),
                    wasNormalLoad && phase.isNormalLoad() ? result : new PhaseResult(scenario, phase));
            runPhase(phase, phase.getMeasuredSeconds(), result);
            results.add(result);
            wasNormalLoad = phase.isNormalLoad();
        }
        return results;
    }

    private void runPhase(Phase phase, double seconds, PhaseResult result) {
        double endTime = now + seconds;
        double meanGapSeconds = 1 / (phase.load() * phase.getCapacityPerSecond());
        while (now < endTime) {
            double arrivalTime = Math.min(endTime, now + meanGapSeconds * random.nextExponential());
            while (server.computeNextCompletionTime() <= arrivalTime) {
                advanceTo(server.computeNextCompletionTime(), result);
                SimulatedServer.Job job = server.completeNextJob();
                job.release.run();
                result.recordCompletion(now - job.arrivalTime, job.serviceSeconds);
            }
            advanceTo(arrivalTime, result);
            if (now < endTime) {
                simulateArrival(result);
            }
        }
    }

    private void advanceTo(double time, PhaseResult result) {
        result.recordElapsedTime(time - now, server.advanceTo(time));
        now = time;
    }

    private void simulateArrival(PhaseResult result) {
        boolean critical = random.nextDouble() < CRITICAL_SHARE;
        double size = scenario.distribution().sampleValue(random);
        Runnable release = limiter.tryAcquire(critical);
        result.recordArrival(critical, release != null);
        if (release != null) {
            server.submitJob(new SimulatedServer.Job(now, size, release));
        }
    }
}
