package io.sluice.internal.state;

import io.sluice.rule.Rule.Priority;

/** A lease on calls and concurrency slots, as the {@link Reservations} of a limiter state account for it. */
public interface Lease {
    /** A key may take leases while its calls are less than this apart. */
    long HOT_KEY_INTERVAL_NANOS = 20_000;

    int getLeasedCalls();

    int getLeasedSlots();

    long getLeasedAtNanos();

    Priority getPriority();

    /** Returns the breaker epoch at the start of the lease. */
    long getEpoch();

    /**
     * Stops further admissions and makes the counts final, even if the ticker throws. It is idempotent, and any thread
     * may call it.
     */
    void close();

    /** Returns an upper bound for the admission times of the leased calls. The lease is closed. */
    long getClosedAtNanos();

    int getAdmittedCount();

    /** Returns the number of calls that finished successfully while the lease was open. */
    int getSucceededCount();
}
