package io.sluice.suite.contract;

import io.sluice.Reason;
import io.sluice.RejectedException;
import io.sluice.Rejection;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.PreMatching;
import jakarta.ws.rs.ext.Provider;
import java.time.Duration;

/** Endpoints that produce each form of rejection response. */
public final class HttpContractApp {
    private HttpContractApp() {}

    @Path("/")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Endpoints {
        @GET
        @Path("rules/{rule}")
        public String getOk() {
            return "ok";
        }

        @GET
        @Path("thrown")
        public String throwRejection(
                @QueryParam("reason") Reason reason,
                @QueryParam("rule") String rule,
                @QueryParam("retryAfterMillis") long retryAfterMillis) {
            throw new RejectedException(Rejection.of(reason, rule, Duration.ofMillis(retryAfterMillis)));
        }
    }

    /** Copies the header {@code Peer} to the request property that the docs name for the peer address. */
    @Provider
    @PreMatching
    public static class PeerAddressFilter implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            if (request.getHeaderString("Peer") instanceof String address) {
                request.setProperty("io.sluice.peer", address);
            }
        }
    }
}
