package io.sluice.shop.community;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.util.Map;

@ApplicationScoped
@Path("reviews")
@Produces(MediaType.APPLICATION_JSON)
public class Reviews {
    public record Rating(String text, boolean fallback) {}

    @Inject
    ReviewService service;

    @GET
    @Path("{product}")
    @Guarded(value = "reviews", fallback = "getPlaceholder")
    public Rating getRating(@PathParam("product") String product) {
        return new Rating(service.fetchStars(product) + " of 5", false);
    }

    Rating getPlaceholder(String product) {
        return new Rating("Reviews will be back shortly", true);
    }

    @GET
    public Map<String, Long> getMetrics() {
        return Map.of("calls that reached the service", service.getCallCount());
    }
}
