package io.sluice.internal.state;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.internal.limit.Leasable;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitChain;
import io.sluice.internal.limit.RetainedRateLimit;
import io.sluice.internal.limit.breaker.CircuitBreaker;
import io.sluice.internal.table.Rating;
import io.sluice.internal.table.TableEntry;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.BreakerState;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The usage of one rule by one key: the data of its limits, its call counts and its {@link StateBinding}. It is its own
 * spin lock, and takes 48 bytes and one array. Unless a method says otherwise, the caller holds the lock.
 *
 * <p>A busy key that is far below its rates admits a <em>batch</em> of calls by counting them, with no clock read. The
 * limits record the batch at the key's next clock read, which is the latest time that its calls can have had. A batch
 * starts when the admitted count is a multiple of its size, so it needs only a flag.
 */
@GuardedByLock("this")
public final class LimiterState extends TableEntry {
    private static final int SHALLOW_BYTES = 48;
    private static final int ARRAY_HEADER_BYTES = 16;

    // The header bits of this class: four flags below the rejection count.
    private static final int KEYED = 1 << FIRST_FREE_BIT;
    private static final int HOT = KEYED << 1;
    private static final int LAST_CALL_REJECTED = KEYED << 2;
    private static final int BATCH_OPEN = KEYED << 3;
    private static final int REJECTED_COUNT_SHIFT = FIRST_FREE_BIT + 4;

    /** A counter is carried to the binding at this value. */
    private static final int MAX_REJECTED_COUNT = -1 >>> REJECTED_COUNT_SHIFT;

    private static final int MAX_ADMITTED_COUNT = 1 << 30;

    /** The number of calls of a key between two runs of {@link #handleBusyKey}, and so the size of a batch. */
    private static final int CALLS_PER_CHECK = 32;

    /** A key may admit batches while its calls are less than this apart. */
    private static final long BATCH_INTERVAL_NANOS = 20_000_000;

    private static final int REJECTIONS_PER_CHECK = 1024;

    private StateBinding binding;
    private int inFlight;
    private int admittedCount;

    /** Creates the state of a rule without {@code per}, or a state that only shows the usage of a new key. */
    public LimiterState(BoundRule rule) {
        super(rule.getSlotCount());
        binding = StateBinding.of(rule, rule.createLimits(null));
    }

    /** Creates the state of a new key. */
    LimiterState(BoundRule rule, long[] packedKey) {
        super(packedKey, rule.getSlotCount());
        setHeader(KEYED);
        binding = rule.findSharedBinding() instanceof StateBinding shared
                ? shared
                : StateBinding.of(rule, rule.createLimits(this::decodeKey));
    }

    /**
     * Acquires the lock, records an open batch, and migrates the limits if a reload has replaced the rule. If that fails,
     * it holds no lock.
     */
    @Override
    public void lock() {
        acquireLock();
        if (hasFlag(BATCH_OPEN) || binding.rule().isReplaced()) {
            updateLimits();
        }
    }

    /** Acquires the lock and cannot fail. The limits may be those of a replaced rule, and lack an open batch. */
    public void lockWithoutMigration() {
        acquireLock();
    }

    /** Acquires the lock, revokes all leases so that the counts are exact, runs {@code action} and releases the lock. */
    public void runLocked(Runnable action) {
        lock();
        try {
            revokeLeases();
            action.run();
        } finally {
            unlock();
        }
    }

    /** Returns the key, or an empty string for a rule without {@code per}. It needs no lock. */
    public String getKey() {
        return hasFlag(KEYED) ? decodeKey() : "";
    }

    /** Returns the key, or null for a rule without {@code per}. It needs no lock. */
    public @Nullable String findKey() {
        return hasFlag(KEYED) ? decodeKey() : null;
    }

    public BoundRule getBoundRule() {
        return binding.rule();
    }

    /** Returns whether the state is in its table, has the limits of the current {@code rule}, and no reservations. */
    public boolean isCurrentAndUnreserved(BoundRule rule) {
        return binding.rule() == rule && binding.reservations() == null && !isRemoved() && !rule.isReplaced();
    }

    /** Returns the head of the limit chain, or null if the rule has no limits. */
    public @Nullable Limit getLimits() {
        return binding.limits();
    }

    /** Returns the calls in flight, without those on open leases. */
    public int getInFlight() {
        return inFlight;
    }

    public long getAdmittedCount() {
        return binding.carriedAdmittedCount() + admittedCount;
    }

    public long getRejectedCount() {
        return binding.carriedRejectedCount() + (getHeader() >>> REJECTED_COUNT_SHIFT);
    }

    /** Without the lock, the result may be stale. */
    public boolean wasLastCallRejected() {
        return hasFlag(LAST_CALL_REJECTED);
    }

    /** Returns whether the key has recently had calls at a rate that justifies leases. It needs no lock. */
    public boolean isHot() {
        return hasFlag(HOT);
    }

    /** Counts an admitted call and consumes its cost. See {@link Limit#consumePermits} for the parameters. */
    public void admitCall(long nowNanos, long dueNanos, long cost, Priority priority) {
        admitCall(nowNanos, dueNanos, cost, priority, false);
    }

    /** Also records an open batch, and may open the next if {@code mayOpenBatch} is true. */
    public void admitCall(long nowNanos, long dueNanos, long cost, Priority priority, boolean mayOpenBatch) {
        int batchedCount = getBatchedCount();
        boolean checkDue = isLastCallBeforeCheck() && hasFlag(KEYED);
        // The interval is read before the limits record this call, and the capacity after they have.
        long intervalNanos = checkDue ? computeIdleNanos(nowNanos) / (batchedCount + 1) : 0;
        consumePermits(nowNanos, dueNanos, batchedCount + cost, priority);
        boolean leasable = checkDue && handleBusyKey(nowNanos, intervalNanos);
        boolean opensBatch = leasable && mayOpenBatch && hasBatchableLimits(nowNanos);
        addCalls(1, 0, nowNanos);
        if (opensBatch) {
            setHeader(getHeader() | BATCH_OPEN);
        }
    }

    /** Returns whether {@link #admitBatchedCall} can admit a call. */
    public boolean hasBatchCapacity() {
        return hasFlag(BATCH_OPEN) && !isLastCallBeforeCheck();
    }

    /** Returns the number of admitted calls that the limits have not recorded yet. */
    public int getBatchedCount() {
        return hasFlag(BATCH_OPEN) ? admittedCount & (CALLS_PER_CHECK - 1) : 0;
    }

    public void admitBatchedCall() {
        Objects.requireNonNull(binding.rule().findKeyTotals()).recordAdmissions(1);
        admittedCount++;
        inFlight++;
    }

    /** Counts admitted calls, of which {@code releasedCount} have ended, without consuming from the limits. */
    public void addCalls(int callCount, int releasedCount, long nowNanos) {
        BoundRule rule = binding.rule();
        if (admittedCount >= MAX_ADMITTED_COUNT) {
            replaceBinding(binding.withCarriedCounts(MAX_ADMITTED_COUNT, 0));
            admittedCount -= MAX_ADMITTED_COUNT;
        }
        if (rule.findKeyTotals() instanceof KeyTotals totals) {
            rule.getRetentionPolicy().recordAdmission(this, nowNanos);
            if (releasedCount != 0) {
                totals.recordReleases(releasedCount);
            }
            totals.recordAdmissions(callCount);
        }
        setHeader(getHeader() & ~LAST_CALL_REJECTED);
        admittedCount += callCount;
        inFlight += callCount - releasedCount;
    }

    public void releaseSlot() {
        inFlight--;
        if (binding.rule().findKeyTotals() instanceof KeyTotals totals) {
            totals.recordReleases(1);
        }
    }

    public void recordRejection() {
        int rejectedCount = getHeader() >>> REJECTED_COUNT_SHIFT;
        if (rejectedCount % REJECTIONS_PER_CHECK == 0 || !wasLastCallRejected()) {
            offerAsCandidate();
        }
        if (rejectedCount == MAX_REJECTED_COUNT) {
            // The increment below wraps the count to 0.
            replaceBinding(binding.withCarriedCounts(0, MAX_REJECTED_COUNT + 1L));
        }
        setHeader((getHeader() | LAST_CALL_REJECTED) + (1 << REJECTED_COUNT_SHIFT));
    }

    /** Clears the rate usage and the ban, and keeps the state of the other limits. */
    public void resetRateLimits(long nowNanos) {
        BoundRule rule = binding.rule();
        replaceLimits(rule, rule.resetRateLimits(hasFlag(KEYED) ? this::decodeKey : null, detachChain(), nowNanos));
        setHeader(getHeader() & ~LAST_CALL_REJECTED);
        watchModifications();
    }

    /** Consumes the calls in the shadow queue that are due, and returns the cost of the remaining ones. */
    public long drainShadowQueue(long nowNanos, Priority priority) {
        return findReservations() instanceof Reservations reservations
                ? reservations.drainShadowQueue(nowNanos, priority)
                : 0;
    }

    public @Nullable Reservations findReservations() {
        return binding.reservations();
    }

    public Reservations getOrCreateReservations() {
        Reservations reservations = binding.reservations();
        if (reservations == null) {
            reservations = new Reservations(this);
            replaceBinding(binding.withReservations(reservations));
        }
        return reservations;
    }

    /** Closes and reconciles all leases, which makes the usage exact. Returns whether there were any. */
    public boolean revokeLeases() {
        Reservations reservations = binding.reservations();
        return reservations != null && reservations.revokeLeases();
    }

    /** Returns the wait queue, or null if no call waits. Either this lock or the scheduler lock suffices to read it. */
    public @Nullable WaitQueueView findWaitQueue() {
        Reservations reservations = binding.reservations();
        return reservations == null ? null : reservations.findWaitQueue();
    }

    /** The caller holds both this lock and the scheduler lock. */
    public void setWaitQueue(@Nullable WaitQueueView waitQueue) {
        getOrCreateReservations().setWaitQueue(waitQueue);
    }

    /** Tells the rule whether statistics must read this key, because it may have leases or waiters. */
    void setReserved(boolean reserved) {
        if (hasFlag(KEYED)) {
            getRuleState().getNotableKeys().setReserved(this, reserved);
        }
    }

    @Override
    protected void rateEntry(Rating rating, long nowNanos) {
        long minExpiryNanos = binding.reservations() == null ? 0 : settleReservations(nowNanos);
        if (isPinned()) {
            rating.set(Rating.PINNED, EngineClock.NEVER, nowNanos, true);
            return;
        }
        if (binding.limitBytes() != 0) {
            compactLimits(nowNanos);
        }
        RetentionPolicy policy = binding.rule().getRetentionPolicy();
        boolean retained =
                policy.retainsIdleKey(getAdmittedCount(), getRuleState().getKeyTable());
        policy.rateKey(rating, binding.limits(), this, nowNanos, minExpiryNanos, retained, wasLastCallRejected());
    }

    @Override
    protected int estimateBytes() {
        return SHALLOW_BYTES + ARRAY_HEADER_BYTES + Long.BYTES * getWords().length + binding.limitBytes();
    }

    @Override
    protected void handleResize(int addedWordCount) {
        addBytes((long) Long.BYTES * addedWordCount);
    }

    @Override
    protected void handleRemoval() {
        forgetBreaker(binding.limits());
    }

    /** A table watches a key until it is no longer pinned. A rejection cache watches a state without a key. */
    @Override
    protected boolean handleModification() {
        if (!hasFlag(KEYED)) {
            getRuleState().incrementUnkeyedVersion();
        } else if (isPinned()) {
            return true;
        } else if (!isRemoved()) {
            getRuleState().getKeyTable().requestRating(this);
        }
        return false;
    }

    private boolean isPinned() {
        return inFlight > 0 || findWaitQueue() != null;
    }

    private boolean hasFlag(int flag) {
        return (getHeader() & flag) != 0;
    }

    private RuleState getRuleState() {
        return binding.rule().getRuleState();
    }

    private boolean isLastCallBeforeCheck() {
        return (admittedCount & (CALLS_PER_CHECK - 1)) == CALLS_PER_CHECK - 1;
    }

    /** {@code cost} includes the calls of an open batch, which this closes. */
    private void consumePermits(long nowNanos, long dueNanos, long cost, Priority priority) {
        for (Limit limit = binding.limits(); limit != null; limit = limit.getNext()) {
            limit.consumePermits(this, nowNanos, dueNanos, cost, inFlight + 1L, priority);
        }
        setHeader(getHeader() & ~BATCH_OPEN);
    }

    private long computeIdleNanos(long nowNanos) {
        return nowNanos - binding.rule().getRetentionPolicy().getLastAdmissionNanos(this);
    }

    /** Does for some calls what would be too slow for each. Returns whether the key is busy and far below its limits. */
    private boolean handleBusyKey(long nowNanos, long intervalNanos) {
        offerAsCandidate();
        if (binding.limitBytes() != 0) {
            compactLimits(nowNanos);
        }
        boolean leasable = intervalNanos < BATCH_INTERVAL_NANOS
                && Leasable.getChainLeasableCalls(binding.limits(), this, nowNanos) >= CALLS_PER_CHECK;
        boolean hot = leasable && intervalNanos < Lease.HOT_KEY_INTERVAL_NANOS;
        setHeader(hot ? getHeader() | HOT : getHeader() & ~HOT);
        return leasable;
    }

    /** A batch checks no slots and no deadline, and has no record of its calls' outcomes. */
    private boolean hasBatchableLimits(long nowNanos) {
        return binding.hasOnlySharedLimits()
                && Leasable.getChainMaxInFlight(binding.limits()) == Integer.MAX_VALUE
                && Leasable.getChainLeaseDeadlineNanos(binding.limits(), this, nowNanos) == Long.MAX_VALUE;
    }

    private void offerAsCandidate() {
        if (hasFlag(KEYED)) {
            getRuleState().getNotableKeys().offerCandidate(this);
        }
    }

    /** Applies the reservations to the limits, and returns a time before which those that remain keep the key. */
    private long settleReservations(long nowNanos) {
        Reservations reservations = getOrCreateReservations();
        reservations.revokeLeases();
        reservations.unlistIfUnused();
        reservations.drainShadowQueue(nowNanos, Priority.NORMAL);
        if (reservations.findShadowQueue() instanceof ShadowQueue queue) {
            return queue.getNextDueNanos();
        }
        if (reservations.findWaitQueue() == null) {
            replaceBinding(binding.withReservations(null));
        }
        return 0;
    }

    /** Drops retained rates that have expired, and updates the estimate of the size. */
    @SuppressWarnings("ReferenceEquality")
    private void compactLimits(long nowNanos) {
        Limit limits = RetainedRateLimit.skipExpired(binding.limits(), nowNanos);
        if (limits != binding.limits() || binding.hasResizedLimits()) {
            replaceBinding(binding.withLimits(binding.rule(), limits));
        }
    }

    private void updateLimits() {
        try {
            if (getBatchedCount() != 0) {
                long latestNanos = binding.rule().readLatestAdmissionNanos();
                consumePermits(latestNanos, latestNanos, getBatchedCount(), Priority.NORMAL);
                binding.rule().getRetentionPolicy().recordAdmission(this, latestNanos);
            }
            setHeader(getHeader() & ~BATCH_OPEN);
            if (binding.rule().isReplaced() && !isRemoved()) {
                migrateToCurrentRule();
            }
        } catch (Throwable failure) {
            unlockUnmodified();
            throw failure;
        }
    }

    private void migrateToCurrentRule() {
        BoundRule predecessor = binding.rule();
        BoundRule successor = getRuleState().getCurrentRule();
        if (binding.reservations() instanceof Reservations reservations) {
            reservations.revokeLeases();
            reservations.setShadowQueue(null);
        }
        LimitChain previous = detachChain();
        replaceLimits(
                successor, successor.migrateLimits(hasFlag(KEYED) ? this::decodeKey : null, previous, predecessor));
        if (Limit.findFirst(binding.limits(), CircuitBreaker.class) == null) {
            forgetBreaker(previous.head());
        }
    }

    private LimitChain detachChain() {
        return new LimitChain(binding.limits(), detachData());
    }

    private void replaceLimits(BoundRule rule, LimitChain chain) {
        replaceBinding(binding.withLimits(rule, chain.head()));
        replaceData(chain.data());
    }

    private void replaceBinding(StateBinding replacement) {
        int addedBytes = replacement.limitBytes() - binding.limitBytes();
        binding = replacement;
        addBytes(addedBytes);
    }

    private void addBytes(long addedBytes) {
        if (hasFlag(KEYED) && !isRemoved()) {
            getRuleState().getKeyTable().addBytes(addedBytes);
        }
    }

    private void forgetBreaker(@Nullable Limit limits) {
        if (Limit.findFirst(limits, CircuitBreaker.class) instanceof CircuitBreaker breaker
                && binding.rule().findKeyTotals() instanceof KeyTotals totals) {
            totals.recordBreakerTransition(breaker.getState(), BreakerState.CLOSED);
        }
    }
}
