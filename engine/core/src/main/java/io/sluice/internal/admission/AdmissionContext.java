package io.sluice.internal.admission;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.metrics.GuardMetrics;
import io.sluice.internal.plan.GuardPlan;
import io.sluice.internal.plan.RuleSetVersion;

/** The dependencies of admission for one guard under one rule set version. */
public record AdmissionContext(
        GuardPlan plan,
        RuleSetVersion version,
        EngineClock clock,
        GuardMetrics metrics,
        BreakerEvents breakerEvents,
        WaiterNotifier waiterNotifier) {}
