package io.sluice.internal.engine;

import io.sluice.Monitor;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.RetainedRateLimit;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.plan.RuleSetVersion;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.KeyTotals;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.NotableKeys;
import io.sluice.internal.state.Reservations;
import io.sluice.internal.state.RuleState;
import io.sluice.internal.state.WaitQueueView;
import io.sluice.internal.table.KeyTable;
import io.sluice.rule.Rule;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Usage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Collects the statistics of one {@link RuleState}, locking one limiter state at a time. Of a rule with {@code per} it
 * reads the totals, the {@link NotableKeys} and a sample of bounded size, so the most utilized key is approximate.
 */
final class RuleStatsCollector {
    /** Lets the calls in flight break ties in utilization, for rules that only limit concurrency. */
    private static final double IN_FLIGHT_WEIGHT = 1e-9;

    private final RuleState ruleState;
    private final EngineClock clock;
    private long admittedCount;
    private long inFlight;
    private long waiterCount;
    private BreakerState worstBreakerState = BreakerState.CLOSED;
    private @Nullable LimiterState mostUtilizedState;
    private double maxUtilization = -1;

    private RuleStatsCollector(RuleState ruleState, EngineClock clock) {
        this.ruleState = ruleState;
        this.clock = clock;
        long nowNanos = clock.readNanos();
        if (ruleState.findKeyTotals() instanceof KeyTotals totals) {
            readKeys(nowNanos);
            admittedCount = totals.getAdmittedCount();
            inFlight = totals.getInFlight();
            worstBreakerState = totals.getWorstBreakerState();
        } else {
            LimiterState state = ruleState.getUnkeyedState();
            state.runLocked(() -> readUnkeyedState(state, nowNanos));
        }
    }

    static Monitor.RuleStats collectStats(RuleSetVersion version, Rule rule, EngineClock clock) {
        RuleState ruleState = version.getPrimaryRule(rule).getRuleState();
        RuleStatsCollector primary = new RuleStatsCollector(ruleState, clock);
        List<Usage> usages = primary.readUsages();
        long waiterCount = primary.waiterCount;
        if (version.findYieldMeter(rule) instanceof BoundRule yieldMeter) {
            RuleStatsCollector measured = new RuleStatsCollector(yieldMeter.getRuleState(), clock);
            usages.addAll(0, measured.readUsages());
            waiterCount += measured.waiterCount;
        }
        KeyTable<LimiterState> keyTable = ruleState.findKeyTable();
        return new Monitor.RuleStats(
                version.getPrimaryRule(rule).getRule(),
                primary.admittedCount,
                ruleState.getFailedCount(),
                primary.inFlight,
                waiterCount,
                List.copyOf(usages),
                rule.breaker() == null ? null : primary.worstBreakerState,
                keyTable == null ? 0 : keyTable.getEntryCount(),
                keyTable == null ? 0 : keyTable.getDroppedCount());
    }

    private void readUnkeyedState(LimiterState state, long nowNanos) {
        addWaiters(state);
        compareUtilization(state, nowNanos);
        admittedCount = state.getAdmittedCount();
        inFlight = state.getInFlight();
        if (Limit.findFirst(state.getLimits(), CircuitBreaker.class) instanceof CircuitBreaker breaker) {
            worstBreakerState = breaker.getState();
        }
    }

    /** Locking a key revokes its leases, which adds their calls to the totals. */
    private void readKeys(long nowNanos) {
        NotableKeys<LimiterState> notableKeys = ruleState.getNotableKeys();
        Consumer<LimiterState> comparison = state -> state.runLocked(() -> compareUtilization(state, nowNanos));
        notableKeys.forEachReservedKey(state -> state.runLocked(() -> {
            addWaiters(state);
            compareUtilization(state, nowNanos);
        }));
        notableKeys.forEachCandidate(comparison);
        ruleState.getKeyTable().forEachInSample(comparison);
        if (mostUtilizedState != null) {
            notableKeys.offerCandidate(mostUtilizedState);
        }
    }

    private void addWaiters(LimiterState state) {
        waiterCount += state.findWaitQueue() instanceof WaitQueueView queue ? queue.getWaiterCount() : 0;
        if (state.findReservations() instanceof Reservations reservations) {
            reservations.unlistIfUnused();
        }
    }

    private void compareUtilization(LimiterState state, long nowNanos) {
        if (state.isRemoved()) {
            return;
        }
        if (Limit.findFirst(state.getLimits(), CircuitBreaker.class) instanceof CircuitBreaker breaker) {
            breaker.recordOverdueCalls(nowNanos);
        }
        Limit activeLimits = RetainedRateLimit.skipAll(state.getLimits());
        double utilization =
                Limit.getChainUtilization(activeLimits, state, nowNanos) + state.getInFlight() * IN_FLIGHT_WEIGHT;
        if (utilization > maxUtilization) {
            maxUtilization = utilization;
            mostUtilizedState = state;
        }
    }

    /** Returns the usage of each limit of the most utilized key, or of an unused key if none is tracked. */
    private List<Usage> readUsages() {
        LimiterState state =
                mostUtilizedState != null ? mostUtilizedState : new LimiterState(ruleState.getCurrentRule());
        List<Usage> usages = new ArrayList<>();
        state.runLocked(() -> {
            for (Limit limit = state.getLimits(); limit != null; limit = limit.getNext()) {
                if (limit.getUsage(state, clock.readNanos(), state.getInFlight()) instanceof Usage usage) {
                    usages.add(usage);
                }
            }
        });
        return usages;
    }
}
