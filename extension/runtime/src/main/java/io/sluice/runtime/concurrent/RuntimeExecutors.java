package io.sluice.runtime.concurrent;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.sluice.runtime.spi.ContextPropagator;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;

/**
 * The timer, executor and worker pools of one application. Threads start on demand, and terminate when they are idle or
 * when the application is undeployed.
 */
public final class RuntimeExecutors implements AutoCloseable {
    private final ContextPropagator contextPropagator;
    private final Executor virtualThreadExecutor;
    private final ThreadFactory platformThreadFactory;
    private final ScheduledThreadPoolExecutor timer;
    private final Map<String, WorkerPool> poolsByRuleId = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public RuntimeExecutors(ContextPropagator contextPropagator, ClassLoader applicationLoader) {
        this.contextPropagator = contextPropagator;
        ThreadFactory virtualThreadFactory =
                createThreadFactory(Thread.ofVirtual().name("sluice-task"), applicationLoader);
        virtualThreadExecutor = task -> virtualThreadFactory.newThread(task).start();
        platformThreadFactory = createThreadFactory(Thread.ofPlatform().daemon(), applicationLoader);
        timer = new ScheduledThreadPoolExecutor(
                1, createThreadFactory(Thread.ofPlatform().daemon().name("sluice-timer"), applicationLoader));
        timer.setKeepAliveTime(WorkerPool.KEEP_ALIVE_SECONDS, SECONDS);
        timer.allowCoreThreadTimeOut(true);
        timer.setRemoveOnCancelPolicy(true);
        timer.setRejectedExecutionHandler(new ThreadPoolExecutor.DiscardPolicy());
    }

    /**
     * Runs {@code task} on the timer thread after {@code delay}. The task must not call application code. After
     * {@link #close} it never runs.
     */
    public Future<?> schedule(Duration delay, Runnable task) {
        return timer.schedule(task, delay.toNanos(), NANOSECONDS);
    }

    /** Returns the container's executor, or else one that starts virtual threads. Call it on an application thread. */
    public Executor getExecutor() {
        return Objects.requireNonNullElse(contextPropagator.findManagedExecutor(), virtualThreadExecutor);
    }

    /** Returns the pool of the rule {@code ruleId}, created or resized to {@code threadCount} threads. */
    public WorkerPool getPool(String ruleId, int threadCount) {
        WorkerPool pool =
                poolsByRuleId.computeIfAbsent(ruleId, _ -> new WorkerPool(ruleId, threadCount, getThreadFactory()));
        if (closed) {
            pool.close();
            throw new RejectedExecutionException(
                    "The pool of rule '" + ruleId + "' is closed, because the application has stopped");
        }
        pool.resize(threadCount);
        return pool;
    }

    @Override
    public void close() {
        closed = true;
        timer.shutdownNow();
        poolsByRuleId.values().forEach(WorkerPool::close);
    }

    private ThreadFactory getThreadFactory() {
        return Objects.requireNonNullElse(contextPropagator.findManagedThreadFactory(), platformThreadFactory);
    }

    private static ThreadFactory createThreadFactory(Thread.Builder builder, ClassLoader contextLoader) {
        ThreadFactory factory = builder.inheritInheritableThreadLocals(false).factory();
        return task -> {
            Thread thread = factory.newThread(task);
            thread.setContextClassLoader(contextLoader);
            return thread;
        };
    }
}
