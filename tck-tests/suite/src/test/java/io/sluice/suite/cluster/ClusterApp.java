package io.sluice.suite.cluster;

import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;

public final class ClusterApp {
    private ClusterApp() {}

    @ApplicationScoped
    @Path("shared")
    public static class SharedResource {
        @Inject
        Latches latches;

        @GET
        @Path("partner")
        public String getPartner() {
            return "ok";
        }

        @GET
        @Path("quota")
        public String getQuota() {
            return "ok";
        }

        @GET
        @Path("report")
        public String getReport() {
            latches.await("report");
            return "ok";
        }
    }
}
