package io.sluice.internal.cluster;

import io.sluice.InvalidRulesException;
import io.sluice.Rules;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.limit.FailClosedLimit;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.state.RuleScope;
import io.sluice.rule.GlobalConfig;
import io.sluice.rule.Rule;
import io.sluice.rule.Rule.SharedScope;
import io.sluice.rule.ValidationError;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.ClusterView;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.NodeShare;
import java.util.List;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * The status of this node in its cluster, as the scope of its shared rules. When the status changes, those rules are
 * bound again as in a reload. Ordinary local limits then enforce a split or an outage policy, and a call checks neither.
 */
public record ClusterSnapshot(
        GlobalConfig.Cluster settings,
        ClusterStore store,
        UsageReporter reporter,
        boolean available,
        NodeShare share,
        long cacheEpoch)
        implements RuleScope {
    private static final String URI_PROPERTY = "sluice.cluster.uri";

    /**
     * Returns the scope for the shared rules of {@code rules}: {@link RuleScope#NODE} without a cluster,
     * {@code previous} if the cluster settings are unchanged, and otherwise a snapshot of a newly opened store.
     *
     * @param statusListener runs when the store's status may have changed, and must not block
     * @throws InvalidRulesException if no store can be opened with the settings
     */
    public static RuleScope resolveScope(
            Rules rules, RuleScope previous, Runnable statusListener, EngineClock clock, EngineExecutors executors) {
        GlobalConfig config = rules.getGlobalConfig();
        GlobalConfig.Cluster settings = config.enabled() ? config.cluster() : null;
        if (settings == null) {
            return NODE;
        }
        if (previous instanceof ClusterSnapshot snapshot && snapshot.settings.equals(settings)) {
            return previous;
        }
        try {
            ClusterStore.Provider provider = ServiceLoader.load(
                            ClusterStore.Provider.class, ClusterStore.class.getClassLoader())
                    .findFirst()
                    .orElseThrow(() -> new ClusterStoreException(
                            "requires a cluster store implementation; add io.sluice:sluice-redis"));
            UsageReporter reporter = previous instanceof ClusterSnapshot snapshot
                            && snapshot.settings.name().equals(settings.name())
                    ? snapshot.reporter
                    : new UsageReporter(clock, executors);
            ClusterStore store = provider.open(settings, findStore(previous), () -> {
                statusListener.run();
                reporter.scheduleStep();
            });
            reporter.setStore(store);
            return readSnapshot(settings, store, reporter);
        } catch (ClusterStoreException e) {
            throw new InvalidRulesException(List.of(
                    new ValidationError(URI_PROPERTY, rules.getOrigin(URI_PROPERTY), String.valueOf(e.getMessage()))));
        }
    }

    /** Returns {@code scope} with the store's current status. */
    public static RuleScope refreshScope(RuleScope scope) {
        return scope instanceof ClusterSnapshot snapshot
                ? readSnapshot(snapshot.settings, snapshot.store, snapshot.reporter)
                : scope;
    }

    /** Returns the store of {@code scope}, or null for {@link RuleScope#NODE}. */
    public static @Nullable ClusterStore findStore(RuleScope scope) {
        return scope instanceof ClusterSnapshot snapshot ? snapshot.store : null;
    }

    /** Clears the rate usage and the ban of {@code key} in the store, after the recovery if it is unavailable. */
    public void resetKey(Rule rule, String key) {
        if (rule.rateConfig() != null) {
            reporter.resetKey(new LimiterKey(rule, key));
        }
    }

    @Override
    public boolean isClustered(Rule rule) {
        return rule.sharedScope() != SharedScope.SPLIT;
    }

    @Override
    public boolean isEnforcedRemotely(Rule rule) {
        return available && isClustered(rule);
    }

    @Override
    public Rule.@Nullable RateConfig getEffectiveRates(Rule rule) {
        if (isEnforcedRemotely(rule)) {
            return rule.rateConfig();
        }
        return isSplittable(rule) ? LimitSplitter.splitRates(rule.rateConfig(), share) : null;
    }

    @Override
    public Rule.@Nullable Concurrency getEffectiveConcurrency(Rule rule) {
        if (isEnforcedRemotely(rule)) {
            return rule.concurrency();
        }
        return isSplittable(rule) ? LimitSplitter.splitConcurrency(rule.concurrency(), share) : null;
    }

    @Override
    public @Nullable Limit prependScopeLimit(Rule rule, @Nullable Limit localChain) {
        if (isEnforcedRemotely(rule)) {
            return new ClusterLimit(rule, this).prependTo(localChain);
        }
        Limit chain = isClustered(rule) && rule.rateConfig() != null
                ? new OutageLimit(rule, this).prependTo(localChain)
                : localChain;
        if (rule.sharedScope() == SharedScope.CLUSTER_OR_SPLIT) {
            return InsufficientShareLimit.prependIfNeeded(rule, share, chain);
        }
        return rule.sharedScope() == SharedScope.CLUSTER_OR_REJECT ? new FailClosedLimit().prependTo(chain) : chain;
    }

    @Override
    public LimitChain exportRateUsage(
            LimitChain chain, Rule successor, RuleScope successorScope, long startEpochNanos) {
        return UsageMigration.exportRateUsage(
                chain, successorScope.isClustered(successor), getShareRatio(successorScope), startEpochNanos);
    }

    @Override
    public void importRateUsage(LimitChain chain, LimitChain previous, Rule predecessor, RuleScope predecessorScope) {
        UsageMigration.importRateUsage(
                chain, previous, predecessorScope.isClustered(predecessor), getShareRatio(predecessorScope));
    }

    private static ClusterSnapshot readSnapshot(
            GlobalConfig.Cluster settings, ClusterStore store, UsageReporter reporter) {
        ClusterView.Status status = store.getStatus();
        return new ClusterSnapshot(
                settings, store, reporter, status.isAvailable(), status.share(), store.getCacheEpoch());
    }

    private static boolean isSplittable(Rule rule) {
        return rule.sharedScope() == SharedScope.SPLIT || rule.sharedScope() == SharedScope.CLUSTER_OR_SPLIT;
    }

    /** Returns the fraction of the configured limits that this node enforces for a rule that it enforces locally. */
    private static double getShareRatio(RuleScope scope) {
        return scope instanceof ClusterSnapshot snapshot ? snapshot.share.getRatio() : 1;
    }
}
