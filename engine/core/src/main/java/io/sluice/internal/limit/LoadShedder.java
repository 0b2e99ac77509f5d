package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;

/**
 * A {@link Limit} that adapts to the offered load, and so must count every arrival and completion. The engine records
 * {@link CallCompletion#inFlightAtStart} only for rules that have such a limit.
 *
 * <p>It allows leases only while it sheds no load, and starts to shed only while it has none, so a lease never admits a
 * call that the limit would reject. To have its leases revoked, it returns {@link Limit#UNKNOWN_DELAY} while it has any:
 * the engine revokes them before a limit blocks a call, and then computes the delay again.
 */
public interface LoadShedder extends CompletionListener, Leasable {
    /** The age at which a lease expires, so that the limit runs at about this interval even if the traffic drops. */
    long LEASE_DURATION_NANOS = 10_000_000;

    /** Takes a slow system reading if one is due. Called before each locked admission, without the lock. */
    void pollSensor();

    /** Records a call that was rejected while this limit's delay was not 0. */
    void recordRejection(long nowNanos, long inFlight, Priority priority);

    /** Records that a lease was issued. Until it ends, the {@code inFlight} of other calls omits the leased ones. */
    void recordLeaseStart();

    /** Records the calls of a closed lease. Those that did not succeed on it are completed individually later. */
    void recordLeaseEnd(long closedAtNanos, Priority priority, int admittedCount, int succeededCount);
}
