package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** Calls the guard {@code r} from four threads on each node until it is closed, whatever the state of Redis. */
final class LoadGenerator implements AutoCloseable {
    private final AtomicInteger admittedCount = new AtomicInteger();
    private final AtomicInteger callCount = new AtomicInteger();
    private final CompletableFuture<Void> callers;
    private volatile boolean closed;

    LoadGenerator(List<Sluice> nodes) {
        callers = CompletableFuture.runAsync(
                () -> ConcurrentRunner.runThreads(4 * nodes.size(), thread -> {
                    while (!closed) {
                        admittedCount.addAndGet(ClusterFixture.countAdmitted(nodes.get(thread % nodes.size()), 1));
                        callCount.incrementAndGet();
                        LockSupport.parkNanos(2_000_000);
                    }
                }),
                Thread::startVirtualThread);
    }

    /** Waits until {@code expectedCount} calls are admitted, and asserts that the next 500 calls are all rejected. */
    void awaitAdmittedExactly(int expectedCount) {
        ConcurrentRunner.waitUntil(() -> admittedCount.get() >= expectedCount);
        int targetCallCount = callCount.get() + 500;
        ConcurrentRunner.waitUntil(() -> callCount.get() >= targetCallCount);
        assertThat(admittedCount).hasValue(expectedCount);
    }

    @Override
    public void close() {
        closed = true;
        callers.join();
    }
}
