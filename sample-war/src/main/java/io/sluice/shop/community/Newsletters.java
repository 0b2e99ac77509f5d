package io.sluice.shop.community;

import static java.util.concurrent.TimeUnit.SECONDS;

import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.ServiceUnavailableException;
import jakarta.ws.rs.core.MediaType;
import java.util.Map;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;

/** Simulates a message broker: queues messages and delivers them to the {@link Mailer} on one thread. */
@ApplicationScoped
@Path("newsletters")
@Produces(MediaType.APPLICATION_JSON)
public class Newsletters {
    private final ThreadPoolExecutor broker =
            new ThreadPoolExecutor(1, 1, 0, SECONDS, new LinkedBlockingQueue<>(10_000), (_, _) -> {
                throw new ServiceUnavailableException("The newsletter queue is full");
            });

    @Inject
    Mailer mailer;

    @POST
    @Path("{subscriber}")
    public void publishNewsletter(@PathParam("subscriber") String subscriber) {
        broker.execute(() -> mailer.onMessage(subscriber));
    }

    @GET
    public Map<String, Long> getMetrics() {
        return Map.of("in the backlog", (long) broker.getQueue().size(), "sent", mailer.getSentCount());
    }

    @PreDestroy
    void stopBroker() {
        broker.shutdownNow();
    }
}
