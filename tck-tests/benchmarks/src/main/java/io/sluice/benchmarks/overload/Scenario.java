package io.sluice.benchmarks.overload;

import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * A simulated server and its load over time. Arrivals are a Poisson process, and 10% of them are critical.
 *
 * @param processorSharing whether all calls in flight share the workers, as on a CPU, or queue for them
 */
public record Scenario(
        long seed,
        LoadPattern pattern,
        ServiceTimeDistribution distribution,
        boolean processorSharing,
        List<Phase> phases) {
    /** Faster servers take too long to simulate, and are easier cases because they give more samples. */
    private static final double MAX_CALLS_PER_SECOND = 4000;

    enum LoadPattern {
        SURGE,
        OVERLOADED_FROM_START,
        SPIKE,
        MILD_OVERLOAD,
        SLOWDOWN_WITHIN_CAPACITY,
        SLOWDOWN,
        SLOWDOWN_IN_OVERLOAD,
        WORKERS_LOST
    }

    /**
     * A period of constant parameters: a warm-up, followed by the measured interval.
     *
     * @param serviceSeconds the mean service time
     * @param load the arrival rate divided by the maximum throughput
     */
    record Phase(int workerCount, double serviceSeconds, double load) {
        double getCapacityPerSecond() {
            return workerCount / serviceSeconds;
        }

        double getWarmUpSeconds() {
            return Math.max(60, 2000 / getCapacityPerSecond());
        }

        double getMeasuredSeconds() {
            return Math.max(60, 5000 / getCapacityPerSecond());
        }

        boolean isNormalLoad() {
            return load <= 0.7;
        }

        Phase withLoad(double newLoad) {
            return new Phase(workerCount, serviceSeconds, newLoad);
        }

        /** Returns this phase with the same arrival rate and {@code factor} times the service time. */
        Phase withSlowdown(double factor) {
            return new Phase(workerCount, serviceSeconds * factor, load * factor);
        }

        @Override
        public String toString() {
            return "%d workers of %.0f ms at %.2fx".formatted(workerCount, serviceSeconds * 1000, load);
        }
    }

    public int findMinWorkerCount() {
        return phases.stream().mapToInt(Phase::workerCount).min().orElseThrow();
    }

    public static Scenario generate(long seed) {
        RandomGenerator random = new SplittableRandom(seed);
        Phase normal;
        do {
            int workerCount = (int) Math.round(sampleLogUniform(random, 2, 1000));
            normal = new Phase(workerCount, sampleLogUniform(random, 0.001, 1), random.nextDouble(0.05, 0.7));
        } while (normal.getCapacityPerSecond() > MAX_CALLS_PER_SECOND);
        LoadPattern pattern = pickRandom(random, List.of(LoadPattern.values()));
        ServiceTimeDistribution distribution = pickRandom(random, List.of(ServiceTimeDistribution.values()));
        return new Scenario(seed, pattern, distribution, random.nextInt(4) == 0, createPhases(pattern, normal, random));
    }

    private static List<Phase> createPhases(LoadPattern pattern, Phase normal, RandomGenerator random) {
        Phase overload = normal.withLoad(sampleLogUniform(random, 1.5, 10));
        double factor = random.nextDouble(2, 5);
        // A server that will slow down starts faster, so that service times stay within a second.
        Phase fast = new Phase(normal.workerCount(), Math.min(normal.serviceSeconds(), 1 / factor), normal.load());
        return switch (pattern) {
            case SURGE -> List.of(normal.withLoad(0.05), normal.withLoad(0.7), normal);
            case OVERLOADED_FROM_START -> List.of(overload);
            case SPIKE -> List.of(normal, overload, normal);
            case MILD_OVERLOAD -> {
                Phase mild = normal.withLoad(random.nextDouble(1.05, 1.5));
                yield List.of(normal, mild, mild, mild);
            }
            case SLOWDOWN_WITHIN_CAPACITY ->
                createSlowdownPhases(fast.withLoad(random.nextDouble(0.3, 0.69) / factor), factor);
            case SLOWDOWN -> createSlowdownPhases(fast.withLoad(random.nextDouble(0.55, 0.7)), factor);
            case SLOWDOWN_IN_OVERLOAD -> createSlowdownPhases(fast.withLoad(random.nextDouble(1.3, 2)), factor);
            case WORKERS_LOST -> {
                Phase before = normal.withLoad(random.nextDouble(1.3, 2));
                int remainingWorkers = Math.max(2, (int) (normal.workerCount() / factor));
                yield List.of(
                        before,
                        new Phase(
                                remainingWorkers,
                                normal.serviceSeconds(),
                                before.load() * normal.workerCount() / remainingWorkers),
                        before);
            }
        };
    }

    private static List<Phase> createSlowdownPhases(Phase before, double factor) {
        return List.of(before, before.withSlowdown(factor), before);
    }

    private static <T> T pickRandom(RandomGenerator random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static double sampleLogUniform(RandomGenerator random, double min, double max) {
        return min * Math.pow(max / min, random.nextDouble());
    }

    @Override
    public String toString() {
        return "seed %d, %s, %s%s"
                .formatted(seed, pattern, distribution, processorSharing ? ", processor sharing" : "");
    }
}
