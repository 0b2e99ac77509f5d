package io.sluice.suite.events;

import io.sluice.Monitor;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** An observer that needs its application's JNDI context, like one that uses a data source or a mail session. */
@Path("observer")
@Produces("text/plain")
@ApplicationScoped
public class BreakerObserverResource {
    private volatile String lastAlert = "none";

    @SuppressWarnings("BanJNDI") // The JNDI name is a constant.
    void onBreaker(@Observes Monitor.BreakerChange change) {
        try {
            lastAlert = change.rule() + " in " + InitialContext.doLookup("java:module/ModuleName");
        } catch (NamingException e) {
            lastAlert = e.toString();
        }
    }

    @GET
    public String getLastAlert() {
        return lastAlert;
    }

    @GET
    @Path("broken")
    public Response returnServerError() {
        return Response.serverError().entity("simulated failure").build();
    }
}
