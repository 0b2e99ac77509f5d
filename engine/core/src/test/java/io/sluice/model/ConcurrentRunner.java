package io.sluice.model;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.IntConsumer;

/** Runs test code on several threads, and waits for conditions that other threads establish. */
public final class ConcurrentRunner {
    private ConcurrentRunner() {}

    /**
     * Runs {@code task} concurrently on {@code threadCount} threads, half of them virtual. Fails if any thread throws.
     */
    public static void runThreads(int threadCount, IntConsumer task) {
        CountDownLatch startLatch = new CountDownLatch(threadCount);
        List<CompletableFuture<Void>> completions = new ArrayList<>();
        for (int i = 0; i < threadCount; i++) {
            int threadIndex = i;
            Thread.Builder builder = i % 2 == 0 ? Thread.ofPlatform().daemon() : Thread.ofVirtual();
            completions.add(CompletableFuture.runAsync(
                    () -> {
                        startLatch.countDown();
                        try {
                            startLatch.await();
                        } catch (InterruptedException e) {
                            throw new AssertionError(e);
                        }
                        task.accept(threadIndex);
                    },
                    builder::start));
        }
        CompletableFuture.allOf(completions.toArray(CompletableFuture[]::new))
                .orTimeout(2, TimeUnit.MINUTES)
                .join();
    }

    /** Polls until {@code condition} is true, and fails after 60 seconds. */
    public static void waitUntil(BooleanSupplier condition) {
        long deadlineNanos = System.nanoTime() + Duration.ofSeconds(60).toNanos();
        while (!condition.getAsBoolean()) {
            assertThat(System.nanoTime() - deadlineNanos)
                    .as("nanoseconds past the 60 s deadline for the condition")
                    .isNegative();
            LockSupport.parkNanos(200_000);
        }
    }
}
