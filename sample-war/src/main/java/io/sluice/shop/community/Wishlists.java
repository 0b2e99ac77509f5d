package io.sluice.shop.community;

import io.sluice.Permit;
import io.sluice.RejectedException;
import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import io.sluice.shop.catalog.Product;
import io.sluice.shop.time.Tick;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/** Counts the wishes for each product. Increments commute, so queued writes may be saved out of order. */
@ApplicationScoped
@Path("wishes")
@Produces(MediaType.APPLICATION_JSON)
public class Wishlists {
    private final Map<Product, Long> database = new ConcurrentHashMap<>();
    private final Queue<Product> pendingWrites = new LinkedBlockingQueue<>(10_000);

    @Inject
    Sluice sluice;

    @POST
    @Path("{product}")
    @Guarded(value = "wish-writes", onReject = "enqueueWish")
    public Response addWish(@PathParam("product") String product) {
        saveWish(Product.findById(product));
        return Response.noContent().build();
    }

    Response enqueueWish(String product, RejectedException exception) {
        if (!pendingWrites.offer(Product.findById(product))) {
            throw exception;
        }
        return Response.accepted().build();
    }

    void flushPendingWrites(@Observes Tick tick) {
        while (!pendingWrites.isEmpty() && sluice.guard("wish-writes").tryEnter() instanceof Permit permit) {
            try {
                saveWish(pendingWrites.element());
                pendingWrites.remove();
                permit.success();
            } catch (RuntimeException e) {
                permit.failure(e);
                throw e;
            }
        }
    }

    @GET
    public Map<String, Long> getMetrics() {
        return Map.of("saved", database.values().stream().reduce(0L, Long::sum), "queued", (long) pendingWrites.size());
    }

    private void saveWish(Product product) {
        database.merge(product, 1L, Long::sum);
    }
}
