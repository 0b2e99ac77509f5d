package io.sluice.suite.completion;

import io.sluice.RejectedException;
import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;

/** Endpoints that catch a nested rejection, and then throw or return a status. */
public final class CaughtRejectionApp {
    private CaughtRejectionApp() {}

    @Path("caught")
    @ApplicationScoped
    public static class CatchingResource {
        @Inject
        RejectingBean rejectingBean;

        @GET
        @Path("thrown")
        public Response throwAfterRejection() {
            var _ = mapRejectionToStatus(200);
            throw new IllegalStateException("simulated failure");
        }

        @GET
        @Path("broken")
        public Response return500AfterRejection() {
            return mapRejectionToStatus(500);
        }

        @GET
        @Path("unavailable")
        public Response return503AfterRejection() {
            return mapRejectionToStatus(503);
        }

        private Response mapRejectionToStatus(int status) {
            try {
                return Response.ok(rejectingBean.call()).build();
            } catch (RejectedException _) {
                return Response.status(status).build();
            }
        }
    }

    @ApplicationScoped
    public static class RejectingBean {
        @Guarded("rejecting")
        public String call() {
            return "unreachable";
        }
    }
}
