package io.sluice.suite.console.app;

import io.sluice.Sluice;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.core.Application;
import java.util.Map;

@Path("/")
@ApplicationScoped
public class ShopResource {
    /** Mapped to every path, including the console's. */
    @ApplicationPath("/")
    public static class RestApplication extends Application {}

    @Inject
    Sluice sluice;

    @GET
    @Path("orders")
    public String getOrders() {
        return "ok";
    }

    @GET
    @Path("search")
    public String searchProducts() throws InterruptedException {
        Thread.sleep(20);
        return "ok";
    }

    @GET
    @Path("quota")
    public String getQuota() {
        return "ok";
    }

    @GET
    @Path("login")
    public String logIn() {
        return "ok";
    }

    @GET
    @Path("override")
    public String overrideRule(
            @QueryParam("rule") String rule, @QueryParam("resource") String resource, @QueryParam("rate") String rate) {
        sluice.override(rule, Map.of("resource", resource, "rate", rate));
        return "ok";
    }

    @GET
    @Path("rooms")
    public String callRooms(@QueryParam("name") String name, @QueryParam("count") int count) {
        for (int i = 0; i < count; i++) {
            sluice.guard("room-" + name + i).call(() -> "ok");
        }
        return "ok";
    }
}
