package io.sluice.suite.completion;

import jakarta.enterprise.context.ApplicationScoped;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.core.Context;
import java.io.IOException;

/** An endpoint that bypasses JAX-RS and responds through the servlet response. */
@Path("sent/{status}")
@ApplicationScoped
public class SendErrorResource {
    @GET
    public void sendError(@PathParam("status") int status, @Context HttpServletResponse response) throws IOException {
        response.sendError(status);
    }
}
