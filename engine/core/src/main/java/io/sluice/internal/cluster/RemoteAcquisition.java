package io.sluice.internal.cluster;

import io.sluice.internal.admission.AdmissionPath;
import io.sluice.internal.concurrent.EngineExecutors;
import io.sluice.internal.state.LimiterState;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** One round trip to the cluster store, with a {@link PermitExchange} for each cluster rule of a call. */
final class RemoteAcquisition {
    /** How long after a caller's timeout the store's own may expire, and still decide the call. */
    private static final long MAX_TIMEOUT_EXTENSION_NANOS = 50_000_000;

    /** The interval of {@link #handleTimeout} during that extension. */
    static final long TIMEOUT_RECHECK_NANOS = 2_000_000;

    private final List<PermitExchange> exchanges = new ArrayList<>(1);
    private final boolean dryRun;

    /** The rank of this round trip at the store, among those for the same keys. It is published by the response. */
    private long requestNumber;

    /** Completes with one response for each exchange, or with an empty list if it fails or is abandoned. */
    private final CompletableFuture<List<PermitResponse>> responses = new CompletableFuture<>();

    /** The store's future, from the submission on. */
    private volatile @Nullable CompletableFuture<?> submission;

    private volatile boolean abandoned;

    /**
     * Prepares the requests of a call on {@code path}, which is locked and has at least one rule to request.
     *
     * @param dryRun whether to query only the delay, and acquire nothing
     */
    RemoteAcquisition(AdmissionPath path, boolean dryRun, WaitStatus waitStatus, long nowNanos) {
        this.dryRun = dryRun;
        for (int i = 0; i < path.getRuleCount(); i++) {
            LimiterState state = path.getState(i);
            if (ClusterLimit.findLimit(state) instanceof ClusterLimit limit
                    && (dryRun ? DryRunThrottle.isCandidate(path, i, nowNanos) : !limit.isPaused())) {
                exchanges.add(new PermitExchange(state, limit, path.getCost(i), dryRun, waitStatus, nowNanos));
            }
        }
    }

    boolean isDryRun() {
        return dryRun;
    }

    CompletableFuture<?> getResponseFuture() {
        return responses;
    }

    /** Returns {@code sluice.cluster.timeout}. */
    long getTimeoutNanos() {
        return getScope().settings().timeout().toNanos();
    }

    /** Returns whether the call has stopped waiting for the response. */
    boolean isAbandoned() {
        return abandoned;
    }

    /**
     * Completes the response future without a response, unless it is complete. The requests are withdrawn if they have
     * not been sent, and otherwise their grants are refunded on arrival. No spin lock is held.
     */
    void abandonRequests() {
        if (responses.isDone()) {
            return;
        }
        abandoned = true;
        CompletableFuture<?> submitted = submission;
        if (responses.complete(List.of()) && (submitted == null || submitted.cancel(false))) {
            exchanges.forEach(PermitExchange::reconcileReturnedLease);
        }
    }

    /**
     * Abandons the requests of a caller whose timeout has expired, unless the store is unresponsive: its own timeout is
     * then about to expire, and {@code on-outage} must decide the call. The caller repeats this until the response future
     * is complete.
     *
     * @param startNanos when the caller's timeout started, by {@link System#nanoTime} like the store's own
     */
    void handleTimeout(ClusterContext context, long startNanos) {
        ClusterStore store = getScope().store();
        long extensionNanos = Math.min(MAX_TIMEOUT_EXTENSION_NANOS, getTimeoutNanos() / 2);
        if (!store.getStatus().isAvailable()) {
            // The failures of a large backlog can take seconds to reach this call.
            resumeInOutage(context);
        } else if (System.nanoTime() - startNanos - extensionNanos > store.getOldestRequestAgeNanos()
                && !(submission instanceof CompletableFuture<?> submitted && submitted.isDone())) {
            abandonRequests();
        }
    }

    /** Runs {@link #handleTimeout} on the timer after {@code delayNanos}, for a caller that has no timed wait. */
    void scheduleTimeout(ClusterContext context, long startNanos, long delayNanos) {
        if (!responses.isDone()) {
            Runnable check = () -> {
                handleTimeout(context, startNanos);
                scheduleTimeout(context, startNanos, TIMEOUT_RECHECK_NANOS);
            };
            Future<?> task = context.executors().schedule(check, delayNanos);
            var _ = responses.thenRun(() -> task.cancel(false));
        }
    }

    /** Returns whether there is no response. The response future is complete. */
    boolean hasFailed() {
        return responses.join().isEmpty();
    }

    /** Returns whether a response requires the call to wait, within its {@code max-wait}. The future is complete. */
    boolean requiresWait() {
        List<PermitResponse> received = responses.join();
        for (int i = 0; i < received.size(); i++) {
            if (exchanges.get(i).requiresWait(received.get(i))) {
                return true;
            }
        }
        return false;
    }

    /**
     * Sends the requests without waiting for the response. No spin lock is held.
     *
     * @param sendListener runs under the send monitors, just before the submission
     */
    void sendRequests(ClusterContext context, Runnable sendListener) {
        if (abandoned) {
            return;
        }
        exchanges.forEach(PermitExchange::sendPendingUsage);
        List<PermitRequest> requests =
                exchanges.stream().map(PermitExchange::getRequest).toList();
        // Allocated before the submission, because a grant that nothing receives is never refunded.
        BiConsumer<@Nullable List<PermitResponse>, @Nullable Throwable> receiver = (received, _) -> {
            if (received == null) {
                handleFailure(context);
            } else if (!responses.complete(received)) {
                releaseGrants(received, context.executors());
            }
        };
        CompletableFuture<List<PermitResponse>> submitted =
                sendInOrder(requests, 0, context.requestCounter(), sendListener);
        submission = submitted;
        var _ = submitted.whenComplete(receiver);
    }

    /** Applies each response to its state in {@code path}, which is locked. The response future is complete. */
    void applyResponses(AdmissionPath path, long nowNanos) {
        List<PermitResponse> received = responses.join();
        for (int ruleIndex = 0; ruleIndex < path.getRuleCount(); ruleIndex++) {
            LimiterState state = path.getState(ruleIndex);
            ClusterLimit limit = ClusterLimit.findLimit(state);
            for (int i = 0; limit != null && i < received.size(); i++) {
                exchanges
                        .get(i)
                        .applyResponse(received.get(i), requestNumber, state, limit, path.getCost(ruleIndex), nowNanos);
            }
        }
    }

    /** Returns the exchange whose applied response has a grant for {@code limit}, or null. */
    @Nullable
    PermitExchange findGrant(ClusterLimit limit) {
        for (PermitExchange exchange : exchanges) {
            if (exchange.hasGrantFor(limit)) {
                return exchange;
            }
        }
        return null;
    }

    /** Marks every grant as unused, because its call has failed to get a permit. The path is locked. */
    void restoreGrants() {
        for (int i = 0; i < exchanges.size(); i++) {
            exchanges.get(i).restoreGrant();
        }
    }

    /** Ends the critical section that {@link #applyResponses} began. */
    void finishEvaluation() {
        exchanges.forEach(PermitExchange::finishEvaluation);
    }

    /** Returns whatever the call did not use to the store, now or when the response arrives. No spin lock is held. */
    void releaseUnusedGrants(EngineExecutors executors) {
        abandonRequests();
        releaseGrants(responses.join(), executors);
    }

    private void releaseGrants(List<PermitResponse> received, EngineExecutors executors) {
        for (int i = 0; i < received.size(); i++) {
            if (received.get(i).grant() instanceof PermitResponse.Grant grant) {
                exchanges.get(i).releaseUnusedGrant(grant, executors);
            }
        }
    }

    private ClusterSnapshot getScope() {
        return exchanges.getFirst().getScope();
    }

    /**
     * Numbers and submits the requests under the send monitor of each key from {@code exchangeIndex} on, so that the
     * numbers have the store's order. Callers commit in any order, and the numbers identify the newest response.
     */
    private CompletableFuture<List<PermitResponse>> sendInOrder(
            List<PermitRequest> requests, int exchangeIndex, AtomicLong requestCounter, Runnable sendListener) {
        if (exchangeIndex == exchanges.size()) {
            requestNumber = requestCounter.incrementAndGet();
            sendListener.run();
            return getScope().store().acquirePermits(requests);
        }
        synchronized (exchanges.get(exchangeIndex).getSendMonitor()) {
            return sendInOrder(requests, exchangeIndex + 1, requestCounter, sendListener);
        }
    }

    /** {@link #resumeInOutage} may block, so the timer runs it. A closed timer discards it, and the engine rejects the call. */
    private void handleFailure(ClusterContext context) {
        if (!abandoned) {
            var _ = context.executors().schedule(() -> resumeInOutage(context), 0);
        }
    }

    /** Binds the rules to the outage, and then has the call evaluated again. */
    private void resumeInOutage(ClusterContext context) {
        try {
            context.scopeRefresher().run();
        } finally {
            responses.complete(List.of());
        }
    }
}
