package io.sluice.runtime.metrics;

import io.sluice.Monitor;
import io.sluice.Monitor.RuleStats;
import io.sluice.Sluice;
import io.sluice.Stats;
import io.sluice.runtime.config.ReloadStatus;
import io.sluice.runtime.config.RuleManager;
import io.sluice.spi.ClusterView;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The input of all metrics, captured once for each scrape.
 *
 * @param resources the statistics of each guard
 * @param rules the statistics of each rule
 * @param enabled the value of {@code sluice.enabled}
 * @param reloadStatus the state of the configuration
 * @param clusterStatus null if no cluster is configured
 */
public record MetricsSnapshot(
        List<ResourceStats> resources,
        List<RuleStats> rules,
        boolean enabled,
        ReloadStatus reloadStatus,
        ClusterView.@Nullable Status clusterStatus) {

    /** The statistics of the guard of the resource {@code name}. */
    public record ResourceStats(String name, Stats stats) {}

    /** Reads the current statistics of the application that {@code ruleManager} manages. */
    public static MetricsSnapshot capture(RuleManager ruleManager) {
        Sluice sluice = ruleManager.getSluice();
        Monitor monitor = sluice.monitor();
        ClusterView cluster = monitor.getCluster();
        return new MetricsSnapshot(
                monitor.getGuards().stream()
                        .map(guard -> new ResourceStats(guard.getName(), guard.stats()))
                        .toList(),
                monitor.getAllRuleStats(),
                sluice.rules().getGlobalConfig().enabled(),
                ruleManager.getStatus(),
                cluster == null ? null : cluster.getStatus());
    }
}
