package io.sluice.internal.metrics;

import io.sluice.Monitor;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/**
 * The state transitions of all circuit breakers of one engine.
 *
 * <p>A breaker changes state under a spin lock, where submitting to an executor could block. So {@link #bufferEvent}
 * only appends to a lock-free queue, which fixes the order, and the same thread calls {@link #dispatchEvents} after it
 * has released its spin locks.
 */
public final class BreakerEvents {
    private static final System.Logger LOG = System.getLogger("io.sluice.Sluice");

    private final Executor listenerExecutor;
    private final List<Consumer<Monitor.BreakerChange>> listeners = new CopyOnWriteArrayList<>();
    private final Queue<Monitor.BreakerChange> bufferedEvents = new ConcurrentLinkedQueue<>();

    /** Counts the transitions of all breakers, so that one number identifies the states a call was admitted under. */
    private final AtomicLong epoch = new AtomicLong();

    private volatile boolean dispatchRequired;

    /** {@code listenerExecutor} must run its tasks in submission order. */
    public BreakerEvents(Executor listenerExecutor) {
        this.listenerExecutor = listenerExecutor;
    }

    public void addListener(Consumer<Monitor.BreakerChange> listener) {
        listeners.add(listener);
    }

    public long getEpoch() {
        return epoch.get();
    }

    /** Returns the new epoch. */
    public long incrementEpoch() {
        return epoch.incrementAndGet();
    }

    /** Buffers {@code event} without blocking. */
    public void bufferEvent(Monitor.BreakerChange event) {
        if (!listeners.isEmpty()) {
            bufferedEvents.add(event);
            dispatchRequired = true;
        }
    }

    /** Submits the buffered events to the listeners. The caller holds no spin lock. */
    public void dispatchEvents() {
        if (dispatchRequired) {
            try {
                drainBuffer();
            } catch (VirtualMachineError _) {
                // The caller may hold a new permit, or have waiters to notify. The next call submits the other events.
                dispatchRequired = true;
            }
        }
    }

    /** Synchronized so that concurrent callers submit the events in buffer order. */
    private synchronized void drainBuffer() {
        dispatchRequired = false;
        while (bufferedEvents.poll() instanceof Monitor.BreakerChange event) {
            listeners.forEach(listener -> listenerExecutor.execute(() -> notifyListener(listener, event)));
        }
    }

    private static void notifyListener(Consumer<Monitor.BreakerChange> listener, Monitor.BreakerChange event) {
        try {
            listener.accept(event);
        } catch (RuntimeException | Error e) {
            String message = "Circuit breaker listener threw an exception (rule=" + event.rule() + ", transition="
                    + event.from() + " to " + event.to() + ")";
            LOG.log(System.Logger.Level.WARNING, message, e);
        }
    }
}
