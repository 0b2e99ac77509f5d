package io.sluice.suite.ejb;

import jakarta.ejb.Stateless;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

@Path("stateless")
@Stateless
public class StatelessResource {
    @GET
    @Produces("text/plain")
    public String get() {
        return "ok";
    }
}
