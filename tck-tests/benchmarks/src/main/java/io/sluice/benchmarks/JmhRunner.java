package io.sluice.benchmarks;

import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Measures the variants of one table row in several JVMs each. The forks of the variants are interleaved, so that a
 * drift in the host's speed affects all of them. The system property {@code forks} raises the fork count,
 * {@code warmUpFactor} multiplies the warm-up time, and {@code verbose} prints JMH's output.
 */
final class JmhRunner {
    private static final int MIN_FORK_COUNT = 3;
    private static final int FORK_COUNT = Math.max(MIN_FORK_COUNT, Integer.getInteger("forks", MIN_FORK_COUNT));
    private static final Duration ITERATION_TIME = Duration.ofMillis(200);
    private static final int WARM_UP_FACTOR = Math.max(1, Integer.getInteger("warmUpFactor", 1));

    /** The compiler competes with the benchmark threads for the cores. */
    private static final Duration WARM_UP_PER_EXTRA_THREAD = Duration.ofMillis(800);

    /** A larger heap is mostly unused, and touching it would take longer than the measurement. */
    private static final int MAX_PRE_TOUCHED_MEGABYTES = 1024;

    private JmhRunner() {}

    /** The settings of one JVM. */
    record Fork(
            Class<?> benchmark,
            Map<String, ?> parameters,
            int threadCount,
            Duration warmUpTime,
            Duration measurementTime,
            int heapMegabytes) {
        Fork(Class<?> benchmark, Map<String, ?> parameters, int threadCount) {
            this(benchmark, parameters, threadCount, Duration.ofMillis(1200), Duration.ofMillis(600), 320);
        }

        Fork withTimes(Duration newWarmUpTime, Duration newMeasurementTime) {
            return new Fork(benchmark, parameters, threadCount, newWarmUpTime, newMeasurementTime, heapMegabytes);
        }

        Fork withHeapMegabytes(int newHeapMegabytes) {
            return new Fork(benchmark, parameters, threadCount, warmUpTime, measurementTime, newHeapMegabytes);
        }
    }

    /**
     * The cost of one call.
     *
     * @param nanos the time per thread; each fork contributes its mean, which includes garbage collection
     * @param bytes the median allocation
     * @param admittedRatio the median ratio of admitted calls; NaN if the benchmark does not count its decisions
     */
    record Cost(Spread nanos, double bytes, double admittedRatio) {}

    /** Returns the cost of each variant, in the order of {@code variants}. */
    static <V> Map<V, Cost> measureVariants(List<V> variants, Function<V, Fork> forkFactory) {
        Map<V, List<RunResult>> runs = new LinkedHashMap<>();
        for (int round = 0; round < FORK_COUNT; round++) {
            for (V variant : variants) {
                runs.computeIfAbsent(variant, _ -> new ArrayList<>()).add(runFork(forkFactory.apply(variant)));
            }
        }
        Map<V, Cost> costs = new LinkedHashMap<>();
        runs.forEach((variant, results) -> costs.put(variant, summarizeRuns(results)));
        return costs;
    }

    private static Cost summarizeRuns(List<RunResult> runs) {
        return new Cost(
                Spread.of(
                        runs.stream().mapToDouble(run -> run.getPrimaryResult().getScore())),
                Spread.of(runs.stream().mapToDouble(run -> getSecondaryScore(run, "gc.alloc.rate.norm")))
                        .median(),
                Spread.of(runs.stream().mapToDouble(JmhRunner::computeAdmittedRatio))
                        .median());
    }

    private static double computeAdmittedRatio(RunResult run) {
        return getSecondaryScore(run, "getAdmittedCount") / getSecondaryScore(run, "getCallCount");
    }

    private static double getSecondaryScore(RunResult run, String label) {
        Result<?> result = run.getSecondaryResults().get(label);
        return result == null ? Double.NaN : result.getScore();
    }

    private static RunResult runFork(Fork fork) {
        Duration warmUpTime = fork.warmUpTime.plus(WARM_UP_PER_EXTRA_THREAD.multipliedBy(fork.threadCount - 1L));
        var options = new OptionsBuilder()
                .include(fork.benchmark.getName() + "\\.")
                .mode(Mode.AverageTime)
                .timeUnit(TimeUnit.NANOSECONDS)
                .threads(fork.threadCount)
                .forks(1)
                // With a growing heap, page faults would be attributed to the library that allocates most.
                .jvmArgsAppend(
                        "-Xms" + fork.heapMegabytes + "m",
                        "-Xmx" + fork.heapMegabytes + "m",
                        "-Xmn128m",
                        fork.heapMegabytes <= MAX_PRE_TOUCHED_MEGABYTES ? "-XX:+AlwaysPreTouch" : "-XX:-AlwaysPreTouch",
                        "--sun-misc-unsafe-memory-access=allow")
                .warmupIterations((int) warmUpTime.dividedBy(ITERATION_TIME) * WARM_UP_FACTOR)
                .warmupTime(TimeValue.milliseconds(ITERATION_TIME.toMillis()))
                .measurementIterations((int) fork.measurementTime.dividedBy(ITERATION_TIME))
                .measurementTime(TimeValue.milliseconds(ITERATION_TIME.toMillis()))
                .addProfiler(GCProfiler.class)
                .shouldFailOnError(true)
                .verbosity(Boolean.getBoolean("verbose") ? VerboseMode.NORMAL : VerboseMode.SILENT);
        fork.parameters.forEach((name, value) -> options.param(name, value.toString()));
        try {
            return new Runner(options.build()).runSingle();
        } catch (RunnerException e) {
            throw new IllegalStateException(fork.benchmark.getSimpleName() + " failed with " + fork.parameters, e);
        }
    }
}
