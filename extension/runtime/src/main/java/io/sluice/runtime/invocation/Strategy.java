package io.sluice.runtime.invocation;

import org.jspecify.annotations.Nullable;

/** One step of the invocation chain. It holds the next step, and no state of any call. */
interface Strategy {
    /** Runs this step and those after it, and returns the value for the previous step. */
    @Nullable
    Object invoke(Invocation invocation) throws Exception;
}
