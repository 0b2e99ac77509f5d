package io.sluice.suite.packaging;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

@Path("work")
@Produces("text/plain")
@ApplicationScoped
public class WorkResource {
    @Inject
    WorkService work;

    @GET
    public String doWork() {
        return work.doWork();
    }

    @GET
    @Path("failing")
    public String failWork() {
        return work.failWork();
    }
}
