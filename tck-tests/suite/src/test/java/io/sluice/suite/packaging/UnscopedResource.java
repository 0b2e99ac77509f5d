package io.sluice.suite.packaging;

import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

@Path("unscoped")
public class UnscopedResource {
    @GET
    @Produces("text/plain")
    public String get() {
        return "ok";
    }
}
