package io.sluice.internal.concurrent;

import java.util.concurrent.locks.LockSupport;

/** Backoff for a contended spin lock. A critical section takes nanoseconds, unless its thread is descheduled. */
public final class SpinBackoff {
    /** Every round spins again, because one attempt for each park would starve against a thread that keeps relocking. */
    private static final int ATTEMPTS_PER_ROUND = 64;

    private static final int YIELD_ROUNDS = 2;
    private static final long INITIAL_PARK_NANOS = 20_000;

    /** The park time doubles up to 320 µs, so that frequent wake-ups do not keep the lock holder off the CPU. */
    private static final int MAX_DOUBLINGS = 4;

    private SpinBackoff() {}

    /** Spins, yields or parks, depending on {@code attempt}, the number of earlier failed attempts. */
    @SuppressWarnings("ThreadPriorityCheck") // The lock holder may be waiting for this CPU.
    public static void backOff(int attempt) {
        int parkCount = attempt / ATTEMPTS_PER_ROUND - YIELD_ROUNDS;
        if (attempt % ATTEMPTS_PER_ROUND != ATTEMPTS_PER_ROUND - 1) {
            Thread.onSpinWait();
        } else if (parkCount < 0 || Thread.currentThread().isInterrupted()) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(INITIAL_PARK_NANOS << Math.min(parkCount, MAX_DOUBLINGS));
        }
    }
}
