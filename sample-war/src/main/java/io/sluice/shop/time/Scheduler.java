package io.sluice.shop.time;

import static java.util.concurrent.TimeUnit.SECONDS;

import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Event;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.event.Startup;
import jakarta.inject.Inject;
import java.lang.System.Logger.Level;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Fires a {@link Tick} each second. It uses its own thread because not every server provides EJB timers. */
@ApplicationScoped
public class Scheduler {
    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();

    @Inject
    Event<Tick> ticks;

    void startTimer(@Observes Startup startup) {
        // Create the observer beans on this thread: Payara cannot create one on another thread while JAX-RS starts.
        fireTick();
        var _ = timer.scheduleWithFixedDelay(this::fireTick, 1, 1, SECONDS);
    }

    private void fireTick() {
        try {
            ticks.fire(new Tick());
        } catch (RuntimeException e) {
            System.getLogger(Scheduler.class.getName())
                    .log(Level.WARNING, "A Tick observer failed; it runs again in 1 s", e);
        }
    }

    @PreDestroy
    void stopTimer() {
        timer.shutdownNow();
    }
}
