package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.rule.Rule.Priority;

/** A {@link LimitAlgorithm} that needs individual calls as well as interval totals. Counts exclude long-running calls. */
interface CallObserver {
    void recordAdmission(long nowNanos, int concurrency, Priority priority);

    /** Counts calls whose concurrency is unknown, because the limit had leases. */
    void recordUnmeasuredAdmissions(int callCount);

    /**
     * Records a completed call.
     *
     * @param concurrency the calls in flight at its admission, or 0 if unknown
     * @param exitConcurrency the calls in flight at its completion, including itself
     */
    void recordCompletion(CallCompletion completion, int concurrency, int exitConcurrency);
}
