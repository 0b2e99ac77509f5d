package io.sluice.internal.limit.adaptive;

import io.sluice.stats.Usage;

/** Computes the concurrency limit that a {@link DynamicConcurrencyLimit} enforces. */
public interface LimitAlgorithm {
    /** The limit while no load is shed. */
    int UNLIMITED = Integer.MAX_VALUE;

    int getLimit();

    /** Returns the concurrency at which the resource is fully used. Calls beyond it are counted as queued. */
    int getWorkerCount();

    /** Updates the limit at the end of a sampling interval. */
    void recordInterval(long nowNanos, TrafficSample sample, int inFlight);

    /** Returns the usage to report, given the limit after the rule's bounds are applied. */
    Usage getUsage(long inFlight, int effectiveLimit);

    /** Returns the algorithm to use after a reload: this one or {@code previous}, which is of the same class. */
    LimitAlgorithm migrateFrom(LimitAlgorithm previous);
}
