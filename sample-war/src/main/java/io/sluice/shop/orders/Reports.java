package io.sluice.shop.orders;

import io.sluice.cdi.Guarded;
import io.sluice.shop.time.SimulatedLatency;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.MediaType;
import java.time.Duration;

@ApplicationScoped
@Path("reports/sales")
@Produces(MediaType.APPLICATION_JSON)
public class Reports {
    public record Report(long orders, String thread) {}

    @Inject
    Orders orders;

    @GET
    @Guarded("reports")
    public Report createSalesReport() {
        SimulatedLatency.sleep(Duration.ofMillis(200));
        return new Report(orders.getOrderCount(), Thread.currentThread().getName());
    }
}
