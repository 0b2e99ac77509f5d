package io.sluice.cdi.observability;

import io.sluice.cdi.config.Reload;
import io.sluice.runtime.config.RuleManager;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.NotificationOptions;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Fires reloads and circuit breaker transitions as CDI events. One dedicated thread fires them in order, so that a slow
 * observer blocks neither a call nor a reload.
 */
final class CdiEventPublisher {
    private static final Logger LOGGER = System.getLogger("io.sluice");
    private static final int QUEUE_CAPACITY = 10_000;

    private final Event<Object> eventChannel;
    private final Executor contextExecutor;
    private final BlockingQueue<Object> queue = new ArrayBlockingQueue<>(QUEUE_CAPACITY);
    private final AtomicBoolean overflowLogged = new AtomicBoolean();
    private volatile boolean stopped;

    private CdiEventPublisher(Event<Object> eventChannel, Executor contextExecutor) {
        this.eventChannel = eventChannel;
        this.contextExecutor = contextExecutor;
    }

    /** Starts publishing, and returns the stop action. */
    static Runnable start(BeanManager beanManager, RuleManager ruleManager, Executor contextExecutor) {
        CdiEventPublisher publisher = new CdiEventPublisher(beanManager.getEvent(), contextExecutor);
        ruleManager.addReloadListener(event -> publisher.enqueueEvent(new Reload(event.rules(), event.errors())));
        ruleManager.getSluice().monitor().onBreakerChange(publisher::enqueueEvent);
        Runnable stopThread = DaemonThreads.start("sluice-events", publisher::runDispatchLoop);
        return () -> {
            // The interrupt alone is not enough, since an observer may clear it.
            publisher.stopped = true;
            stopThread.run();
        };
    }

    private void enqueueEvent(Object event) {
        if (!stopped && !queue.offer(event) && !overflowLogged.getAndSet(true)) {
            LOGGER.log(
                    Level.WARNING,
                    "Sluice's event queue is full (" + QUEUE_CAPACITY + " events), so new events are dropped; check"
                            + " for a slow observer of Reload or BreakerChange");
        }
    }

    private void runDispatchLoop() {
        try {
            while (!stopped) {
                fireInContext(queue.take());
            }
        } catch (InterruptedException _) {
            // The application is stopping.
        }
    }

    private void fireInContext(Object event) {
        AtomicBoolean taskStarted = new AtomicBoolean();
        try {
            contextExecutor.execute(() -> {
                taskStarted.set(true);
                fireEvent(event);
            });
        } catch (RuntimeException e) {
            if (taskStarted.get()) {
                logObserverFailure(event, e);
            } else {
                // The server's context is unavailable while the application is starting.
                fireEvent(event);
            }
        }
    }

    private void fireEvent(Object event) {
        try {
            eventChannel.fire(event);
        } catch (RuntimeException | AssertionError | LinkageError e) {
            logObserverFailure(event, e);
        }
        var _ = eventChannel
                .fireAsync(event, NotificationOptions.ofExecutor(Runnable::run))
                .whenComplete((_, failure) -> {
                    if (failure != null) {
                        logObserverFailure(event, failure);
                    }
                });
    }

    private static void logObserverFailure(Object event, Throwable failure) {
        LOGGER.log(Level.WARNING, "A CDI observer of " + event.getClass().getSimpleName() + " failed", failure);
    }
}
