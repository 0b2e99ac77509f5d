package io.sluice.benchmarks;

import dev.failsafe.Failsafe;
import io.github.resilience4j.bulkhead.Bulkhead;
import io.github.resilience4j.bulkhead.BulkheadConfig;
import io.sluice.Guard;
import io.sluice.Permit;
import io.sluice.benchmarks.peers.SluiceCalls;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Queues many calls for one concurrency slot, and measures how long the queue takes to drain after its release. */
public final class Waiters {
    private static final Duration MAX_WAIT = Duration.ofHours(1);

    private Waiters() {}

    /** An occupied concurrency slot: how to enqueue a task for it, and how to release it. */
    private record BlockedQueue(Consumer<Runnable> enqueue, Runnable releaseSlot) {}

    public static void main(String[] arguments) throws Exception {
        MarkdownTable.printHeader(List.of("waiters", "ms to drain 1,000", "10,000", "out of order"));
        printRow("Sluice, virtual threads", () -> createSluiceQueue(false));
        printRow("Resilience4j, virtual threads", Waiters::createResilience4jQueue);
        printRow("Failsafe, virtual threads", Waiters::createFailsafeQueue);
        printRow("Sluice, `enterAsync`", () -> createSluiceQueue(true));
    }

    private static void printRow(String title, Supplier<BlockedQueue> queueFactory) throws Exception {
        AtomicInteger outOfOrderCount = new AtomicInteger();
        double largeQueueNanos =
                RoundTimer.measureMedianNanos(() -> measureDrainNanos(queueFactory.get(), 10_000, outOfOrderCount));
        int largeQueueOutOfOrderCount = outOfOrderCount.get();
        double smallQueueNanos =
                RoundTimer.measureMedianNanos(() -> measureDrainNanos(queueFactory.get(), 1000, outOfOrderCount));
        MarkdownTable.printRow(List.of(
                title,
                RoundTimer.formatMillis(smallQueueNanos),
                RoundTimer.formatMillis(largeQueueNanos),
                largeQueueOutOfOrderCount));
    }

    private static long measureDrainNanos(BlockedQueue queue, int waiterCount, AtomicInteger outOfOrderCount)
            throws InterruptedException {
        CountDownLatch done = new CountDownLatch(waiterCount);
        AtomicInteger lastIndex = new AtomicInteger(-1);
        outOfOrderCount.set(0);
        IntStream.range(0, waiterCount)
                .forEach(index -> queue.enqueue.accept(() -> {
                    outOfOrderCount.addAndGet(lastIndex.getAndSet(index) > index ? 1 : 0);
                    done.countDown();
                }));
        Thread.sleep(50);
        long startNanos = System.nanoTime();
        queue.releaseSlot.run();
        done.await();
        return System.nanoTime() - startNanos;
    }

    private static BlockedQueue createSluiceQueue(boolean async) {
        Guard guard = SluiceCalls.createGuard("concurrency=1; max-wait=forever");
        Permit heldPermit = guard.enter();
        Consumer<Runnable> enqueueAsync = task -> {
            var _ = guard.enterAsync().thenAccept(permit -> {
                task.run();
                permit.success();
            });
        };
        Consumer<Runnable> runBlocking = task -> {
            Permit permit = guard.enter();
            task.run();
            permit.success();
        };
        return new BlockedQueue(async ? enqueueAsync : wrapInVirtualThread(runBlocking), heldPermit::success);
    }

    private static BlockedQueue createResilience4jQueue() {
        Bulkhead bulkhead = Bulkhead.of(
                "r",
                BulkheadConfig.custom()
                        .maxConcurrentCalls(1)
                        .maxWaitDuration(MAX_WAIT)
                        .build());
        bulkhead.acquirePermission();
        return new BlockedQueue(wrapInVirtualThread(bulkhead::executeRunnable), bulkhead::onComplete);
    }

    /** Failsafe's asynchronous API is omitted, because a queue of this length did not drain. */
    private static BlockedQueue createFailsafeQueue() {
        var bulkhead =
                dev.failsafe.Bulkhead.builder(1).withMaxWaitTime(MAX_WAIT).build();
        var executor = Failsafe.with(bulkhead);
        bulkhead.tryAcquirePermit();
        return new BlockedQueue(wrapInVirtualThread(task -> executor.run(task::run)), bulkhead::releasePermit);
    }

    /** Each thread is parked before the next one starts, so that the arrival order is known. */
    private static Consumer<Runnable> wrapInVirtualThread(Consumer<Runnable> runBlocking) {
        return task -> {
            Thread thread = Thread.startVirtualThread(() -> runBlocking.accept(task));
            while (thread.getState() == Thread.State.RUNNABLE) {
                Thread.onSpinWait();
            }
        };
    }
}
