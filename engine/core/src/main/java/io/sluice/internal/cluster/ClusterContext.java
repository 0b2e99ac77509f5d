package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.EngineExecutors;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The engine-wide dependencies of a round trip to the cluster store.
 *
 * @param scopeRefresher binds the shared rules to the store's current status, and may block
 * @param requestCounter numbers the round trips
 */
public record ClusterContext(EngineExecutors executors, Runnable scopeRefresher, AtomicLong requestCounter) {}
