package io.sluice.shop;

import io.sluice.shop.time.SimulatedLatency;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Elapsed time at the client. It is at least the server's, so bounds derived from it hold on a machine of any speed. */
record Stopwatch(long startNanos) {
    private static final int TIMEOUT_SECONDS = 120;

    static Stopwatch start() {
        return new Stopwatch(System.nanoTime());
    }

    double getElapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    /** Returns the maximum number of calls that a sliding window of {@code ratePerSecond} admits in the elapsed time. */
    long computeMaxAdmissions(int ratePerSecond) {
        return ratePerSecond * ((long) getElapsedSeconds() + 1);
    }

    static void waitUntil(String description, BooleanSupplier condition) {
        Stopwatch stopwatch = start();
        while (!condition.getAsBoolean()) {
            if (stopwatch.getElapsedSeconds() > TIMEOUT_SECONDS) {
                throw new AssertionError("Timed out after " + TIMEOUT_SECONDS + " s waiting until " + description);
            }
            SimulatedLatency.sleep(Duration.ofMillis(100));
        }
    }
}
