package io.sluice.internal.admission;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.concurrent.VarHandles;
import io.sluice.internal.state.Reservations;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * Holds the leases of one path, one for each stripe of threads, and decides when to create one.
 *
 * <p>Only traffic above 10,000 calls per second gets leases. Below that, a lock and a clock read cost a thousandth of a
 * core, and every call keeps its exact timestamp.
 */
final class StripedLeasePool {
    private static final VarHandle STRIPE = MethodHandles.arrayElementVarHandle(PermitLease[].class);
    private static final VarHandle STRIPES =
            VarHandles.findField(MethodHandles.lookup(), "stripes", PermitLease[].class);
    private static final int STRIPE_COUNT =
            Integer.highestOneBit(Math.min(64, Runtime.getRuntime().availableProcessors()) * 8 - 1);

    /** Traffic is hot while the mean interval between calls is below this. */
    private static final long HOT_INTERVAL_NANOS = 100_000;

    private static final int CALLS_PER_RATE_SAMPLE = 128;
    private static final int MIN_LEASE_CALLS = 16;

    private volatile @Nullable PermitLease @Nullable [] stripes;
    private volatile boolean retired;

    // A path without rules has no lock. A race on these two fields can only mistime a lease.
    @GuardedByLock("the path")
    private int sampleCallCount;

    @GuardedByLock("the path")
    private long sampleStartNanos;

    /** Returns the lease in the calling thread's stripe, which may be exhausted or closed. */
    @Nullable
    PermitLease findThreadLease() {
        @Nullable PermitLease[] current = stripes;
        return current == null ? null : (PermitLease) STRIPE.getAcquire(current, computeStripeIndex());
    }

    /** Revokes the thread's lease, and returns a new one if the traffic is hot. The current call fits the limits. */
    @GuardedByLock("the path")
    @Nullable
    PermitLease renewThreadLease(AdmissionPath path, long nowNanos) {
        PermitLease previous = findThreadLease();
        if (previous != null) {
            replaceThreadLease(null);
            for (int i = 0; i < path.getRuleCount(); i++) {
                path.getState(i).getOrCreateReservations().revokeLease(previous);
            }
            int callCount = previous.getAdmittedCount();
            boolean hot = callCount >= MIN_LEASE_CALLS && isHot(callCount, nowNanos - previous.getLeasedAtNanos());
            return hot ? tryCreateLease(path, nowNanos) : null;
        }
        if (++sampleCallCount < CALLS_PER_RATE_SAMPLE) {
            return null;
        }
        boolean hot = isHot(sampleCallCount, nowNanos - sampleStartNanos);
        sampleCallCount = 0;
        sampleStartNanos = nowNanos;
        return hot ? tryCreateLease(path, nowNanos) : null;
    }

    /** Closes every lease, and any that is created later, because the pool is about to become unreachable. */
    void retirePool() {
        retired = true;
        closeLeases();
    }

    /** Closes every lease, so that the guard's counters are complete. */
    void closeLeases() {
        @Nullable PermitLease[] current = stripes;
        for (int i = 0; current != null && i < current.length; i++) {
            if (STRIPE.getAcquire(current, i) instanceof PermitLease lease) {
                lease.close();
            }
        }
    }

    private @Nullable PermitLease tryCreateLease(AdmissionPath path, long nowNanos) {
        long calls = PermitLease.MAX_CALLS;
        long slots = PermitLease.MAX_CALLS;
        long deadlineNanos = EngineClock.NEVER;
        for (int i = 0; i < path.getRuleCount(); i++) {
            Reservations reservations = path.getState(i).getOrCreateReservations();
            // Lease half of the remaining capacity, so that other threads can lease too.
            long availableCalls = reservations.computeLeasableCalls(nowNanos) / 2;
            if (availableCalls < MIN_LEASE_CALLS && sampleCallCount == 0 && reservations.revokeLeases()) {
                availableCalls = reservations.computeLeasableCalls(nowNanos) / 2;
            }
            calls = Math.min(calls, availableCalls);
            slots = Math.min(slots, Math.ceilDiv(reservations.computeLeasableSlots(), 4));
            deadlineNanos = Math.min(deadlineNanos, reservations.computeLeaseDeadlineNanos(nowNanos));
        }
        if (calls < MIN_LEASE_CALLS || slots < 1) {
            return null;
        }
        PermitLease lease = new PermitLease(path, (int) calls, (int) slots, nowNanos, deadlineNanos);
        try {
            for (int i = 0; i < path.getRuleCount(); i++) {
                path.getState(i).getOrCreateReservations().addLease(lease);
            }
            replaceThreadLease(lease);
        } catch (Throwable failure) {
            lease.discard();
            throw failure;
        }
        lease.open(!retired);
        return lease;
    }

    /** Closes the previous lease before it leaves its stripe, so that its calls are either reachable or counted. */
    private void replaceThreadLease(@Nullable PermitLease next) {
        if (stripes == null) {
            STRIPES.compareAndSet(this, null, new PermitLease[STRIPE_COUNT]);
        }
        PermitLease previous;
        do {
            previous = findThreadLease();
            if (previous != null) {
                previous.close();
            }
        } while (!STRIPE.compareAndSet(stripes, computeStripeIndex(), previous, next));
    }

    private static boolean isHot(int callCount, long elapsedNanos) {
        return elapsedNanos < callCount * HOT_INTERVAL_NANOS;
    }

    private static int computeStripeIndex() {
        return (int) Thread.currentThread().threadId() & (STRIPE_COUNT - 1);
    }
}
