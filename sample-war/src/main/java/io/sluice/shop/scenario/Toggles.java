package io.sluice.shop.scenario;

import io.sluice.Sluice;
import io.sluice.shop.catalog.PartnerFeed;
import io.sluice.shop.catalog.Recommendations;
import io.sluice.shop.community.ReviewService;
import io.sluice.shop.community.ReviewService.Health;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.InstantSource;
import java.time.ZonedDateTime;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The settings that the home page can change. A production application would restrict this endpoint to operators. */
@ApplicationScoped
@Path("toggles")
public class Toggles {
    private final Map<String, String> changedValues = new ConcurrentHashMap<>();

    @Inject
    Sluice sluice;

    @Inject
    ReviewService reviewService;

    @Inject
    Recommendations recommendations;

    @Inject
    PartnerFeed feed;

    /** Returns the last value of each toggle that has been set. */
    @GET
    @Produces(MediaType.APPLICATION_JSON)
    public Map<String, String> getValues() {
        return Map.copyOf(changedValues);
    }

    @PUT
    @Path("{name}/{value}")
    public synchronized void setValue(@PathParam("name") String name, @PathParam("value") String value) {
        switch (name + "/" + value) {
            case "reviews/healthy" -> reviewService.setHealth(Health.HEALTHY);
            case "reviews/slow" -> reviewService.setHealth(Health.SLOW);
            case "reviews/failing" -> reviewService.setHealth(Health.FAILING);
            case "recommendations/on" -> recommendations.enableFeature();
            case "recommendations/some" -> recommendations.disableFeature("30%");
            case "recommendations/off" -> recommendations.disableFeature("100%");
            case "writes/open" -> setWriteModes("disabled", "disabled");
            case "writes/queued" -> setWriteModes("disabled", "enforce");
            case "writes/banned" -> setWriteModes("enforce", "enforce");
            case "clock/real" -> feed.setClock(InstantSource.system());
            case "clock/noon" -> feed.setClock(createFixedClock(12));
            case "clock/midnight" -> feed.setClock(createFixedClock(0));
            case "sale/auto" -> sluice.revert("sale");
            case "sale/shadow" -> sluice.override("sale", Map.of("mode", "shadow"));
            case "sale/unguarded" -> sluice.override("sale", Map.of("mode", "disabled"));
            default -> throw new NotFoundException();
        }
        changedValues.put(name, value);
    }

    private void setWriteModes(String readOnlyMode, String queueMode) {
        sluice.override("read-only", Map.of("mode", readOnlyMode));
        sluice.override("wish-writes", Map.of("mode", queueMode));
    }

    private static InstantSource createFixedClock(int hour) {
        return InstantSource.fixed(
                ZonedDateTime.now(PartnerFeed.SHOP_ZONE).withHour(hour).toInstant());
    }
}
