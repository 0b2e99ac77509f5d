package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.EngineClock;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.ClusterView;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.UsageReport;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Records what a node decides during an outage, and sends it to the cluster store after the recovery.
 *
 * <h2>Protocol</h2>
 *
 * While the store is available, a step on the timer thread sends the {@link UsageLog}s of up to 16 keys as one report,
 * and its acknowledgment schedules the next step. A request for a key that has a log sends that log first.
 *
 * <h2>Invariants</h2>
 *
 * <ul>
 *   <li>A log belongs to one report, which keeps its sequence number until it is acknowledged. The store ignores a
 *       repeated number, so usage is charged once even if an acknowledgment is lost.
 *   <li>After a failure, the unacknowledged reports are sent again, in order, before any new one.
 *   <li>The monitor of this object is taken with no spin lock held, and before the store's own locks. The store's
 *       callbacks never take it.
 * </ul>
 */
final class UsageReporter {
    private static final int MAX_KEYS_PER_REPORT = 16;

    /** Bounds the time for which a report blocks the store. The last log of a report can exceed it. */
    private static final int MAX_ENTRIES_PER_REPORT = 256;

    /** Covers the time that a report spends in the store's backlog. */
    private static final long RETENTION_MARGIN_NANOS = 60_000_000_000L;

    private final String reporterId = UUID.randomUUID().toString();
    private final EngineClock clock;
    private final EngineExecutors executors;
    private final AtomicBoolean stepScheduled = new AtomicBoolean();

    @GuardedByLock("this")
    private final UsageLogTable logTable = new UsageLogTable();

    @GuardedByLock("this")
    private final Deque<SentReport> unacknowledgedReports = new ArrayDeque<>();

    @GuardedByLock("this")
    private long lastSequenceNumber;

    /** The sequence number of the report that the last step sent. */
    @GuardedByLock("this")
    private long stepSequenceNumber;

    /** When the usage in all reports so far has expired under this node's versions of the rules. */
    @GuardedByLock("this")
    private long reportedUsageExpiryNanos;

    /** Null only until the first store is open. */
    private volatile @Nullable ClusterStore store;

    /** Whether there is a log or an unacknowledged report. Written under the monitor. */
    private volatile boolean usagePending;

    /** {@code outageCount} is that of {@code store} before the report was sent. */
    private record SentReport(
            long sequenceNumber,
            List<UsageLog> logs,
            ClusterStore store,
            long outageCount,
            CompletableFuture<?> acknowledgment) {}

    UsageReporter(EngineClock clock, EngineExecutors executors) {
        this.clock = clock;
        this.executors = executors;
    }

    EngineClock getClock() {
        return clock;
    }

    /** Makes {@code newStore} the receiver of all further reports and updates. */
    void setStore(ClusterStore newStore) {
        store = newStore;
        scheduleStep();
    }

    /** Records a call that was admitted at {@code admittedAtNanos} without the store. */
    void recordCall(LimiterKey limiterKey, long admittedAtNanos, long cost) {
        updateLog(limiterKey, admittedAtNanos, log -> log.addCall(admittedAtNanos, cost, clock.getStartEpochNanos()));
    }

    /** Records a ban that started at {@code startNanos} without the store. */
    void recordBan(LimiterKey limiterKey, long startNanos, long durationNanos) {
        updateLog(limiterKey, startNanos, log -> log.addBan(startNanos + durationNanos));
    }

    /** Sends {@code update} now, or after the recovery if the store is unavailable. The rule has a rate. */
    void sendUpdate(LimiterKey limiterKey, Consumer<ClusterStore> update) {
        ClusterStore current = getStore();
        if (current.getStatus().isAvailable()) {
            update.accept(current);
        } else {
            long nowNanos = clock.readNanos();
            updateLog(limiterKey, nowNanos, log -> log.addUpdate(update, nowNanos));
        }
    }

    /** Discards the log of {@code limiterKey}, and clears its usage and its ban in the store. */
    synchronized void resetKey(LimiterKey limiterKey) {
        logTable.removeLog(limiterKey);
        resendLostReports(getStore());
        sendUpdate(limiterKey, receiver -> receiver.resetKey(limiterKey));
    }

    /** Sends the usage of {@code limiterKey}, so that the store has it before this node's next request. */
    void flushKey(LimiterKey limiterKey) {
        if (usagePending) {
            synchronized (this) {
                ClusterStore current = getStore();
                if (resendLostReports(current) && logTable.removeLog(limiterKey) instanceof UsageLog log) {
                    sendLogs(current, List.of(log));
                }
            }
        }
    }

    /** Schedules a step if there is anything to send. It does not block. */
    void scheduleStep() {
        if (usagePending && getStore().getStatus().isAvailable() && stepScheduled.compareAndSet(false, true)) {
            var _ = executors.schedule(this::runStep, 0);
        }
    }

    private ClusterStore getStore() {
        return Objects.requireNonNull(store);
    }

    private void updateLog(LimiterKey limiterKey, long nowNanos, Consumer<UsageLog> update) {
        synchronized (this) {
            usagePending = true;
            logTable.updateLog(limiterKey, nowNanos, update);
        }
        scheduleStep();
    }

    private synchronized void runStep() {
        stepScheduled.set(false);
        ClusterStore current = getStore();
        if (resendLostReports(current)
                && !logTable.isEmpty()
                && (unacknowledgedReports.isEmpty()
                        || unacknowledgedReports.getFirst().sequenceNumber > stepSequenceNumber)) {
            sendLogs(current, logTable.removeLogs(MAX_KEYS_PER_REPORT, MAX_ENTRIES_PER_REPORT));
            stepSequenceNumber = lastSequenceNumber;
        }
        usagePending = !logTable.isEmpty() || !unacknowledgedReports.isEmpty();
    }

    /** Returns whether {@code current} is available. If so, every earlier report is acknowledged or in transit to it. */
    @GuardedByLock("this")
    private boolean resendLostReports(ClusterStore current) {
        while (unacknowledgedReports.peekFirst() instanceof SentReport report
                && report.acknowledgment.state() == Future.State.SUCCESS) {
            unacknowledgedReports.removeFirst();
        }
        ClusterView.Status status = current.getStatus();
        if (status.isAvailable()
                && unacknowledgedReports.peekFirst() instanceof SentReport oldest
                && (oldest.acknowledgment.isCompletedExceptionally()
                        || oldest.outageCount != status.outageCount()
                        || !oldest.store.equals(current))) {
            for (int i = unacknowledgedReports.size(); i > 0; i--) {
                SentReport lost = unacknowledgedReports.removeFirst();
                sendReport(current, lost.sequenceNumber, lost.logs);
            }
        }
        return status.isAvailable();
    }

    @GuardedByLock("this")
    private void sendLogs(ClusterStore current, List<UsageLog> logs) {
        logs.forEach(log -> log.sendUpdates(current));
        sendReport(current, ++lastSequenceNumber, logs);
    }

    @GuardedByLock("this")
    private void sendReport(ClusterStore current, long sequenceNumber, List<UsageLog> logs) {
        long nowNanos = clock.readNanos();
        logs.forEach(log -> reportedUsageExpiryNanos = Math.max(reportedUsageExpiryNanos, log.getExpiryNanos()));
        long retentionNanos = Math.max(0, reportedUsageExpiryNanos - nowNanos) + RETENTION_MARGIN_NANOS;
        List<UsageReport.KeyUsage> keyUsages =
                logs.stream().flatMap(log -> log.toKeyUsages(nowNanos).stream()).toList();
        long outageCount = current.getStatus().outageCount();
        CompletableFuture<?> acknowledgment = keyUsages.isEmpty()
                ? CompletableFuture.completedFuture(keyUsages)
                : current.chargeUsage(new UsageReport(reporterId, sequenceNumber, retentionNanos, keyUsages));
        unacknowledgedReports.addLast(new SentReport(sequenceNumber, logs, current, outageCount, acknowledgment));
        var _ = acknowledgment.whenComplete((_, _) -> scheduleStep());
    }
}
