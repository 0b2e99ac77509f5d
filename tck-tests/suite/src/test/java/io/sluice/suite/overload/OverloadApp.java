package io.sluice.suite.overload;

import io.sluice.Sluice;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;

/** An endpoint under {@code max-cpu}, and one that returns the measured CPU usage. */
public final class OverloadApp {
    private OverloadApp() {}

    @Path("/")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Endpoints {
        @Inject
        Sluice sluice;

        @GET
        @Path("work")
        public String getWork() {
            return "ok";
        }

        @GET
        @Path("cpu")
        public String getCpuUsage() {
            return sluice.monitor().getAllRuleStats().stream()
                    .flatMap(rule -> rule.usage().stream())
                    .filter(usage -> usage.property().equals("max-cpu"))
                    .map(usage -> String.valueOf(usage.used()))
                    .findFirst()
                    .orElseThrow();
        }
    }
}
