package io.sluice.internal.limit;

/** A {@link Limit} whose permits are provisional until the call completes, as under {@code counts=failures}. */
public interface Refundable {
    /** Refunds or confirms the {@code cost} permits that the completed call consumed. */
    void settlePermits(LimitData data, CallCompletion completion, long cost, boolean refund);
}
