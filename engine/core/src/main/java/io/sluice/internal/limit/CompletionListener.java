package io.sluice.internal.limit;

/** A {@link Limit} that depends on the results or the latency of calls. */
public interface CompletionListener {
    /** Records a completed call. Successes on a lease go to {@link Leasable#reconcileLease} instead. */
    void recordCompletion(CallCompletion completion);
}
