package io.sluice.internal.state;

import io.sluice.internal.metrics.StripedCounter;
import io.sluice.stats.BreakerState;
import java.util.concurrent.atomic.AtomicLong;

/** The exact totals over all keys of a rule, including removed ones, so that statistics need no walk over the keys. */
public final class KeyTotals {
    private final StripedCounter admittedCount = new StripedCounter();
    private final StripedCounter releasedCount = new StripedCounter();
    private final AtomicLong openBreakerCount = new AtomicLong();
    private final AtomicLong halfOpenBreakerCount = new AtomicLong();

    public long getAdmittedCount() {
        return admittedCount.sum();
    }

    /** Reads admissions before releases, so that it never overstates the calls in flight. */
    public long getInFlight() {
        return Math.max(0, admittedCount.sum() - releasedCount.sum());
    }

    public BreakerState getWorstBreakerState() {
        if (openBreakerCount.get() > 0) {
            return BreakerState.OPEN;
        }
        return halfOpenBreakerCount.get() > 0 ? BreakerState.HALF_OPEN : BreakerState.CLOSED;
    }

    void recordAdmissions(int callCount) {
        admittedCount.add(callCount);
    }

    void recordReleases(int callCount) {
        releasedCount.add(callCount);
    }

    /** A breaker that is removed counts as closed. */
    void recordBreakerTransition(BreakerState from, BreakerState to) {
        addBreakers(to, 1);
        addBreakers(from, -1);
    }

    private void addBreakers(BreakerState state, int count) {
        if (state != BreakerState.CLOSED) {
            (state == BreakerState.OPEN ? openBreakerCount : halfOpenBreakerCount).addAndGet(count);
        }
    }
}
