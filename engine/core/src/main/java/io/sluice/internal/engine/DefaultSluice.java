package io.sluice.internal.engine;

import io.sluice.Guard;
import io.sluice.Monitor;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.internal.cluster.ClusterAdmissionController;
import io.sluice.internal.cluster.ClusterContext;
import io.sluice.internal.cluster.RemoteCallRunner;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.limit.system.SystemSensors;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.metrics.RejectionLog;
import io.sluice.internal.queue.WaitQueueScheduler;
import io.sluice.internal.state.StateContext;
import io.sluice.internal.table.MemoryBudget;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** Creates the components of one engine, connects them, and closes them. */
public final class DefaultSluice implements Sluice {
    private final ConcurrentHashMap<String, DefaultGuard> guards = new ConcurrentHashMap<>();
    private final EngineExecutors executors = new EngineExecutors();
    private final WaitQueueScheduler scheduler;
    private final ActiveRuleSet activeRuleSet;
    private final RuleLoader ruleLoader;
    private final RemoteCallRunner remoteCallRunner;
    private final GuardServices guardServices;
    private final Monitor monitor;

    static {
        StartupLinker.runSampleCalls(DefaultSluice::new);
    }

    public DefaultSluice(EngineSettings settings) {
        settings.validator().accept(settings.rules());
        EngineClock clock = new EngineClock(settings.ticker(), settings.wallClock());
        BreakerEvents breakerEvents = new BreakerEvents(executors::executeEvent);
        StateContext stateContext =
                new StateContext(clock, new SystemSensors(clock::readNanos), breakerEvents, new MemoryBudget());
        scheduler = new WaitQueueScheduler(clock, executors);
        activeRuleSet = new ActiveRuleSet(settings.rules(), stateContext, scheduler, executors);
        ruleLoader = new RuleLoader(settings.rules(), settings.validator(), activeRuleSet);

        ClusterAdmissionController clusterController = new ClusterAdmissionController(
                new ClusterContext(executors, activeRuleSet::refreshClusterScope, new AtomicLong()));
        remoteCallRunner = new RemoteCallRunner(executors, scheduler, clusterController);
        guardServices = new GuardServices(
                clock,
                activeRuleSet,
                scheduler,
                clusterController,
                remoteCallRunner,
                breakerEvents,
                new RejectionLog(),
                settings.exceptionFactory());
        monitor = new DefaultMonitor(guards.values(), ruleLoader, guardServices);
    }

    @Override
    public Guard guard(String resource) {
        DefaultGuard guard = guards.get(Objects.requireNonNull(resource, "resource"));
        return guard != null ? guard : guards.computeIfAbsent(resource, name -> new DefaultGuard(name, guardServices));
    }

    @Override
    public void load(Rules rules) {
        ruleLoader.loadRules(rules);
    }

    @Override
    public void override(String id, Map<String, String> properties) {
        ruleLoader.addOverrides(id, properties);
    }

    @Override
    public void revert(String id) {
        ruleLoader.removeAllOverrides(id);
    }

    @Override
    public void revert(String id, Set<String> properties) {
        ruleLoader.removeOverrides(id, properties);
    }

    @Override
    public Rules rules() {
        return activeRuleSet.getRules();
    }

    @Override
    public Monitor monitor() {
        return monitor;
    }

    @Override
    public void close() {
        scheduler.close();
        remoteCallRunner.close();
        ruleLoader.closeClusterStore();
        executors.close();
    }
}
