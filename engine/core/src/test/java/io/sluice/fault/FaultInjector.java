package io.sluice.fault;

import java.io.Serial;
import java.util.concurrent.atomic.AtomicLong;

/** Throws an {@link InjectedError} at one of the operations that it counts, on whichever thread performs it. */
public final class FaultInjector {
    /** Counts the engine's allocations, in classes that {@link IsolatedClassLoader} has instrumented. */
    public static final FaultInjector ALLOCATIONS = new FaultInjector();

    private final AtomicLong remainingCount = new AtomicLong(Long.MAX_VALUE);
    private volatile Throwable lastError;

    /** The error of a failed operation. */
    public static final class InjectedError extends OutOfMemoryError {
        @Serial
        private static final long serialVersionUID = 1L;
    }

    /** Called by instrumented code. */
    public static void countAllocation() {
        ALLOCATIONS.countOperation();
    }

    /** Makes the operation fail that follows {@code successCount} others. */
    public void failAfter(long successCount) {
        lastError = null;
        remainingCount.set(successCount);
    }

    /** Stops the injection, and returns the error that was thrown since {@link #failAfter}, or null. */
    public Throwable disarm() {
        remainingCount.set(Long.MAX_VALUE);
        return lastError;
    }

    /** Runs {@code action}, whose operations are not counted. */
    public void runUncounted(Runnable action) {
        long remaining = remainingCount.getAndSet(Long.MAX_VALUE);
        action.run();
        remainingCount.set(remaining);
    }

    public void countOperation() {
        if (remainingCount.getAndDecrement() == 0) {
            InjectedError error = new InjectedError();
            lastError = error;
            throw error;
        }
    }
}
