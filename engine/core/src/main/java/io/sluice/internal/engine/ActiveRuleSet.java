package io.sluice.internal.engine;

import io.sluice.Rules;
import io.sluice.internal.cluster.ClusterSnapshot;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.queue.WaitQueueScheduler;
import io.sluice.internal.state.RuleScope;
import io.sluice.internal.state.StateContext;
import io.sluice.internal.table.KeyTable;
import io.sluice.spi.ClusterStore;
import java.util.Set;

/**
 * Holds the active {@link RuleSetVersion}, and replaces it atomically when the rules or the cluster's status change.
 *
 * <p>A new version is bound under the bind lock. The swap then takes the scheduler lock, deactivates the old version,
 * activates each rule and publishes the new version. A call that finds its version inactive waits for that lock.
 */
final class ActiveRuleSet {
    private final StateContext stateContext;
    private final WaitQueueScheduler scheduler;
    private final EngineExecutors executors;

    /** A status change takes only this lock and not the reload monitor, so it never waits for a slow validator. */
    private final Object bindLock = new Object();

    /** Written under both {@link #bindLock} and, after construction, the scheduler lock. */
    private volatile RuleSetVersion version;

    ActiveRuleSet(Rules rules, StateContext stateContext, WaitQueueScheduler scheduler, EngineExecutors executors) {
        this.stateContext = stateContext;
        this.scheduler = scheduler;
        this.executors = executors;
        // The store can report a status change at once. The lock delays the refresh until the first version exists.
        synchronized (bindLock) {
            RuleScope sharedScope = resolveScope(rules, RuleScope.NODE);
            RuleSetVersion first = new RuleSetVersion(rules, sharedScope, stateContext, null);
            first.activateRules();
            version = first;
        }
    }

    Rules getRules() {
        return version.getRules();
    }

    /** Returns the active version, and waits for a swap that is in progress. */
    RuleSetVersion getVersion() {
        RuleSetVersion current = version;
        return current.isActive() ? current : scheduler.callExclusively(() -> version);
    }

    /** Opens a cluster store if {@code rules} needs a new one. A closed engine opens none. */
    @GuardedByLock("the reload monitor")
    RuleScope resolveSharedScope(Rules rules) {
        RuleScope current = version.getSharedScope();
        return scheduler.isOpen() ? resolveScope(rules, current) : current;
    }

    /** Activates {@code rules}, evicts the keys above a lowered {@code max-keys}, and closes a replaced store. */
    @GuardedByLock("the reload monitor")
    void replaceRules(Rules rules, RuleScope sharedScope) {
        ClusterStore previousStore = ClusterSnapshot.findStore(version.getSharedScope());
        Set<KeyTable<?>> previousTables = version.getKeyTables();
        Set<KeyTable<?>> tables = swapVersion(rules, sharedScope).getKeyTables();
        previousTables.stream().filter(table -> !tables.contains(table)).forEach(KeyTable::close);
        tables.forEach(KeyTable::evictExcessEntries);
        ClusterStore store = ClusterSnapshot.findStore(sharedScope);
        if (previousStore != null && (store == null || !store.equals(previousStore))) {
            previousStore.close();
        }
    }

    /** Binds the shared rules again if the cluster's status has changed. */
    void refreshClusterScope() {
        synchronized (bindLock) {
            RuleScope scope = version.getSharedScope();
            if (!scope.equals(ClusterSnapshot.refreshScope(scope))) {
                swapVersion(version.getRules(), scope);
            }
        }
    }

    /** Closes the store, after which the {@code on-outage} policies decide. */
    @GuardedByLock("the reload monitor")
    void closeClusterStore() {
        if (ClusterSnapshot.findStore(version.getSharedScope()) instanceof ClusterStore store) {
            store.close();
            refreshClusterScope();
        }
    }

    private RuleSetVersion swapVersion(Rules rules, RuleScope sharedScope) {
        synchronized (bindLock) {
            RuleSetVersion previous = version;
            RuleSetVersion next =
                    new RuleSetVersion(rules, ClusterSnapshot.refreshScope(sharedScope), stateContext, previous);
            scheduler.swapRules(() -> {
                previous.deactivate();
                next.activateRules();
                version = next;
            });
            return next;
        }
    }

    private RuleScope resolveScope(Rules rules, RuleScope previous) {
        return ClusterSnapshot.resolveScope(
                rules, previous, this::scheduleScopeRefresh, stateContext.clock(), executors);
    }

    private void scheduleScopeRefresh() {
        var _ = executors.schedule(this::refreshClusterScope, 0);
    }
}
