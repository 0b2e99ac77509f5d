package io.sluice.shop.orders;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Map;

@ApplicationScoped
@Path("shipping")
@Produces(MediaType.APPLICATION_JSON)
public class Shipping {
    @Inject
    Carrier carrier;

    @GET
    @Path("quote")
    @Guarded("quotes")
    public Carrier.Quote getQuote() {
        return carrier.fetchQuote();
    }

    @POST
    @Path("labels")
    @Guarded("labels")
    public Carrier.Label printLabel() {
        return carrier.printLabel();
    }

    @GET
    public Map<String, Integer> getMetrics() {
        return Map.of(
                "carrier calls in flight",
                carrier.getInFlightCount(),
                "maximum in flight",
                carrier.getMaxInFlightCount());
    }
}
