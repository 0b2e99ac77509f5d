package io.sluice.internal.admission;

import io.sluice.Call;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.plan.CompiledRule;
import io.sluice.internal.plan.MatchedRules;
import io.sluice.internal.state.LimiterState;
import io.sluice.rule.Rule.Priority;
import java.util.Arrays;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The rules that match a call, and the limiter state of each, in lock order. It is immutable, and normally shared by all
 * calls that match the same rules. The state of an admitted call is in its {@link DefaultPermit}.
 *
 * <p>A <em>template</em> omits the state of its one rule with {@code per}, so that all keys share it and a call allocates
 * no path. The methods take that state as {@code keyedState}. A <em>resolved</em> path has all its states, and ignores
 * the argument.
 */
public final class AdmissionPath implements PermitIssuer {
    private static final int RESOLVED = -1;

    private final AdmissionContext context;
    private final MatchedRules matchedRules;
    private final CompiledRule[] rules;
    private final LimiterState[] states;

    /** Null if every cost is 1. */
    private final long @Nullable [] costs;

    private final Priority priority;

    /** The index of the omitted state, or {@link #RESOLVED}. */
    private final int keyedIndex;

    private final boolean leasable;
    private final boolean clustered;
    private final boolean loadShedding;
    private final boolean breaker;
    private final boolean shadowRules;
    private final boolean observesOutcomes;
    private final boolean onlyPlainRule;
    private final boolean onlyKeyedRule;
    private final @Nullable StripedLeasePool leasePool;
    private final @Nullable RejectionCache rejectionCache;

    private AdmissionPath(
            AdmissionContext context,
            MatchedRules matchedRules,
            LimiterState[] states,
            long @Nullable [] costs,
            int keyedIndex,
            boolean shared) {
        this.context = context;
        this.matchedRules = matchedRules;
        this.states = states;
        this.costs = costs;
        this.keyedIndex = keyedIndex;
        rules = matchedRules.getRules();
        priority = matchedRules.getPriority();
        clustered = matchedRules.isClustered();
        loadShedding = matchedRules.isLoadShedding();
        breaker = matchedRules.hasBreaker();
        shadowRules = matchedRules.hasShadowRules();
        observesOutcomes = matchedRules.observesOutcomes();
        onlyPlainRule = rules.length == 1 && rules[0].getRole() == CompiledRule.Role.PRIMARY && !observesOutcomes;
        leasable = shared && !clustered && Stream.of(rules).allMatch(AdmissionPath::allowsLeases);
        leasePool = leasable && keyedIndex == RESOLVED ? new StripedLeasePool() : null;
        // A key counts its own rejections, which takes its lock.
        rejectionCache = shared && !clustered && matchedRules.getKeyedRuleCount() == 0 ? new RejectionCache() : null;
        onlyKeyedRule = rules.length == 1
                && keyedIndex == 0
                && rules[0].getRole() == CompiledRule.Role.PRIMARY
                && !(clustered || loadShedding || shadowRules)
                && context.plan().getSlowCallThresholdNanos() == Long.MAX_VALUE;
    }

    /** Returns the path that all calls share, or null if {@code matchedRules} needs a path for each call. */
    static @Nullable AdmissionPath createShared(AdmissionContext context, MatchedRules matchedRules) {
        if (matchedRules.hasCostAttribute() || matchedRules.getKeyedRuleCount() > 1) {
            return null;
        }
        CompiledRule[] rules = matchedRules.getRules();
        LimiterState[] states = new LimiterState[rules.length];
        int keyedIndex = RESOLVED;
        for (int i = 0; i < rules.length; i++) {
            if (rules[i].isKeyed()) {
                keyedIndex = i;
            } else {
                states[i] = rules[i].getState(Call.EMPTY);
            }
        }
        return new AdmissionPath(context, matchedRules, states, null, keyedIndex, true);
    }

    /** Returns a resolved path with the keys and costs of {@code call}. */
    static AdmissionPath createForCall(AdmissionContext context, MatchedRules matchedRules, Call call) {
        CompiledRule[] rules = matchedRules.getRules();
        String[] keys = new String[rules.length];
        for (int i = 0; i < rules.length; i++) {
            keys[i] = rules[i].isKeyed() ? rules[i].computeKey(call) : "";
        }
        long[] costs = null;
        if (matchedRules.hasCostAttribute()) {
            costs = new long[rules.length];
            Arrays.setAll(costs, i -> rules[i].computeCost(call));
        }
        // All attributes are read first, because a new key counts as expired until the call has used it.
        LimiterState[] states = new LimiterState[rules.length];
        for (int i = 0; i < rules.length; i++) {
            states[i] = rules[i].getState(keys[i]);
        }
        return new AdmissionPath(context, matchedRules, states, costs, RESOLVED, false);
    }

    @Override
    public AdmissionPath getPath() {
        return this;
    }

    public AdmissionContext getContext() {
        return context;
    }

    public int getRuleCount() {
        return rules.length;
    }

    public CompiledRule getRule(int index) {
        return rules[index];
    }

    public LimiterState getState(int index, @Nullable LimiterState keyedState) {
        return keyedState != null && index == keyedIndex ? keyedState : states[index];
    }

    /** Returns a state of a resolved path. */
    public LimiterState getState(int index) {
        return states[index];
    }

    public long getCost(int index) {
        return costs == null ? 1 : costs[index];
    }

    /** Returns whether a rule has {@code scope=cluster}. */
    public boolean isClustered() {
        return clustered;
    }

    /** Returns the state that this template omits for {@code call}, or null if the path is resolved. */
    public @Nullable LimiterState findKeyedState(Call call) {
        return isTemplate() ? rules[keyedIndex].getState(call) : null;
    }

    /** Returns this path with all its states. */
    public AdmissionPath resolveKey(@Nullable LimiterState keyedState) {
        return isTemplate()
                ? new AdmissionPath(context, matchedRules, getStates(keyedState), null, RESOLVED, false)
                : this;
    }

    /** Lets the load shedders read their sensors, which may be slow. The path is not locked. */
    public void pollSensors(@Nullable LimiterState keyedState) {
        for (int i = 0; loadShedding && i < states.length; i++) {
            for (Limit limit = getState(i, keyedState).getLimits(); limit != null; limit = limit.getNext()) {
                if (limit instanceof LoadShedder shedder) {
                    shedder.pollSensor();
                }
            }
        }
    }

    /** Locks all states, or none if it throws. */
    public void lock(@Nullable LimiterState keyedState) {
        int lockedCount = 0;
        try {
            for (; lockedCount < states.length; lockedCount++) {
                getState(lockedCount, keyedState).lock();
            }
        } catch (Throwable failure) {
            while (lockedCount > 0) {
                getState(--lockedCount, keyedState).unlockUnmodified();
            }
            throw failure;
        }
    }

    /** Reads the clock for a new call, and lets the tables of its keys start a sweep if one is due. */
    public long readClock() {
        long nowNanos = context.clock().readNanos();
        for (CompiledRule rule : rules) {
            rule.observeTime(nowNanos);
        }
        return nowNanos;
    }

    /** Unlocks all states, then dispatches breaker events. {@code modified} invalidates cached rejections. */
    public void unlock(@Nullable LimiterState keyedState, boolean modified) {
        for (int i = 0; i < states.length; i++) {
            if (modified) {
                getState(i, keyedState).unlock();
            } else {
                getState(i, keyedState).unlockUnmodified();
            }
        }
        if (breaker) {
            context.breakerEvents().dispatchEvents();
        }
    }

    /** Returns whether a key was evicted or the rules were reloaded. The path is locked. */
    public boolean isStale(@Nullable LimiterState keyedState) {
        for (int i = 0; i < states.length; i++) {
            if (getState(i, keyedState).isRemoved()) {
                return true;
            }
        }
        return !context.version().isActive();
    }

    /** Evaluates the head waiter of each state again. The path is not locked. */
    public void notifyWaiters(@Nullable LimiterState keyedState) {
        context.waiterNotifier().notifyWaiters(states, keyedState);
    }

    Priority getPriority() {
        return priority;
    }

    boolean isTemplate() {
        return keyedIndex != RESOLVED;
    }

    /** Returns whether there is one rule, which counts the call and needs no outcome. */
    boolean hasOnlyPlainRule() {
        return onlyPlainRule;
    }

    /** Returns whether this is a template of one rule, enforced on this node, with no load shedder or slow-call breaker. */
    boolean hasOnlyKeyedRule() {
        return onlyKeyedRule;
    }

    boolean hasShadowRules() {
        return shadowRules;
    }

    /** Returns whether a limit needs the outcome and the end time of each call. */
    boolean observesOutcomes() {
        return observesOutcomes;
    }

    boolean isLoadShedding() {
        return loadShedding;
    }

    /** Returns whether calls may use leases. On a template, only those of hot keys do. */
    boolean isLeasable() {
        return leasable;
    }

    @Nullable
    StripedLeasePool findLeasePool() {
        return leasePool;
    }

    @Nullable
    RejectionCache findRejectionCache() {
        return rejectionCache;
    }

    /** Returns a resolved path with its own lease pool, which all calls of one hot key share. */
    AdmissionPath createHotKeyPath(LimiterState keyedState) {
        return new AdmissionPath(context, matchedRules, getStates(keyedState), null, RESOLVED, true);
    }

    /** Makes the next modification of any state change {@link #sumStateVersions}. The path is locked, and has no keys. */
    void watchStates() {
        for (LimiterState state : states) {
            state.watchModifications();
        }
    }

    /** Returns a number that changes when a watched state is modified. The path has no keys. */
    long sumStateVersions() {
        long sum = 0;
        for (CompiledRule rule : rules) {
            sum += rule.getRuleState().getUnkeyedVersion();
        }
        return sum;
    }

    private LimiterState[] getStates(@Nullable LimiterState keyedState) {
        if (!isTemplate()) {
            return states;
        }
        LimiterState[] resolved = states.clone();
        resolved[keyedIndex] = getState(keyedIndex, keyedState);
        return resolved;
    }

    private static boolean allowsLeases(CompiledRule rule) {
        return rule.getRole() != CompiledRule.Role.YIELDING
                && !rule.getBoundRule().refundsSuccesses();
    }
}
