package io.sluice.internal.state;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.Leasable;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.rule.Rule.Priority;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The capacity of one {@link LimiterState} that is reserved but not yet consumed: outstanding leases and queued calls. */
@GuardedByLock("the LimiterState")
public final class Reservations {
    /** At this count no capacity is leasable, which revokes all leases. Most of them belong to idle threads. */
    private static final int MAX_LEASES = 256;

    private final LimiterState state;
    private final List<Lease> leases = new ArrayList<>(0);

    /** Whether the rule lists the state as one that statistics must read. */
    private boolean reserved;

    private long leasedCalls;
    private long leasedSlots;
    private @Nullable WaitQueueView waitQueue;
    private @Nullable ShadowQueue shadowQueue;

    Reservations(LimiterState state) {
        this.state = state;
    }

    public long getLeasedCalls() {
        return leasedCalls;
    }

    public long getLeasedSlots() {
        return leasedSlots;
    }

    public @Nullable ShadowQueue findShadowQueue() {
        return shadowQueue;
    }

    public void setShadowQueue(@Nullable ShadowQueue shadowQueue) {
        this.shadowQueue = shadowQueue;
    }

    /** Returns how many more calls can be leased. The result may be negative. */
    public long computeLeasableCalls(long nowNanos) {
        if (waitQueue != null || shadowQueue != null || leases.size() == MAX_LEASES) {
            return 0;
        }
        return Leasable.getChainLeasableCalls(state.getLimits(), state, nowNanos) - leasedCalls;
    }

    /** Returns how many more concurrency slots can be leased. */
    public long computeLeasableSlots() {
        return Leasable.getChainMaxInFlight(state.getLimits()) - state.getInFlight() - leasedSlots;
    }

    /** Returns the earliest {@link Leasable#getLeaseDeadlineNanos lease deadline} of the limits. */
    public long computeLeaseDeadlineNanos(long nowNanos) {
        return Leasable.getChainLeaseDeadlineNanos(state.getLimits(), state, nowNanos);
    }

    public boolean hasLeases() {
        return !leases.isEmpty();
    }

    public void addLease(Lease lease) {
        setReserved(true);
        leases.add(lease);
        leasedCalls += lease.getLeasedCalls();
        leasedSlots += lease.getLeasedSlots();
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit instanceof LoadShedder shedder) {
                shedder.recordLeaseStart();
            }
        }
    }

    /** Closes {@code lease} and reconciles it, unless this state has already done so. */
    public void revokeLease(Lease lease) {
        int index = leases.indexOf(lease);
        if (index >= 0) {
            reconcileLease(index);
        }
    }

    /** Closes and reconciles all leases. Returns whether there were any. */
    public boolean revokeLeases() {
        if (leases.isEmpty()) {
            return false;
        }
        while (!leases.isEmpty()) {
            reconcileLease(leases.size() - 1);
        }
        return true;
    }

    /** Ends the listing of a state that has no more leases or waiters. A lease is usually renewed, so its end does not. */
    public void unlistIfUnused() {
        setReserved(waitQueue != null || hasLeases());
    }

    /** See {@link LimiterState#drainShadowQueue}. A circuit breaker has already seen each call, when it was queued. */
    long drainShadowQueue(long nowNanos, Priority priority) {
        ShadowQueue queue = shadowQueue;
        if (queue == null) {
            return 0;
        }
        while (queue.pollDueCall(nowNanos) instanceof ShadowQueue.Entry(long dueNanos, long cost)) {
            for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
                if (!(limit instanceof CircuitBreaker)) {
                    limit.consumePermits(state, dueNanos, dueNanos, cost, state.getInFlight(), priority);
                }
            }
        }
        if (queue.getSize() == 0) {
            shadowQueue = null;
        }
        return queue.getQueuedCost();
    }

    @Nullable
    WaitQueueView findWaitQueue() {
        return waitQueue;
    }

    void setWaitQueue(@Nullable WaitQueueView waitQueue) {
        setReserved(waitQueue != null || hasLeases());
        this.waitQueue = waitQueue;
    }

    private void setReserved(boolean nowReserved) {
        if (reserved != nowReserved) {
            state.setReserved(nowReserved);
            reserved = nowReserved;
        }
    }

    /** Replaces the reservation for a lease with its actual usage. If the ticker throws, the reservation remains. */
    private void reconcileLease(int index) {
        Lease lease = leases.get(index);
        lease.close();
        leases.remove(index);
        int admitted = lease.getAdmittedCount();
        int succeeded = lease.getSucceededCount();
        leasedCalls -= lease.getLeasedCalls();
        leasedSlots -= lease.getLeasedSlots();
        state.addCalls(admitted, succeeded, lease.getClosedAtNanos());
        for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
            if (limit instanceof Leasable leasable) {
                leasable.reconcileLease(
                        state,
                        lease.getLeasedAtNanos(),
                        lease.getClosedAtNanos(),
                        lease.getEpoch(),
                        admitted,
                        succeeded);
            }
            if (limit instanceof LoadShedder shedder) {
                shedder.recordLeaseEnd(lease.getClosedAtNanos(), lease.getPriority(), admitted, succeeded);
            }
        }
    }
}
