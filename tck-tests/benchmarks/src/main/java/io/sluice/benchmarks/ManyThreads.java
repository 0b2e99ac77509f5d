package io.sluice.benchmarks;

import io.sluice.benchmarks.peers.Case;
import io.sluice.benchmarks.peers.GuardedCall;
import io.sluice.benchmarks.peers.Library;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;

/** Measures a rate, a concurrency limit and a breaker with far more threads than cores, as elapsed time per call. */
public final class ManyThreads {
    private static final int PLATFORM_THREADS = 64;
    private static final int VIRTUAL_THREADS = 100_000;
    private static final int BATCH_SIZE = 100;
    private static final Duration ROUND_DURATION = Duration.ofMillis(400);

    private ManyThreads() {}

    public static void main(String[] arguments) throws Exception {
        MarkdownTable.printHeader(List.of("ns per call", "64 platform threads", "a new virtual thread for each call"));
        printRow("no guard", _ -> true);
        for (Library library : Arguments.selectConstants(
                new Library[] {Library.SLUICE, Library.RESILIENCE4J, Library.SENTINEL}, arguments)) {
            printRow(library.title, library.createCall(Case.ALL));
        }
        System.exit(0);
    }

    private static void printRow(String title, GuardedCall guardedCall) throws Exception {
        MarkdownTable.printRow(List.of(
                title,
                Math.round(RoundTimer.measureMedianNanos(() -> measurePlatformThreads(guardedCall))),
                Math.round(RoundTimer.measureMedianNanos(() -> measureVirtualThreads(guardedCall)))));
    }

    /** All threads run for the whole measured interval. */
    private static long measurePlatformThreads(GuardedCall guardedCall) throws InterruptedException {
        LongAdder calls = new LongAdder();
        CountDownLatch started = new CountDownLatch(PLATFORM_THREADS);
        try (var executor = Executors.newThreadPerTaskExecutor(Thread::new)) {
            for (int thread = 0; thread < PLATFORM_THREADS; thread++) {
                var _ = executor.submit(() -> {
                    started.countDown();
                    started.await();
                    while (!Thread.currentThread().isInterrupted()) {
                        calls.add(runBatch(guardedCall));
                    }
                    return null;
                });
            }
            started.await();
            long startNanos = System.nanoTime();
            Thread.sleep(ROUND_DURATION);
            long nanos = (System.nanoTime() - startNanos) / calls.sum();
            executor.shutdownNow();
            return nanos;
        }
    }

    private static int runBatch(GuardedCall guardedCall) {
        int admittedCount = 0;
        for (int call = 0; call < BATCH_SIZE; call++) {
            admittedCount += guardedCall.tryCall("") ? 1 : 0;
        }
        return admittedCount;
    }

    private static long measureVirtualThreads(GuardedCall guardedCall) {
        long nanos = RoundTimer.measureNanos(() -> {
            try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int call = 0; call < VIRTUAL_THREADS; call++) {
                    executor.execute(() -> guardedCall.tryCall(""));
                }
            }
        });
        return nanos / VIRTUAL_THREADS;
    }
}
