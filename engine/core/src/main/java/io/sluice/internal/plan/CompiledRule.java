package io.sluice.internal.plan;

import io.sluice.Call;
import io.sluice.Monitor;
import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.internal.metrics.RejectionCounter;
import io.sluice.internal.metrics.RejectionLog;
import io.sluice.internal.state.BoundRule;
import io.sluice.internal.state.KeyNormalizer;
import io.sluice.internal.state.LimiterState;
import io.sluice.internal.state.RuleState;
import io.sluice.internal.table.KeyTable;
import io.sluice.rule.Attribute;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.stats.Usage;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/** One rule as one guard applies it: which calls it matches, their key and cost, and where its rejections are counted. */
public final class CompiledRule {
    private final BoundRule boundRule;
    private final Rule rule;
    private final RuleState ruleState;
    private final @Nullable KeyTable<LimiterState> keyTable;
    private final Role role;
    private final GuardContext guard;
    private final AttributeReader attributeReader;
    private final boolean shadow;
    private final boolean enforced;
    private final boolean conditional;
    private final boolean keyed;
    private final boolean ignoreCase;
    private final Attribute[] keyAttributes;
    private final @Nullable Attribute costAttribute;
    private final AtomicReferenceArray<@Nullable RejectionCounter> rejectionCounters =
            new AtomicReferenceArray<>(Reason.values().length);

    /** How the guard's calls relate to the rule's limiter state. */
    public enum Role {
        /** The calls are checked against the limits, and consume from them. */
        PRIMARY,
        /** The calls are checked against the limits, and consume nothing. They yield to other resources. */
        YIELDING,
        /** The calls consume from the limits without a check. Other resources yield to them. */
        MEASURED
    }

    CompiledRule(BoundRule boundRule, Role role, GuardContext guard, AttributeReader attributeReader) {
        this.boundRule = boundRule;
        this.role = role;
        this.guard = guard;
        this.attributeReader = attributeReader;
        rule = boundRule.getRule();
        ruleState = boundRule.getRuleState();
        keyTable = ruleState.findKeyTable();
        shadow = rule.mode() == Rule.Mode.SHADOW;
        enforced = role != Role.MEASURED && !shadow;
        Rule.Conditions conditions = rule.conditions();
        conditional = role != Role.MEASURED
                && !(conditions.when().isEmpty() && conditions.unless().isEmpty());
        Rule.Keying keying = rule.keying();
        keyed = keying != null;
        ignoreCase = keying != null && keying.ignoreCase();
        keyAttributes = BoundRule.getKeyAttributes(rule).toArray(Attribute[]::new);
        costAttribute =
                boundRule.getRateConfig() instanceof Rule.RateConfig rateConfig ? rateConfig.costAttribute() : null;
    }

    public BoundRule getBoundRule() {
        return boundRule;
    }

    public Rule getRule() {
        return rule;
    }

    public RuleState getRuleState() {
        return ruleState;
    }

    /** See {@link KeyTable#observeTime}. */
    public void observeTime(long nowNanos) {
        if (keyTable != null) {
            keyTable.observeTime(nowNanos);
        }
    }

    public Role getRole() {
        return role;
    }

    /** Returns whether the rule can reject or delay a call of this guard. */
    public boolean isEnforced() {
        return enforced;
    }

    /** Returns whether the rule has {@code per}. */
    public boolean isKeyed() {
        return keyed;
    }

    /**
     * Returns whether the rule's {@code when} and {@code unless} select {@code call}.
     *
     * @param matchedConditionCount the number of leading {@code when} conditions that are known to match
     */
    boolean matchesCall(Call call, int matchedConditionCount) {
        return !conditional
                || (attributeReader.matchesAll(call, rule.conditions().when(), matchedConditionCount)
                        && !attributeReader.matchesAny(call, rule.conditions().unless()));
    }

    /** Returns whether all calls that use one limiter state of {@code other} also use one limiter state of this rule. */
    public boolean coversAllCallsOf(CompiledRule other) {
        return !keyed && !conditional && rule.resources().containsAll(other.rule.resources());
    }

    /** Returns the limiter state of {@code call}, and starts tracking its key if necessary. */
    public LimiterState getState(Call call) {
        return getState(keyed ? computeKey(call) : "");
    }

    /** As {@link #getState(Call)}, for the result of {@link #computeKey}. A rule without {@code per} ignores the key. */
    public LimiterState getState(String key) {
        return keyTable != null ? keyTable.getOrCreateEntry(key) : ruleState.getUnkeyedState();
    }

    /** Returns the limiter state of {@code call} for reading. An untracked key gets a new state that is not stored. */
    public LimiterState peekState(Call call) {
        LimiterState state = keyTable != null ? keyTable.findEntry(computeKey(call)) : ruleState.getUnkeyedState();
        return state != null ? state : new LimiterState(boundRule);
    }

    /** Returns the rate cost of {@code call}: rounded up, 1 if it is not a number, and above every limit if it is huge. */
    public long computeCost(Call call) {
        String value = costAttribute == null ? null : attributeReader.readValue(call, costAttribute);
        if (value == null) {
            return 1;
        }
        try {
            return Math.clamp((long) Math.ceil(Double.parseDouble(value)), 1, Rate.MAX_COUNT + 1);
        } catch (NumberFormatException _) {
            return 1;
        }
    }

    @SuppressWarnings("EnumOrdinal") // An EnumMap is not safe for concurrent writes.
    public RejectionCounter getRejectionCounter(Reason reason) {
        RejectionCounter counter = rejectionCounters.getAcquire(reason.ordinal());
        if (counter == null) {
            counter = guard.metrics().getRejectionCounter(rule.id(), reason, shadow);
            rejectionCounters.setRelease(reason.ordinal(), counter);
        }
        return counter;
    }

    /** Adds a sampled rejection to the {@link RejectionLog}. */
    public void logRejection(Rejection rejection, long nowNanos, @Nullable String key, @Nullable Usage usage) {
        guard.rejectionLog()
                .addEvent(new Monitor.RejectionEvent(
                        guard.clock().toInstant(nowNanos),
                        guard.resource(),
                        rejection,
                        shadow,
                        key,
                        BoundRule.getKeyAttributes(rule),
                        attributeReader.callerAttribute(),
                        usage));
    }

    /** Returns whether {@code when} or {@code unless} excludes some calls. */
    boolean isConditional() {
        return conditional;
    }

    boolean hasCostAttribute() {
        return costAttribute != null;
    }

    long getLockOrder() {
        return ruleState.getLockOrder();
    }

    /** Returns the key of {@code call}. The rule has {@code per}. */
    public String computeKey(Call call) {
        return KeyNormalizer.truncateKey(
                keyAttributes.length == 1 ? readKeyComponent(call, keyAttributes[0]) : joinKeyComponents(call));
    }

    private String joinKeyComponents(Call call) {
        String key = KeyNormalizer.escapeComponent(readKeyComponent(call, keyAttributes[0]));
        for (int i = 1; i < keyAttributes.length; i++) {
            // One concatenation allocates the exact size, which is faster than a StringBuilder for a few components.
            key = key + '|' + KeyNormalizer.escapeComponent(readKeyComponent(call, keyAttributes[i]));
        }
        return key;
    }

    private String readKeyComponent(Call call, Attribute attribute) {
        return KeyNormalizer.normalizeValue(attribute, attributeReader.readValue(call, attribute), ignoreCase);
    }
}
