package io.sluice.shop.orders;

import io.sluice.cdi.Guarded;
import io.sluice.shop.time.SimulatedLatency;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.BadRequestException;
import jakarta.ws.rs.DefaultValue;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

@ApplicationScoped
@Path("orders")
@Produces(MediaType.APPLICATION_JSON)
public class Orders {
    private static final int MAX_ITEMS = 500;
    private static final Duration LATENCY_PER_ITEM = Duration.ofMillis(10);

    public record Receipt(long number, int items) {}

    private final AtomicLong orderCount = new AtomicLong();

    @POST
    @Guarded("orders")
    public Receipt placeOrder(@QueryParam("items") @DefaultValue("1") int itemCount) {
        if (itemCount < 1 || itemCount > MAX_ITEMS) {
            throw new BadRequestException("items must be between 1 and " + MAX_ITEMS + ", but is " + itemCount);
        }
        SimulatedLatency.sleep(LATENCY_PER_ITEM.multipliedBy(itemCount));
        return new Receipt(orderCount.incrementAndGet(), itemCount);
    }

    public long getOrderCount() {
        return orderCount.get();
    }
}
