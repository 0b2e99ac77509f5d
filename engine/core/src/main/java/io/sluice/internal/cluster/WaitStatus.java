package io.sluice.internal.cluster;

import io.sluice.internal.admission.PendingCall;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.rule.Rule;
import io.sluice.spi.PermitRequest;

/**
 * How long a call has waited, as a request reports it to the store.
 *
 * @param waitedNanos 0 unless the call is the head of a wait queue
 * @param latenessNanos how long ago the call could have been admitted
 * @param mayWait whether the caller accepts a wait in a queue
 */
record WaitStatus(long waitedNanos, long latenessNanos, boolean mayWait) {
    /** This much lateness is compensated even if the waiter's due time is unknown. */
    private static final long MIN_LATENESS_NANOS = 50_000_000;

    static WaitStatus ofNewCall(boolean mayWait) {
        return new WaitStatus(0, 0, mayWait);
    }

    static WaitStatus ofPendingCall(PendingCall call, long nowNanos) {
        long waitedNanos = call.getPosition().isHeadOfAnyQueue() ? Math.max(1, nowNanos - call.getArrivalNanos()) : 0;
        long overdueNanos = nowNanos - Math.min(nowNanos, call.getDueNanos());
        return new WaitStatus(
                waitedNanos, Math.min(waitedNanos, Math.max(MIN_LATENESS_NANOS, overdueNanos)), call.mayWait());
    }

    /** Returns the status of a call with {@code cost} under the rule of {@code state}, which is locked. */
    PermitRequest.QueueState toQueueState(LimiterState state, long cost) {
        Rule.Queueing queueing = state.getBoundRule().getRule().queueing();
        long remainingWaitNanos = mayWait && queueing != null && queueing.maxWaiters() > 0
                ? Math.max(0, queueing.maxWaitNanos() - waitedNanos)
                : 0;
        long queuedCost = state.findWaitQueue() instanceof WaitQueueView queue ? queue.getQueuedCost() : cost;
        return new PermitRequest.QueueState(waitedNanos, latenessNanos, remainingWaitNanos, queuedCost);
    }
}
