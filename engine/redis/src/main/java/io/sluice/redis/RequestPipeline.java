package io.sluice.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.lettuce.core.RedisCommandTimeoutException;
import io.lettuce.core.RedisNoScriptException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.sluice.redis.LuaScript.Invocation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Batching, flow control and timeouts for the requests on one Lettuce connection.
 *
 * <p>Callers only append to a FIFO backlog. The connection's event loop writes it, with consecutive batchable
 * invocations as one script run, and keeps at most {@link #MAX_IN_FLIGHT_REQUESTS} requests in flight. The timeout of a
 * batch starts when it is written, so time in the backlog is never a failure. A batch is written again only after a
 * reply that says it did not run, and keeps its deadline. Any other failure closes the connection and fails all
 * requests.
 *
 * <p>Only the event loop accesses the fields that are neither volatile nor of a concurrent type.
 */
final class RequestPipeline {
    /** Limits how long one script run blocks the other clients of Redis. */
    static final int MAX_BATCH_SIZE = 64;

    /** Limits the work that Redis has ahead of a newly written batch, which counts against its timeout. */
    static final int MAX_IN_FLIGHT_REQUESTS = 4 * MAX_BATCH_SIZE;

    /** How long requests are collected while earlier ones are in flight. An idle event loop rounds it up to 1 ms. */
    private static final long LINGER_NANOS = 200_000;

    private static final long MIGRATION_RETRY_MILLIS = 5;

    /** The reply to an invocation. Writing, cancelling and discarding exclude each other through {@link #tryClaim}. */
    private static final class Request extends CompletableFuture<Object> {
        final Supplier<Invocation> invocationSupplier;
        final @Nullable LuaScript batchScript;
        private final AtomicBoolean claimed = new AtomicBoolean();

        Request(Supplier<Invocation> invocationSupplier, @Nullable LuaScript batchScript) {
            this.invocationSupplier = invocationSupplier;
            this.batchScript = batchScript;
        }

        boolean tryClaim() {
            return claimed.compareAndSet(false, true);
        }

        void discard(Throwable cause) {
            if (tryClaim()) {
                completeExceptionally(cause);
            }
        }

        @Override
        public boolean cancel(boolean mayInterruptIfRunning) {
            return tryClaim() ? super.cancel(false) : isCancelled();
        }
    }

    /** Requests that are sent as one script run, with the invocation of each. */
    private static final class Batch {
        final List<Request> requests;
        final List<Invocation> invocations;
        final boolean expedited;
        volatile long writtenAtNanos = System.nanoTime();
        volatile boolean connecting;

        Batch(List<Request> requests, List<Invocation> invocations, boolean expedited) {
            this.requests = requests;
            this.invocations = invocations;
            this.expedited = expedited;
        }
    }

    private final StatefulConnection<byte[], byte[]> connection;
    private final ScheduledExecutorService eventLoop;
    private final long timeoutNanos;
    private final Consumer<Throwable> onFailure;
    private final Queue<Request> backlog = new ConcurrentLinkedQueue<>();
    private final Queue<Request> priorityBacklog = new ConcurrentLinkedQueue<>();
    private volatile boolean failed;

    /** Is set after the listener has run, so that no request fails before it. */
    private volatile @Nullable Throwable failure;

    /** Whether the event loop is certain to look at the backlog again, so that a caller need not wake it. */
    private final AtomicBoolean writeScheduled = new AtomicBoolean();

    /** The digests of the scripts sent in full. Relying on a NOSCRIPT reply instead would reorder requests. */
    private final Set<String> loadedDigests = new HashSet<>();

    /** The batches that are sent again after NOSCRIPT. The backlog waits for them, so that it cannot overtake them. */
    private final Set<Batch> reloadingBatches = new HashSet<>();

    private final SequencedSet<Batch> inFlightBatches = new LinkedHashSet<>();
    private volatile @Nullable Batch oldestBatch;
    private int inFlightRequestCount;
    private boolean lingerScheduled;
    private boolean timeoutScheduled;

    /** On a failure, {@code onFailure} is called before any request fails. */
    RequestPipeline(
            StatefulConnection<byte[], byte[]> connection,
            ScheduledExecutorService eventLoop,
            Duration timeout,
            Consumer<Throwable> onFailure) {
        this.connection = connection;
        this.eventLoop = eventLoop;
        this.timeoutNanos = timeout.toNanos();
        this.onFailure = onFailure;
    }

    /**
     * Appends {@code invocation} to the backlog. The future completes on the event loop, so its callbacks must not
     * block. It can be cancelled only until it is written, which is just after {@code beforeWrite} has run.
     */
    CompletableFuture<Object> send(Invocation invocation, Runnable beforeWrite) {
        return enqueue(backlog, invocation, beforeWrite);
    }

    /**
     * Like {@link #send}, but overtakes the unwritten requests of that method. So invocations that alternate with those
     * requests do not break up their batches, and form batches of their own.
     */
    CompletableFuture<Object> sendWithPriority(Invocation invocation) {
        return enqueue(priorityBacklog, invocation, () -> {});
    }

    private Request enqueue(Queue<Request> queue, Invocation invocation, Runnable beforeWrite) {
        Request request = new Request(
                () -> {
                    beforeWrite.run();
                    return invocation;
                },
                invocation.batchable() ? invocation.script() : null);
        if (failure == null) {
            queue.add(request);
            if (!writeScheduled.get() && writeScheduled.compareAndSet(false, true)) {
                runOnEventLoop(this::writeOrLinger);
            }
        }
        return discardIfFailed(request);
    }

    /**
     * Writes an invocation without waiting for the flow control, so it overtakes the requests that wait for it. The
     * event loop calls {@code invocationSupplier} immediately before the write. If a slot migration has separated the
     * invocation's Redis keys, only this request fails.
     */
    CompletableFuture<Object> sendExpedited(Supplier<Invocation> invocationSupplier) {
        Request request = new Request(invocationSupplier, null);
        runOnEventLoop(() -> {
            writeBacklog();
            if (!discardIfFailed(request).isDone() && request.tryClaim()) {
                startBatch(new Batch(List.of(request), List.of(invocationSupplier.get()), true));
            }
        });
        return discardIfFailed(request);
    }

    /** Returns the time since the oldest batch in flight was written, or 0 if there is none. */
    long getOldestRequestAgeNanos() {
        Batch oldest = oldestBatch;
        return oldest == null || oldest.connecting ? 0 : System.nanoTime() - oldest.writtenAtNanos;
    }

    boolean hasFailed() {
        return failed;
    }

    /** Closes the connection and fails all requests with {@code cause}. Does nothing if it has already failed. */
    void fail(Throwable cause) {
        runOnEventLoop(() -> failOnEventLoop(cause));
    }

    private void failOnEventLoop(Throwable cause) {
        if (hasFailed()) {
            return;
        }
        failed = true;
        onFailure.accept(cause);
        failure = cause;
        var _ = connection.closeAsync();
        List<Batch> batches = List.copyOf(inFlightBatches);
        inFlightBatches.clear();
        oldestBatch = null;
        batches.forEach(batch -> batch.requests.forEach(request -> request.completeExceptionally(cause)));
        for (Queue<Request> queue : List.of(priorityBacklog, backlog)) {
            for (Request request = queue.poll(); request != null; request = queue.poll()) {
                request.discard(cause);
            }
        }
    }

    /** Fails only {@code request}, because the caller may hold locks that the callbacks of other requests need. */
    private Request discardIfFailed(Request request) {
        if (failure instanceof Throwable cause) {
            request.discard(cause);
        }
        return request;
    }

    private void runOnEventLoop(Runnable task) {
        try {
            eventLoop.execute(task);
        } catch (RejectedExecutionException _) {
            // The event loop stops only after this pipeline has failed, so the task has nothing left to do.
        }
    }

    private void writeOrLinger() {
        if (inFlightBatches.isEmpty()) {
            writeBacklog();
        } else if (!lingerScheduled) {
            lingerScheduled = true;
            var _ = eventLoop.schedule(
                    () -> {
                        lingerScheduled = false;
                        writeBacklog();
                    },
                    LINGER_NANOS,
                    NANOSECONDS);
        }
    }

    /** Writes batches until the backlog is empty, or until the flow control makes the rest wait for a reply. */
    private void writeBacklog() {
        while (!hasFailed()
                && reloadingBatches.isEmpty()
                && inFlightRequestCount + MAX_BATCH_SIZE <= MAX_IN_FLIGHT_REQUESTS) {
            if (isBacklogEmpty()) {
                writeScheduled.set(false);
                if (isBacklogEmpty() || !writeScheduled.compareAndSet(false, true)) {
                    return;
                }
            }
            List<Request> requests = pollNextRequests();
            if (!requests.isEmpty()) {
                List<Invocation> invocations = new ArrayList<>(requests.size());
                requests.forEach(request -> invocations.add(request.invocationSupplier.get()));
                startBatch(new Batch(requests, invocations, false));
            }
        }
    }

    private boolean isBacklogEmpty() {
        return backlog.isEmpty() && priorityBacklog.isEmpty();
    }

    /** Removes the first request that is not cancelled, and the consecutive ones that can share its script run. */
    private List<Request> pollNextRequests() {
        List<Request> requests = new ArrayList<>();
        boolean prioritized = !priorityBacklog.isEmpty();
        Queue<Request> queue = prioritized ? priorityBacklog : backlog;
        while (requests.size() < MAX_BATCH_SIZE
                && queue.peek() instanceof Request next
                // This check follows the peek, so a request never overtakes an earlier one with priority.
                && (prioritized || priorityBacklog.isEmpty())
                && (requests.isEmpty()
                        || (next.batchScript != null && next.batchScript.equals(requests.getFirst().batchScript)))) {
            queue.remove();
            if (next.tryClaim()) {
                requests.add(next);
            }
        }
        return requests;
    }

    private void startBatch(Batch batch) {
        addInFlight(batch);
        writeBatch(batch, false);
        // This task follows the flush, so that a pause of this JVM before the flush does not count against Redis.
        runOnEventLoop(() -> {
            batch.writtenAtNanos = System.nanoTime();
            scheduleTimeoutCheck(timeoutNanos, false);
        });
    }

    private void writeBatch(Batch batch, boolean declareFirstKeyOnly) {
        if (hasFailed()) {
            return;
        }
        try {
            Invocation invocation = Invocation.concatenate(batch.invocations);
            if (declareFirstKeyOnly) {
                invocation = invocation.declareFirstKeyOnly();
            }
            ClusterRoute route = connection instanceof StatefulRedisClusterConnection<?, ?> cluster
                    ? new ClusterRoute(cluster, invocation.keys().getFirst())
                    : null;
            ScriptCommand command = new ScriptCommand(
                    invocation, loadedDigests.add(invocation.script().digest()), route);
            var _ = command.whenComplete((reply, error) -> {
                if (error == null) {
                    completeBatch(batch, reply);
                } else if (!hasFailed()) {
                    handleError(batch, declareFirstKeyOnly, route, error);
                }
            });
            connection.dispatch(command);
        } catch (RuntimeException e) {
            failOnEventLoop(e);
        }
    }

    private void completeBatch(Batch batch, List<Object> reply) {
        removeInFlight(batch);
        for (int i = 0; i < batch.requests.size(); i++) {
            Request request = batch.requests.get(i);
            request.complete(request.batchScript == null ? reply : reply.get(i));
        }
        writeBacklog();
    }

    private void handleError(Batch batch, boolean declaredFirstKeyOnly, @Nullable ClusterRoute route, Throwable error) {
        if (error instanceof RedisNoScriptException) {
            loadedDigests.clear();
            reloadingBatches.add(batch);
            writeBatch(batch, declaredFirstKeyOnly);
        } else if (route != null && RedisFailures.isNotConnected(error)) {
            retryWhenConnected(batch, route.connectToTarget(), error);
        } else if (route == null || !RedisFailures.isSlotMigrating(error)) {
            failOnEventLoop(error);
        } else if (route.wasAskRedirected() && !declaredFirstKeyOnly) {
            // ASK means that the source has none of the keys, so those that the target lacks do not exist. The target
            // still rejects a command that declares several keys unless it has them all.
            writeBatch(batch, true);
        } else if (batch.expedited) {
            removeInFlight(batch);
            batch.requests.getFirst().completeExceptionally(error);
            writeBacklog();
        } else if (batch.requests.size() > 1) {
            splitBatch(batch);
        } else {
            scheduleRetry(batch);
        }
    }

    /** Sends each request by itself, because its Redis keys can be on one server although those of the batch are not. */
    private void splitBatch(Batch batch) {
        removeInFlight(batch);
        List<Batch> parts = new ArrayList<>();
        for (int i = 0; i < batch.requests.size(); i++) {
            Batch part = new Batch(List.of(batch.requests.get(i)), List.of(batch.invocations.get(i)), false);
            part.writtenAtNanos = batch.writtenAtNanos;
            addInFlight(part);
            parts.add(part);
        }
        parts.forEach(part -> writeBatch(part, false));
    }

    /** Lettuce rejects a command unwritten while it connects to a node. The connect timeout applies to that time. */
    private void retryWhenConnected(Batch batch, CompletableFuture<Boolean> connected, Throwable rejection) {
        batch.connecting = !connected.isDone();
        var _ = connected.whenCompleteAsync(
                (open, error) -> {
                    if (error != null || !open) {
                        failOnEventLoop(error == null ? rejection : error);
                        return;
                    }
                    if (batch.connecting) {
                        batch.writtenAtNanos = System.nanoTime();
                        batch.connecting = false;
                    }
                    scheduleRetry(batch);
                },
                eventLoop);
    }

    private void scheduleRetry(Batch batch) {
        var _ = eventLoop.schedule(() -> writeBatch(batch, false), MIGRATION_RETRY_MILLIS, MILLISECONDS);
    }

    private void addInFlight(Batch batch) {
        inFlightBatches.add(batch);
        inFlightRequestCount += batch.requests.size();
        oldestBatch = inFlightBatches.getFirst();
    }

    private void removeInFlight(Batch batch) {
        inFlightBatches.remove(batch);
        reloadingBatches.remove(batch);
        inFlightRequestCount -= batch.requests.size();
        oldestBatch = inFlightBatches.isEmpty() ? null : inFlightBatches.getFirst();
    }

    private void scheduleTimeoutCheck(long delayNanos, boolean confirming) {
        if (!timeoutScheduled) {
            timeoutScheduled = true;
            Batch overdueBatch = confirming ? oldestBatch : null;
            var _ = eventLoop.schedule(() -> checkTimeout(overdueBatch), delayNanos, NANOSECONDS);
        }
    }

    /**
     * Fails the connection if the oldest batch is overdue in two consecutive checks. The event loop reads the socket
     * between them, so a reply that arrived during a pause of this JVM is not mistaken for a timeout.
     */
    private void checkTimeout(@Nullable Batch overdueBatch) {
        timeoutScheduled = false;
        if (inFlightBatches.isEmpty()) {
            return;
        }
        long remainingNanos = timeoutNanos - getOldestRequestAgeNanos();
        if (remainingNanos > 0) {
            scheduleTimeoutCheck(remainingNanos, false);
        } else if (inFlightBatches.getFirst().equals(overdueBatch)) {
            failOnEventLoop(new RedisCommandTimeoutException());
        } else {
            scheduleTimeoutCheck(MILLISECONDS.toNanos(1), true);
        }
    }
}
