package io.sluice.internal.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/** The engine's timer, completion and event executors. Each has threads only while it has tasks. */
public final class EngineExecutors {
    /** How long one continuation may block the completion executor before the executor adds threads. */
    private static final long STALL_TIMEOUT_NANOS = 200_000_000;

    private static final int MAX_COMPLETION_THREADS = 256;
    private static final int MAX_PENDING_EVENTS = 10_000;
    private static final Duration JOIN_TIMEOUT = Duration.ofSeconds(5);

    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean stallCheckScheduled = new AtomicBoolean();
    private final ScheduledThreadPoolExecutor timer =
            new ScheduledThreadPoolExecutor(1, createThreadFactory("sluice-timer"));

    /** Has one thread unless it stalls, so that futures complete in admission order. Its queue is lock-free. */
    private final ThreadPoolExecutor completionExecutor =
            createExecutor("sluice-completion", new LinkedTransferQueue<>());

    private final ThreadPoolExecutor eventExecutor =
            createExecutor("sluice-listener", new LinkedBlockingQueue<>(MAX_PENDING_EVENTS));

    public EngineExecutors() {
        timer.setKeepAliveTime(1, SECONDS);
        timer.allowCoreThreadTimeOut(true);
        timer.setRemoveOnCancelPolicy(true);
        timer.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
        completionExecutor.setMaximumPoolSize(MAX_COMPLETION_THREADS);
        // A call that races with close() must still complete its future.
        completionExecutor.setRejectedExecutionHandler((task, _) -> task.run());
        eventExecutor.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardOldestPolicy());
    }

    /** Runs {@code task} on the timer thread after {@code delayNanos}. After {@link #close} it discards the task. */
    public Future<?> schedule(Runnable task, long delayNanos) {
        return timer.schedule(task, delayNanos, NANOSECONDS);
    }

    /** Runs a task that completes a future, and therefore runs the application's continuations. */
    public void executeCompletion(Runnable completion) {
        completionExecutor.execute(completion);
        scheduleStallCheck();
    }

    /** Runs a task that notifies a listener. If the listeners fall far behind, the oldest tasks are discarded. */
    public void executeEvent(Runnable notification) {
        eventExecutor.execute(notification);
    }

    /** Shuts the executors down and joins their threads. A thread that outlasts the join timeout is interrupted. */
    public void close() {
        timer.shutdown();
        completionExecutor.shutdown();
        eventExecutor.shutdown();
        long deadlineNanos = System.nanoTime() + JOIN_TIMEOUT.toNanos();
        try {
            for (Thread thread : threads) {
                boolean joinable = !thread.equals(Thread.currentThread()) && thread.isAlive();
                if (joinable && !thread.join(Duration.ofNanos(deadlineNanos - System.nanoTime()))) {
                    thread.interrupt();
                }
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private void scheduleStallCheck() {
        if (stallCheckScheduled.compareAndSet(false, true)) {
            long completedCount = completionExecutor.getCompletedTaskCount();
            try {
                var _ = schedule(() -> checkForStall(completedCount), STALL_TIMEOUT_NANOS);
            } catch (OutOfMemoryError _) {
                // The next completion schedules the check.
                stallCheckScheduled.set(false);
            }
        }
    }

    private void checkForStall(long previousCompletedCount) {
        stallCheckScheduled.set(false);
        if (completionExecutor.getQueue().isEmpty()) {
            completionExecutor.setCorePoolSize(1);
            return;
        }
        if (completionExecutor.getCompletedTaskCount() == previousCompletedCount) {
            int doubledSize = 2 * Math.max(1, completionExecutor.getPoolSize());
            completionExecutor.setCorePoolSize(Math.min(MAX_COMPLETION_THREADS, doubledSize));
        }
        scheduleStallCheck();
    }

    private ThreadPoolExecutor createExecutor(String threadName, BlockingQueue<Runnable> queue) {
        ThreadPoolExecutor executor = new ThreadPoolExecutor(1, 1, 1, SECONDS, queue, createThreadFactory(threadName));
        executor.allowCoreThreadTimeOut(true);
        return executor;
    }

    private ThreadFactory createThreadFactory(String threadName) {
        return task -> {
            Thread thread = Thread.ofPlatform()
                    .name(threadName)
                    .daemon()
                    .inheritInheritableThreadLocals(false)
                    .unstarted(task);
            threads.removeIf(existing -> existing.getState() == Thread.State.TERMINATED);
            threads.add(thread);
            return thread;
        };
    }
}
