package io.sluice.suite.interop;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.cdi.Guarded;
import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.rest.client.inject.RegisterRestClient;
import org.eclipse.microprofile.rest.client.inject.RestClient;

/** A guarded REST Client and, in the same application, the service that it calls. */
public final class RestClientApp {
    private RestClientApp() {}

    @Path("downstream")
    @Produces("text/plain")
    @ApplicationScoped
    public static class DownstreamResource {
        @Inject
        Latches latches;

        @GET
        @Path("status/{status}")
        public Response respondWithStatus(@PathParam("status") int status) {
            return Response.status(status).entity("ok").build();
        }

        @GET
        @Path("latch/{latch}")
        public String awaitLatch(@PathParam("latch") String latchName) {
            return latches.await(latchName);
        }
    }

    @Guarded
    @Path("downstream")
    @Produces("text/plain")
    @RegisterRestClient(configKey = "partner")
    public interface PartnerClient {
        @GET
        @Path("status/{status}")
        String getCounted(@PathParam("status") int status);

        @GET
        @Path("status/200")
        String getLimited();

        @GET
        @Path("status/{status}")
        @Guarded(value = "recovered", fallback = "handleFailure")
        String getWithFallback(@PathParam("status") int status);

        @GET
        @Path("latch/{latch}")
        CompletionStage<String> getAsync(@PathParam("latch") String latchName);

        @GET
        @Path("latch/{latch}")
        String getSlow(@PathParam("latch") String latchName);

        default String handleFailure(int status) {
            return "fallback for " + status;
        }
    }

    @Path("client")
    @Produces("text/plain")
    @ApplicationScoped
    public static class DispatchResource {
        @Inject
        @RestClient
        PartnerClient partner;

        @GET
        @Path("{method}/{argument}")
        public String callMethod(@PathParam("method") String method, @PathParam("argument") String argument) {
            return describeOutcome(() -> switch (method) {
                case "counted" -> partner.getCounted(Integer.parseInt(argument));
                case "recovered" -> partner.getWithFallback(Integer.parseInt(argument));
                case "async" -> partner.getAsync(argument);
                case "slow" -> partner.getSlow(argument);
                default -> throw new AssertionError(method);
            });
        }

        @GET
        @Path("propagated")
        public String propagateRejection() {
            return partner.getLimited();
        }
    }
}
