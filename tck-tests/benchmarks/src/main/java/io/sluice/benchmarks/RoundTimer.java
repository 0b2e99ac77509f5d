package io.sluice.benchmarks;

import java.util.Arrays;
import java.util.Locale;

/** Times tasks that run too long or use too many threads for JMH. */
final class RoundTimer {
    private static final int WARM_UP_ROUNDS = 6;
    private static final int MEASURED_ROUNDS = 9;

    private RoundTimer() {}

    /** One round of a benchmark, which returns its measured time in nanoseconds. */
    interface TimedRound {
        long runRound() throws Exception;
    }

    static double measureMedianNanos(TimedRound timedRound) throws Exception {
        double[] nanos = new double[WARM_UP_ROUNDS + MEASURED_ROUNDS];
        for (int round = 0; round < nanos.length; round++) {
            nanos[round] = (double) timedRound.runRound();
        }
        Arrays.sort(nanos, WARM_UP_ROUNDS, nanos.length);
        return nanos[WARM_UP_ROUNDS + MEASURED_ROUNDS / 2];
    }

    static long measureNanos(Runnable task) {
        long startNanos = System.nanoTime();
        task.run();
        return System.nanoTime() - startNanos;
    }

    static String formatMillis(double nanos) {
        return String.format(Locale.ROOT, "%,.1f", nanos / 1e6);
    }
}
