package io.sluice.recipe;

import jakarta.ws.rs.ApplicationPath;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Application;

@ApplicationPath("api")
public class Shop extends Application {
    @Path("orders")
    public static class Orders {
        @GET
        public String list() {
            return "none";
        }
    }
}
