package io.sluice.runtime.config;

import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Polls the configuration and debounces its changes: a snapshot is delivered once two consecutive polls agree, so that
 * a file that is being written, or a series of property updates, takes effect atomically. The poll interval and the
 * debounce delay together stay below {@code sluice.refresh}.
 */
final class ConfigPoller implements AutoCloseable {
    private static final Logger LOGGER = System.getLogger("io.sluice");
    private static final int POLLS_PER_REFRESH = 2;
    private static final int DEBOUNCE_POLLS_PER_REFRESH = 8;
    private static final Duration MIN_DELAY = Duration.ofMillis(10);
    private static final Duration MAX_DEBOUNCE_DELAY = Duration.ofSeconds(1);
    private static final int SHUTDOWN_TIMEOUT_SECONDS = 5;

    /** Bounds the debouncing, so that a source that changes continuously cannot block every reload. */
    private static final int MAX_CONSECUTIVE_CHANGES = 16;

    private final ConfigLoader loader;
    private final Supplier<Duration> refreshInterval;
    private final Consumer<ConfigSnapshot> listener;

    /** Runs the poll loop, and each read of a config source. */
    private final ExecutorService executor;

    ConfigPoller(
            ConfigLoader loader,
            ClassLoader contextClassLoader,
            Supplier<Duration> refreshInterval,
            Consumer<ConfigSnapshot> listener) {
        this.loader = loader;
        this.refreshInterval = refreshInterval;
        this.listener = listener;
        ThreadFactory threadFactory =
                Thread.ofPlatform().name("sluice-config-", 1).daemon().factory();
        executor = Executors.newCachedThreadPool(task -> {
            Thread thread = threadFactory.newThread(task);
            thread.setContextClassLoader(contextClassLoader);
            return thread;
        });
    }

    void start(ConfigSnapshot initialSnapshot) {
        executor.execute(() -> runPollLoop(initialSnapshot));
    }

    private void runPollLoop(ConfigSnapshot initialSnapshot) {
        ConfigSnapshot previous = initialSnapshot;
        int consecutiveChanges = 0;
        boolean failureLogged = false;
        while (awaitNextPoll(consecutiveChanges > 0)) {
            try {
                ConfigSnapshot current = loader.poll(executor);
                consecutiveChanges = current.equals(previous) ? 0 : consecutiveChanges + 1;
                previous = current;
                boolean deliver = consecutiveChanges == 0 || consecutiveChanges >= MAX_CONSECUTIVE_CHANGES;
                if (deliver && !executor.isShutdown()) {
                    consecutiveChanges = 0;
                    listener.accept(current);
                }
                failureLogged = false;
            } catch (RuntimeException | LinkageError e) {
                if (!failureLogged && !executor.isShutdown()) {
                    LOGGER.log(Level.ERROR, "Sluice failed to reload its rules; polling continues", e);
                }
                failureLogged = true;
            }
        }
    }

    /** Sleeps until the next poll is due, and returns false if the poller was closed. */
    private boolean awaitNextPoll(boolean debouncing) {
        Duration delay = refreshInterval.get().dividedBy(debouncing ? DEBOUNCE_POLLS_PER_REFRESH : POLLS_PER_REFRESH);
        if (debouncing && delay.compareTo(MAX_DEBOUNCE_DELAY) > 0) {
            delay = MAX_DEBOUNCE_DELAY;
        }
        try {
            Thread.sleep(delay.compareTo(MIN_DELAY) < 0 ? MIN_DELAY : delay);
            return !executor.isShutdown();
        } catch (InterruptedException _) {
            return false;
        }
    }

    @Override
    public void close() {
        executor.shutdownNow();
        try {
            if (!executor.awaitTermination(SHUTDOWN_TIMEOUT_SECONDS, TimeUnit.SECONDS)) {
                LOGGER.log(
                        Level.WARNING,
                        "A sluice-config thread did not stop within " + SHUTDOWN_TIMEOUT_SECONDS
                                + " s: it is blocked in a config source that ignores interrupts");
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
