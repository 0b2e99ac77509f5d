package io.sluice.benchmarks.web;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** Endpoints that do nothing, and differ only in their rules. */
@ApplicationScoped
@Path("noop")
@Produces("text/plain")
public class NoOpResource {
    @GET
    @Path("guarded")
    public String getGuarded() {
        return "ok";
    }

    @GET
    @Path("unguarded")
    public String getUnguarded() {
        return "ok";
    }

    @GET
    @Path("exhausted")
    public String getExhausted() {
        return "ok";
    }
}
