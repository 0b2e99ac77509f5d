package io.sluice.runtime.concurrent;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import org.jspecify.annotations.Nullable;

/**
 * The threads of one rule's {@code pool}. The task queue has no bound of its own, because the engine limits the calls in
 * flight.
 */
public final class WorkerPool {
    static final int KEEP_ALIVE_SECONDS = 30;

    private final ThreadPoolExecutor executor;

    /** Set while the current thread runs a task of this pool. */
    private final ThreadLocal<Boolean> runningTask = new ThreadLocal<>();

    private volatile int threadCount;

    WorkerPool(String ruleId, int threadCount, ThreadFactory threadFactory) {
        this.threadCount = threadCount;
        executor = new ThreadPoolExecutor(
                threadCount, Integer.MAX_VALUE, KEEP_ALIVE_SECONDS, SECONDS, new LinkedBlockingQueue<>(), worker -> {
                    Thread thread = threadFactory.newThread(worker);
                    if (thread != null) {
                        thread.setName("sluice-pool-" + ruleId);
                    }
                    return thread;
                });
        executor.allowCoreThreadTimeOut(true);
        executor.setMaximumPoolSize(threadCount);
    }

    /**
     * Submits {@code callable}. If the current thread belongs to this pool, it runs {@code callable} itself, because
     * queueing could deadlock.
     *
     * @param contextExecutor runs {@code callable} synchronously, in the thread context that it needs
     */
    public Task submit(Executor contextExecutor, Callable<@Nullable Object> callable) {
        Task task = new Task(contextExecutor, callable);
        if (runningTask.get() != null) {
            task.execute();
            return task;
        }
        try {
            executor.execute(task);
        } catch (RejectedExecutionException e) {
            task.completion.completeExceptionally(e);
        }
        return task;
    }

    void resize(int newThreadCount) {
        if (newThreadCount != threadCount) {
            synchronized (executor) {
                executor.setMaximumPoolSize(Math.max(newThreadCount, threadCount));
                executor.setCorePoolSize(newThreadCount);
                executor.setMaximumPoolSize(newThreadCount);
                threadCount = newThreadCount;
            }
        }
    }

    void close() {
        executor.shutdownNow().forEach(queuedTask -> ((Task) queuedTask).cancel());
    }

    /** A submitted callable. Unlike a cancelled {@code FutureTask}, it completes only when the callable has returned. */
    public final class Task implements Runnable {
        private final Executor contextExecutor;
        private final Callable<@Nullable Object> callable;
        private final CompletableFuture<@Nullable Object> completion = new CompletableFuture<>();
        private @Nullable Object result;
        private @Nullable Throwable failure;

        // Both are guarded by this task's monitor.
        private @Nullable Thread runningThread;
        private boolean claimed;

        private Task(Executor contextExecutor, Callable<@Nullable Object> callable) {
            this.contextExecutor = contextExecutor;
            this.callable = callable;
        }

        /** Returns the future of the callable's result or exception. It is cancelled if the callable never started. */
        public CompletableFuture<@Nullable Object> getCompletion() {
            return completion;
        }

        /** Interrupts the callable if it is running, or removes it from the queue if it has not started. */
        public void cancel() {
            if (tryClaim(null)) {
                executor.remove(this);
                completion.cancel(false);
            } else {
                interruptThread();
            }
        }

        @Override
        public void run() {
            runningTask.set(true);
            try {
                execute();
            } finally {
                runningTask.remove();
            }
        }

        private void execute() {
            if (!tryClaim(Thread.currentThread())) {
                return;
            }
            try {
                contextExecutor.execute(this::invokeCallable);
            } catch (RuntimeException | Error e) {
                failure = e;
            }
            synchronized (this) {
                runningThread = null;
            }
            if (failure == null) {
                completion.complete(result);
            } else {
                completion.completeExceptionally(failure);
            }
        }

        private void invokeCallable() {
            try {
                result = callable.call();
            } catch (Throwable e) {
                failure = e;
            }
        }

        /** Claims the task to run it on {@code thread}, or to cancel it if that is null. Only one claim succeeds. */
        private synchronized boolean tryClaim(@Nullable Thread thread) {
            if (claimed) {
                return false;
            }
            claimed = true;
            runningThread = thread;
            return true;
        }

        private synchronized void interruptThread() {
            if (runningThread != null) {
                runningThread.interrupt();
            }
        }
    }
}
