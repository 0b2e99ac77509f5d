package io.sluice.internal.state;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.table.KeyTable;
import io.sluice.rule.Rule;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** The state of one rule id, which outlives reloads: one {@link LimiterState}, or one for each key. */
public final class RuleState {
    private final long lockOrder;
    private final LongAdder failedCount = new LongAdder();
    private final AtomicLong manualSwitchCallCount = new AtomicLong();

    // These three are null for a rule without per.
    private final @Nullable KeyTable<LimiterState> keyTable;
    private final @Nullable KeyTotals keyTotals;
    private final @Nullable NotableKeys<LimiterState> notableKeys;

    private volatile @Nullable BoundRule currentRule;

    /** The first version of a rule without {@code per} sets it, before its rule set is published. */
    private @Nullable LimiterState unkeyedState;

    private volatile int unkeyedVersion;

    /** Creates the state for {@code rule} and its later versions with the same {@code per}. */
    public RuleState(Rule rule, StateContext context, long lockOrder) {
        this.lockOrder = lockOrder;
        boolean keyed = rule.keying() != null;
        keyTotals = keyed ? new KeyTotals() : null;
        notableKeys = keyed ? new NotableKeys<>() : null;
        keyTable = keyed
                ? new KeyTable<>(
                        rule.id(), context.clock(), context.memoryBudget(), this::createState, this::estimatePinnedKeys)
                : null;
    }

    /**
     * Returns the rank in which this rule's limiter states are locked. A call locks at most one state of each rule, in
     * ascending rank, so calls cannot deadlock.
     */
    public long getLockOrder() {
        return lockOrder;
    }

    public BoundRule getCurrentRule() {
        return Objects.requireNonNull(currentRule);
    }

    /** Returns the only state of a rule without {@code per}. */
    public LimiterState getUnkeyedState() {
        return Objects.requireNonNull(unkeyedState);
    }

    /** Returns a number that changes at the first modification after {@link LimiterState#watchModifications}. */
    public int getUnkeyedVersion() {
        return unkeyedVersion;
    }

    /** Returns null for a rule without {@code per}. */
    public @Nullable KeyTable<LimiterState> findKeyTable() {
        return keyTable;
    }

    /** Returns the table of a rule with {@code per}. */
    public KeyTable<LimiterState> getKeyTable() {
        return Objects.requireNonNull(keyTable);
    }

    /** Returns null for a rule without {@code per}. */
    public @Nullable KeyTotals findKeyTotals() {
        return keyTotals;
    }

    /** Returns the notable keys of a rule with {@code per}. */
    public NotableKeys<LimiterState> getNotableKeys() {
        return Objects.requireNonNull(notableKeys);
    }

    public void recordFailure() {
        failedCount.increment();
    }

    public long getFailedCount() {
        return failedCount.sum();
    }

    /** Counts a call that reaches the {@code refuse} switch, and returns the previous count. */
    public long countManualSwitchCall() {
        return manualSwitchCallCount.getAndIncrement();
    }

    @Nullable
    BoundRule findCurrentRule() {
        return currentRule;
    }

    /** Each key migrates when it is next locked, so that the duration of a reload does not grow with the key count. */
    void setCurrentRule(BoundRule rule) {
        BoundRule previous = currentRule;
        currentRule = rule;
        if (previous != null) {
            previous.markReplaced();
        }
        if (keyTable != null) {
            keyTable.reconfigure(Objects.requireNonNull(rule.getRule().keying()).maxKeys());
        } else if (unkeyedState == null) {
            unkeyedState = new LimiterState(rule);
        } else {
            unkeyedState.lock();
            unkeyedState.unlock();
        }
    }

    @GuardedByLock("the LimiterState")
    @SuppressWarnings("NonAtomicVolatileUpdate")
    void incrementUnkeyedVersion() {
        unkeyedVersion++;
    }

    private long estimatePinnedKeys() {
        return Objects.requireNonNull(keyTotals).getInFlight()
                + getNotableKeys().getReservedKeyCount();
    }

    private LimiterState createState(long[] packedKey) {
        return new LimiterState(getCurrentRule(), packedKey);
    }
}
