package io.sluice.internal.state;

import io.sluice.Monitor;
import io.sluice.Outcome;
import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.limit.CompletionListener;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.Limit.CallResult;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LimitLayout;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.Migratable;
import io.sluice.internal.limit.RateMigration;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.limit.factory.LimitFactory;
import io.sluice.internal.metrics.BreakerEvents;
import io.sluice.rule.Attribute;
import io.sluice.rule.Rule;
import io.sluice.stats.BreakerState;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One version of a rule, bound to its scope and its {@link RuleState}. It creates and migrates limit chains.
 *
 * <p>A rule with {@code yield-to} is bound twice. Its <em>yield meter</em> has the rates and the concurrency limit, and
 * measures the resources that the rule yields to. Its primary binding has the other limits.
 */
public final class BoundRule {
    private final Rule rule;
    private final RuleState ruleState;
    private final RuleScope scope;
    private final StateContext context;
    private final LimitFactory limitFactory;
    private final CircuitBreaker.Context unkeyedBreakerContext;
    private final Rule.@Nullable RateConfig rateConfig;
    private final boolean clustered;
    private final boolean enforcedRemotely;
    private final boolean loadShedding;
    private final boolean observesCompletions;
    private final boolean observesRejections;
    private final boolean refundsSuccesses;

    private final @Nullable KeyTotals keyTotals;
    private final RetentionPolicy retentionPolicy;
    private final int slotCount;

    /** Null if each key needs a chain of its own. */
    private final @Nullable StateBinding sharedBinding;

    private volatile boolean replaced;

    // Both are written before RuleState publishes the version that makes them relevant.
    private long activatedAtNanos;
    private long replacedAtNanos;

    private record BreakerContext(
            BreakerEvents events,
            String ruleId,
            @Nullable Supplier<String> key,
            @Nullable KeyTotals totals) implements CircuitBreaker.Context {
        @Override
        public long incrementEpoch() {
            return events.incrementEpoch();
        }

        @Override
        public void publishTransition(BreakerState from, BreakerState to) {
            if (totals != null) {
                totals.recordBreakerTransition(from, to);
            }
            events.bufferEvent(new Monitor.BreakerChange(ruleId, key == null ? null : key.get(), from, to));
        }
    }

    public BoundRule(Rule rule, boolean yieldMeter, RuleState ruleState, RuleScope scope, StateContext context) {
        this.rule = rule;
        this.ruleState = ruleState;
        this.scope = scope;
        this.context = context;
        clustered = scope.isClustered(rule);
        enforcedRemotely = scope.isEnforcedRemotely(rule);
        boolean metersTraffic = yieldMeter || rule.yieldTo().isEmpty();
        rateConfig = metersTraffic ? scope.getEffectiveRates(rule) : null;
        limitFactory = new LimitFactory(
                rule,
                enforcedRemotely ? null : rateConfig,
                metersTraffic ? scope.getEffectiveConcurrency(rule) : null,
                yieldMeter,
                context.sensors(),
                context.clock().getStartEpochNanos());
        unkeyedBreakerContext = new BreakerContext(context.breakerEvents(), rule.id(), null, null);
        loadShedding = limitFactory.hasCapability(LoadShedder.class);
        observesCompletions = limitFactory.hasCapability(CompletionListener.class);
        refundsSuccesses = rateConfig != null && rateConfig.failuresOnly();
        observesRejections =
                loadShedding || (rateConfig != null && rateConfig.banDuration().isPositive());
        keyTotals = ruleState.findKeyTotals();
        LimitLayout layout = new LimitLayout();
        Limit prototype = createChain(null, 0, layout);
        retentionPolicy = new RetentionPolicy(prototype, layout, keyTotals != null, loadShedding, enforcedRemotely);
        slotCount = layout.getSlotCount();
        sharedBinding = isShareable(prototype) ? new StateBinding(this, prototype, null, 0, 0, 0) : null;
    }

    /** Returns the attributes of the rule's {@code per} property, or an empty list if it has none. */
    public static List<Attribute> getKeyAttributes(Rule rule) {
        Rule.Keying keying = rule.keying();
        return keying == null ? List.of() : keying.attributes();
    }

    public Rule getRule() {
        return rule;
    }

    public RuleState getRuleState() {
        return ruleState;
    }

    public RuleScope getScope() {
        return scope;
    }

    /** See {@link EngineClock#getStartEpochNanos}. */
    public long getStartEpochNanos() {
        return context.clock().getStartEpochNanos();
    }

    /** Returns the rates that apply to this node's calls, or null if none apply. */
    public Rule.@Nullable RateConfig getRateConfig() {
        return rateConfig;
    }

    /** See {@link RuleScope#isClustered}. */
    public boolean isClustered() {
        return clustered;
    }

    /** See {@link RuleScope#isEnforcedRemotely}. */
    public boolean isEnforcedRemotely() {
        return enforcedRemotely;
    }

    /** Returns whether the rule has {@code concurrency=auto} or a {@code max-*} threshold. */
    public boolean isLoadShedding() {
        return loadShedding;
    }

    /** Returns whether a limit of the rule needs each call's outcome: a {@link CompletionListener} or a refund. */
    public boolean observesOutcomes() {
        return observesCompletions || refundsSuccesses;
    }

    /** Returns whether a rejection changes a limit of the rule: a ban or a {@link LoadShedder}. */
    public boolean observesRejections() {
        return observesRejections;
    }

    /** Returns whether the rule has {@code counts=failures}. */
    public boolean refundsSuccesses() {
        return refundsSuccesses;
    }

    /** Returns whether a call that ended with {@code outcome} gets its cost refunded. */
    public boolean isRefundable(Outcome outcome) {
        return refundsSuccesses && isSuccess(outcome);
    }

    /** Returns whether {@code counts=failures} does not count a call that ended with {@code outcome}. */
    public boolean isSuccess(Outcome outcome) {
        return outcome.kind() == Outcome.Kind.SUCCESS
                && outcome.status() < 400
                && classifyOutcome(outcome) == CallResult.SUCCESS;
    }

    /** Applies the rule's {@code failure-status} to {@code outcome}. */
    public CallResult classifyOutcome(Outcome outcome) {
        boolean statusDecides = outcome.status() != 0 && !rule.failureStatuses().isEmpty();
        if (statusDecides && rule.failureStatuses().contains(outcome.status())) {
            return CallResult.FAILURE;
        }
        return switch (outcome.kind()) {
            case SUCCESS -> CallResult.SUCCESS;
            case FAILURE -> statusDecides ? CallResult.SUCCESS : CallResult.FAILURE;
            case IGNORED -> CallResult.IGNORED;
        };
    }

    /** Makes this the current version of its {@link RuleState}, unless it already is. */
    public void activate() {
        if (ruleState.findCurrentRule() != this) {
            activatedAtNanos = context.clock().readNanos();
            if (ruleState.findCurrentRule() instanceof BoundRule previous) {
                previous.replacedAtNanos = activatedAtNanos;
            }
            ruleState.setCurrentRule(this);
        }
    }

    /** Returns the latest time at which a call can have been admitted under this version. */
    public long getLatestAdmissionNanos(long nowNanos) {
        return replaced ? Math.min(replacedAtNanos, nowNanos) : nowNanos;
    }

    boolean isReplaced() {
        return replaced;
    }

    long readLatestAdmissionNanos() {
        return getLatestAdmissionNanos(context.clock().readNanos());
    }

    void markReplaced() {
        replaced = true;
    }

    /** Returns null for a rule without {@code per}. */
    @Nullable
    KeyTotals findKeyTotals() {
        return keyTotals;
    }

    RetentionPolicy getRetentionPolicy() {
        return retentionPolicy;
    }

    /** Returns the number of {@link LimitData} slots of each key. */
    int getSlotCount() {
        return slotCount;
    }

    @Nullable
    StateBinding findSharedBinding() {
        return sharedBinding;
    }

    /** Returns the chain of a new key, with no usage since this version was activated. {@code key} decodes the key. */
    @Nullable
    Limit createLimits(@Nullable Supplier<String> key) {
        return createLimits(key, activatedAtNanos);
    }

    /** Creates a chain that continues the usage of {@code previous} from the time {@code predecessor} was replaced. */
    LimitChain migrateLimits(@Nullable Supplier<String> key, LimitChain previous, BoundRule predecessor) {
        long timestampNanos = predecessor.replacedAtNanos;
        LimitChain chain = resetRateLimits(key, previous, timestampNanos);
        retentionPolicy.recordAdmission(
                chain.data(), predecessor.retentionPolicy.getLastAdmissionNanos(previous.data()));
        scope.importRateUsage(chain, previous, predecessor.rule, predecessor.scope);
        if (enforcedRemotely) {
            return chain;
        }
        LimitChain origin = predecessor.scope.exportRateUsage(previous, rule, scope, getStartEpochNanos());
        return new LimitChain(RateMigration.migrateRates(chain, origin, timestampNanos), chain.data());
    }

    /** Creates a chain with no rate usage and no ban. The other limits keep their state from {@code previous}. */
    LimitChain resetRateLimits(@Nullable Supplier<String> key, LimitChain previous, long nowNanos) {
        Limit chain = createLimits(key, nowNanos);
        for (Limit limit = chain; limit != null && previous.head() != null; limit = limit.getNext()) {
            if (limit instanceof Migratable migratable) {
                migratable.migrateFrom(previous.head(), nowNanos);
            }
        }
        return new LimitChain(chain, previous.data().createEmptyCopy(slotCount));
    }

    private @Nullable Limit createLimits(@Nullable Supplier<String> key, long nowNanos) {
        return sharedBinding != null ? sharedBinding.limits() : createChain(key, nowNanos, new LimitLayout());
    }

    private @Nullable Limit createChain(@Nullable Supplier<String> key, long nowNanos, LimitLayout layout) {
        CircuitBreaker.Context breakerContext = key == null || rule.breaker() == null
                ? unkeyedBreakerContext
                : new BreakerContext(context.breakerEvents(), rule.id(), key, keyTotals);
        return scope.prependScopeLimit(rule, limitFactory.createChain(breakerContext, nowNanos, layout));
    }

    private static boolean isShareable(@Nullable Limit chain) {
        return chain == null || (chain.isShareable() && isShareable(chain.getNext()));
    }
}
