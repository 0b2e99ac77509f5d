package io.sluice.runtime.invocation;

import io.sluice.runtime.SluiceRuntime;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * Moves work from a thread of the engine or the timer to one that may run application code, in the caller's context.
 *
 * @param contextExecutor runs a task synchronously in the caller's context
 */
record ContextDispatcher(Executor contextExecutor, Executor threadExecutor) {
    /** Captures the context of the current thread, which must be the caller's. */
    static ContextDispatcher capture(SluiceRuntime runtime) {
        return new ContextDispatcher(
                runtime.captureCallerContext(), runtime.executors().getExecutor());
    }

    /** Runs {@code task} asynchronously. {@code errorHandler} receives what it or either executor throws. */
    void dispatch(Runnable task, Consumer<Throwable> errorHandler) {
        execute(threadExecutor, () -> execute(contextExecutor, task, errorHandler), errorHandler);
    }

    private static void execute(Executor executor, Runnable task, Consumer<Throwable> errorHandler) {
        try {
            executor.execute(task);
        } catch (Throwable e) {
            errorHandler.accept(e);
        }
    }
}
