package io.sluice.runtime.context;

import io.sluice.runtime.concurrent.RuntimeExecutors;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Completes requests whose end the server never reports, such as a suspended request that is never resumed. A request
 * that writes no output for {@code sluice.request-lease} counts as ended. The timer runs only while a request is
 * registered.
 */
public final class IdleRequestReaper {
    private static final int SCANS_PER_TIMEOUT = 10;

    private final RuntimeExecutors executors;
    private final Supplier<Duration> idleTimeout;
    private final Map<HttpExchange, Long> lastActivityNanos = new ConcurrentHashMap<>();
    private final AtomicBoolean scanScheduled = new AtomicBoolean();

    public IdleRequestReaper(RuntimeExecutors executors, Supplier<Duration> idleTimeout) {
        this.executors = executors;
        this.idleTimeout = idleTimeout;
    }

    public void register(HttpExchange exchange) {
        lastActivityNanos.put(exchange, System.nanoTime());
        scheduleScan();
    }

    public void unregister(HttpExchange exchange) {
        lastActivityNanos.remove(exchange);
    }

    private void scheduleScan() {
        if (!scanScheduled.get() && scanScheduled.compareAndSet(false, true)) {
            try {
                var _ = executors.schedule(idleTimeout.get().dividedBy(SCANS_PER_TIMEOUT), this::scanRequests);
            } catch (Throwable e) {
                scanScheduled.set(false);
                throw e;
            }
        }
    }

    private void scanRequests() {
        scanScheduled.set(false);
        try {
            completeIdleRequests();
        } finally {
            if (!lastActivityNanos.isEmpty()) {
                scheduleScan();
            }
        }
    }

    private void completeIdleRequests() {
        long nowNanos = System.nanoTime();
        long timeoutNanos = idleTimeout.get().toNanos();
        lastActivityNanos.forEach((exchange, activityNanos) -> {
            if (exchange.getAndClearOutputWritten()) {
                lastActivityNanos.replace(exchange, nowNanos);
            } else if (nowNanos - activityNanos >= timeoutNanos && lastActivityNanos.remove(exchange, activityNanos)) {
                exchange.complete(0, null);
            }
        });
    }
}
