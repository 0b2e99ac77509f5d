package io.sluice.shop.catalog;

import io.sluice.Sluice;
import io.sluice.shop.time.Tick;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.InstantSource;
import java.time.ZoneId;
import java.util.Map;

/** The catalog for resellers. A scheduled job raises its rate limit at night. */
@ApplicationScoped
@Path("feed")
@Produces(MediaType.APPLICATION_JSON)
public class PartnerFeed {
    public static final ZoneId SHOP_ZONE = ZoneId.of("Europe/Stockholm");

    private volatile InstantSource clock = InstantSource.system();
    private boolean wasNight;

    @Inject
    Sluice sluice;

    @GET
    public ProductList getFeed() {
        return ProductList.of(Product.ALL);
    }

    void adjustRate(@Observes Tick tick) {
        int hour = clock.instant().atZone(SHOP_ZONE).getHour();
        boolean isNight = hour >= 22 || hour < 6;
        if (isNight && !wasNight) {
            sluice.override("feed", Map.of("rate", "40/s"));
        } else if (wasNight && !isNight) {
            sluice.revert("feed");
        }
        wasNight = isNight;
    }

    public void setClock(InstantSource clock) {
        this.clock = clock;
    }
}
