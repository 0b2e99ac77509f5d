package io.sluice.internal.plan;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.GuardMetrics;
import io.sluice.internal.metrics.RejectionLog;

/** The resource name of a guard, and the services that record its decisions. */
public record GuardContext(String resource, EngineClock clock, GuardMetrics metrics, RejectionLog rejectionLog) {}
