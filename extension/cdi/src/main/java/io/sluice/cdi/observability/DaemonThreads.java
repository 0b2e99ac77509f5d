package io.sluice.cdi.observability;

import java.time.Duration;

/** Starts and stops this package's background threads. */
final class DaemonThreads {
    private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

    private DaemonThreads() {}

    /** Runs {@code task} on a new daemon thread, and returns the action that interrupts the thread and joins it. */
    static Runnable start(String threadName, Runnable task) {
        Thread thread = Thread.ofPlatform().name(threadName).daemon().start(task);
        return () -> {
            thread.interrupt();
            try {
                thread.join(STOP_TIMEOUT);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        };
    }
}
