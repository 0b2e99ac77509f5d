package io.sluice.suite.interop;

import io.sluice.cdi.Guarded;
import jakarta.annotation.security.DeclareRoles;
import jakarta.annotation.security.RolesAllowed;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** Endpoints for users that the container authenticates. */
@Path("secured")
@Produces("text/plain")
@DeclareRoles({"member", "guest", "nobody"})
@ApplicationScoped
public class SecurityApp {
    @GET
    @Path("endpoint")
    public String getByEndpointRule() {
        return "ok";
    }

    @GET
    @Path("method")
    @Guarded("method")
    public String getByMethodRule() {
        return "ok";
    }

    @GET
    @Path("members")
    public String getForMembers() {
        return "ok";
    }

    @GET
    @Path("allowed")
    @RolesAllowed("member")
    public String getWithRolesAllowed() {
        return "ok";
    }

    @GET
    @Path("constrained")
    public String getWithSecurityConstraint() {
        return "ok";
    }
}
