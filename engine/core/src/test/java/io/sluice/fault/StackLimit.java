package io.sluice.fault;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** Runs code at a chosen distance from the end of the stack. */
public final class StackLimit {
    private static final int STACK_BYTES = 256 * 1024;

    /** A sweep ends after this many consecutive depths without an overflow. */
    private static final int FINAL_SUCCESS_COUNT = 20;

    private static final int EVERY_FRAME = -1;

    private final Runnable action;
    private final int targetFrame;
    private int unwoundCount;
    private boolean overflowed;
    private int successCount;
    private volatile long padding;

    /** One step of a sweep. */
    @FunctionalInterface
    public interface Trial {
        /** Calls {@link #overflowsAt} with {@code frameCount}, and returns whether anything overflowed. */
        boolean run(int frameCount) throws Exception;
    }

    private StackLimit(Runnable action, int frameCount) {
        this.action = action;
        targetFrame = frameCount;
    }

    /** Runs {@code trial} on a thread with a small stack, for each frame count from 0 until it no longer overflows. */
    public static void sweepDepths(Trial trial) {
        runOnSmallStack(() -> {
            int frameCount = 0;
            for (int successCount = 0; successCount < FINAL_SUCCESS_COUNT; frameCount++) {
                try {
                    successCount = trial.run(frameCount) ? 0 : successCount + 1;
                } catch (Exception | AssertionError e) {
                    throw new AssertionError("Failed at " + frameCount + " frames from the stack limit", e);
                }
            }
            if (frameCount == FINAL_SUCCESS_COUNT) {
                throw new AssertionError("No trial overflowed the stack");
            }
        });
    }

    /** Runs {@code action} at each depth, from the deepest until it no longer overflows, in one recursion. */
    public static void runAtEveryDepth(Runnable action) {
        runOnSmallStack(new StackLimit(action, EVERY_FRAME)::recurse);
    }

    /** Runs {@code action} with room for {@code frameCount} small frames, and returns whether it overflowed. */
    public static boolean overflowsAt(int frameCount, Runnable action) {
        StackLimit limit = new StackLimit(action, frameCount);
        limit.recurse();
        if (limit.unwoundCount <= frameCount) {
            throw new AssertionError("The stack has fewer than " + frameCount + " frames");
        }
        return limit.overflowed;
    }

    /** Runs {@code task} on a daemon thread, so that a lock that is never released fails the test. */
    public static void runOnSmallStack(Runnable task) {
        FutureTask<Boolean> result = new FutureTask<>(task, true);
        Thread thread = Thread.ofPlatform().daemon().stackSize(STACK_BYTES).start(result);
        try {
            result.get(120, SECONDS);
        } catch (TimeoutException e) {
            e.setStackTrace(thread.getStackTrace());
            throw new AssertionError("The task hangs", e);
        } catch (ExecutionException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** The variables keep a compiled frame near the size of an interpreted one. An overflow takes time for each frame. */
    @SuppressWarnings({"InfiniteRecursion", "MultiVariableDeclaration"})
    private void recurse() {
        long a = padding, b = padding, c = padding, d = padding, e = padding, f = padding, g = padding, h = padding;
        try {
            recurse();
        } catch (StackOverflowError _) {
            // This is the deepest frame.
        }
        if (unwoundCount++ == targetFrame || (targetFrame == EVERY_FRAME && successCount < FINAL_SUCCESS_COUNT)) {
            padding = a + b + c + d + e + f + g + h;
            try {
                action.run();
                successCount++;
            } catch (StackOverflowError _) {
                overflowed = true;
                successCount = 0;
            }
        }
    }
}
