package io.sluice.shop.orders;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** Browsing and checkout, which compete for one {@link Warehouse}. */
@ApplicationScoped
@Path("sale")
public class Sale {
    @Inject
    Warehouse warehouse;

    @GET
    @Path("browse")
    public CompletionStage<Response> browseSale() {
        return warehouse.submitRequest();
    }

    @POST
    @Path("checkout")
    public CompletionStage<Response> submitCheckout() {
        return warehouse.submitRequest();
    }

    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public Map<String, Integer> getMetrics() {
        return Map.of("queued at the warehouse", warehouse.getQueueLength());
    }
}
