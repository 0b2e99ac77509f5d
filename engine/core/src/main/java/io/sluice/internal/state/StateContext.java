package io.sluice.internal.state;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.system.SystemSensors;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.table.MemoryBudget;

/** The engine-wide services that limits are created with. */
public record StateContext(
        EngineClock clock, SystemSensors sensors, BreakerEvents breakerEvents, MemoryBudget memoryBudget) {}
