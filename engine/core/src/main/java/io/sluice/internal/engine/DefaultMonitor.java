package io.sluice.internal.engine;

import io.sluice.Guard;
import io.sluice.Monitor;
import io.sluice.internal.admission.WaiterNotifier;
import io.sluice.internal.cluster.ClusterSnapshot;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.internal.metrics.RejectionLog;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterView;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Implements {@link Monitor} by looking rules up in the active version and delegating to the collectors. */
final class DefaultMonitor implements Monitor {
    private final Collection<? extends Guard> guards;
    private final RuleLoader ruleLoader;
    private final ActiveRuleSet activeRuleSet;
    private final EngineClock clock;
    private final WaiterNotifier waiterNotifier;
    private final BreakerEvents breakerEvents;
    private final RejectionLog rejectionLog;

    /** {@code guards} is a live view. */
    DefaultMonitor(Collection<? extends Guard> guards, RuleLoader ruleLoader, GuardServices services) {
        this.guards = guards;
        this.ruleLoader = ruleLoader;
        activeRuleSet = services.activeRuleSet();
        clock = services.clock();
        waiterNotifier = services.scheduler();
        breakerEvents = services.breakerEvents();
        rejectionLog = services.rejectionLog();
    }

    @Override
    public List<Guard> getGuards() {
        return List.copyOf(guards);
    }

    @Override
    public List<RuleStats> getAllRuleStats() {
        RuleSetVersion version = activeRuleSet.getVersion();
        return version.getRules().getAll().stream()
                .map(rule -> collectStats(version, rule))
                .toList();
    }

    @Override
    public @Nullable RuleStats getRuleStats(String ruleId) {
        RuleSetVersion version = activeRuleSet.getVersion();
        Rule rule = version.getRules().findRule(ruleId);
        return rule == null ? null : collectStats(version, rule);
    }

    @Override
    public Map<String, Map<String, String>> getOverrides() {
        return ruleLoader.getOverrides();
    }

    @Override
    public List<RejectionEvent> getRecentRejections() {
        return rejectionLog.getEvents();
    }

    @Override
    public List<KeyStats> getTopKeys(String ruleId, int maxCount) {
        BoundRule rule = findBoundRule(ruleId);
        return rule == null || rule.getRule().keying() == null
                ? List.of()
                : TopKeysCollector.collectTopKeys(rule.getRuleState(), maxCount, clock.readNanos());
    }

    @Override
    public boolean resetKey(String ruleId, String key) {
        BoundRule rule = findBoundRule(ruleId);
        LimiterState state = rule == null || rule.getRule().keying() == null
                ? null
                : rule.getRuleState().getKeyTable().findEntry(key);
        if (rule == null || state == null) {
            return false;
        }
        if (rule.isClustered() && rule.getScope() instanceof ClusterSnapshot cluster) {
            cluster.resetKey(rule.getRule(), key);
        }
        state.runLocked(() -> state.resetRateLimits(clock.readNanos()));
        waiterNotifier.notifyWaiters(new LimiterState[] {state}, null);
        return true;
    }

    @Override
    public void onBreakerChange(Consumer<BreakerChange> listener) {
        breakerEvents.addListener(listener);
    }

    @Override
    public @Nullable ClusterView getCluster() {
        return ClusterSnapshot.findStore(activeRuleSet.getVersion().getSharedScope());
    }

    /** The read counts overdue calls, which may open a breaker. */
    private RuleStats collectStats(RuleSetVersion version, Rule rule) {
        try {
            return RuleStatsCollector.collectStats(version, rule, clock);
        } finally {
            breakerEvents.dispatchEvents();
        }
    }

    private @Nullable BoundRule findBoundRule(String ruleId) {
        RuleSetVersion version = activeRuleSet.getVersion();
        Rule rule = version.getRules().findRule(ruleId);
        return rule == null ? null : version.getPrimaryRule(rule);
    }
}
