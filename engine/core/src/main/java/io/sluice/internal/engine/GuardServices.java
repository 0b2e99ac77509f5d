package io.sluice.internal.engine;

import io.sluice.RejectedException;
import io.sluice.Rejection;
import io.sluice.internal.cluster.ClusterAdmissionController;
import io.sluice.internal.cluster.RemoteCallRunner;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.metrics.RejectionLog;
import io.sluice.internal.queue.WaitQueueScheduler;
import java.util.function.Function;

/** The engine-wide dependencies that all guards share. */
record GuardServices(
        EngineClock clock,
        ActiveRuleSet activeRuleSet,
        WaitQueueScheduler scheduler,
        ClusterAdmissionController clusterController,
        RemoteCallRunner remoteCallRunner,
        BreakerEvents breakerEvents,
        RejectionLog rejectionLog,
        Function<Rejection, RejectedException> exceptionFactory) {}
