package io.sluice.shop.time;

import java.time.Duration;

/** Simulates the latency of a database or a remote service. */
public final class SimulatedLatency {
    private SimulatedLatency() {}

    public static void sleep(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while sleeping for " + duration, e);
        }
    }
}
