package io.sluice.suite.operations;

import static java.util.stream.Collectors.joining;

import io.sluice.Permit;
import io.sluice.Rules;
import io.sluice.Sluice;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.PrometheusExporter;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Properties;
import java.util.Set;
import org.eclipse.microprofile.config.spi.ConfigSource;

/** An application whose rules change at run time. */
public final class ReloadApp {
    private ReloadApp() {}

    /** The endpoints that the rules guard. */
    @Path("/")
    @ApplicationScoped
    public static class GuardedEndpoints {
        @GET
        @Path("orders")
        public String getOrders() {
            return "ok";
        }

        @GET
        @Path("reports")
        public String getReports() {
            return "ok";
        }

        @GET
        @Path("broken")
        public Response returnServerError() {
            return Response.serverError().build();
        }
    }

    /** Lets a test inspect the application and change its configuration. */
    @Path("controls")
    @Produces("text/plain;charset=UTF-8")
    @ApplicationScoped
    public static class ControlEndpoints {
        @Inject
        Sluice sluice;

        @Inject
        RuleManager ruleManager;

        @Inject
        Alerts alerts;

        @GET
        @Path("rules")
        public String getRules() {
            return sluice.rules().toMap().entrySet().stream()
                    .map(Object::toString)
                    .collect(joining("\n"));
        }

        @GET
        @Path("origins")
        public String getOrigins() {
            Rules rules = sluice.rules();
            return rules.toMap().keySet().stream()
                    .map(property -> property + " from " + rules.getOrigin(property))
                    .collect(joining("\n"));
        }

        @GET
        @Path("errors")
        public String getValidationErrors() {
            return ruleManager.getStatus().errors().stream()
                    .map(Object::toString)
                    .collect(joining("\n"));
        }

        @GET
        @Path("metrics")
        public String getMetrics() throws IOException {
            var text = new StringWriter();
            PrometheusExporter.write(ruleManager, text);
            return text.toString();
        }

        @GET
        @Path("alerts")
        public String getAlerts() {
            return String.join("\n", alerts.getRecent());
        }

        /** Lists the threads that exist once per deployed application. */
        @GET
        @Path("threads")
        public String getSingletonThreadNames() {
            return Thread.getAllStackTraces().keySet().stream()
                    .map(Thread::getName)
                    .filter(name -> name.matches("sluice-(config-1|events|metrics)"))
                    .collect(joining("\n"));
        }

        @POST
        @Path("source")
        public void setConfigProperties(String properties) throws IOException {
            MutableConfigSource.setProperties(properties);
        }

        /** Calls each of {@code count} distinct resources once. */
        @POST
        @Path("jobs/{count}")
        public void callJobs(@PathParam("count") int count) {
            for (int i = 0; i < count; i++) {
                if (sluice.guard("job-" + i).tryEnter() instanceof Permit permit) {
                    permit.success();
                }
            }
        }
    }

    /** A config source whose names and values change while the server runs. */
    public static class MutableConfigSource implements ConfigSource {
        private static volatile Properties values = new Properties();

        static void setProperties(String text) throws IOException {
            Properties parsed = new Properties();
            parsed.load(new StringReader(text));
            values = parsed;
        }

        @Override
        public Set<String> getPropertyNames() {
            return values.stringPropertyNames();
        }

        @Override
        public String getValue(String name) {
            return values.getProperty(name);
        }

        @Override
        public String getName() {
            return "mutable";
        }

        @Override
        public int getOrdinal() {
            return 500;
        }
    }
}
