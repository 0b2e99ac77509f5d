package io.sluice.benchmarks.overload;

import org.jspecify.annotations.Nullable;

/** The admission decision in front of the simulated server. */
interface Limiter {
    /** Returns the callback for the call's completion, or null to reject the call. */
    @Nullable
    Runnable tryAcquire(boolean critical);
}
