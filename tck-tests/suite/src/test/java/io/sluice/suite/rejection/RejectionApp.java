package io.sluice.suite.rejection;

import io.sluice.Sluice;
import io.sluice.cdi.Guarded;
import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** Trivial endpoints, one for each kind of rejection. */
public final class RejectionApp {
    private RejectionApp() {}

    @Path("/")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Endpoints {
        @Inject
        Latches latches;

        @Inject
        Stock stock;

        @Inject
        Sluice sluice;

        @GET
        @Path("rate-limited")
        public String getRateLimited() {
            return "ok";
        }

        @GET
        @Path("short-window")
        public String getShortWindow() {
            return "ok";
        }

        @GET
        @Path("denied")
        public String getDenied() {
            return "ok";
        }

        @GET
        @Path("manual")
        public String getManual() {
            return "ok";
        }

        @GET
        @Path("static")
        public String getStatic() {
            return "ok";
        }

        @GET
        @Path("accepted")
        public String getAccepted() {
            return "ok";
        }

        @GET
        @Path("quota")
        public String getQuota() {
            return "ok";
        }

        @GET
        @Path("shadow")
        public String getShadow() {
            return "ok";
        }

        @GET
        @Path("unlimited")
        public String getUnlimited() {
            return "ok";
        }

        @GET
        @Path("concurrent")
        public String getConcurrent() {
            return latches.await("concurrent");
        }

        @GET
        @Path("queued")
        public String getQueued() {
            return latches.await("queued");
        }

        @GET
        @Path("concurrent/{user}")
        public String getConcurrentForUser(@PathParam("user") String user) {
            return latches.await(user);
        }

        @GET
        @Path("breaker-default/{status}")
        public Response respondWithStatus(@PathParam("status") int status) {
            return Response.status(status).entity("requested status").build();
        }

        @GET
        @Path("breaker-custom/{status}")
        public Response respondWithCustomFailureStatus(@PathParam("status") int status) {
            return respondWithStatus(status);
        }

        @GET
        @Path("login/{status}")
        public Response logIn(@PathParam("status") int status) {
            return respondWithStatus(status);
        }

        @GET
        @Path("nested")
        public String getNested() {
            return stock.countItems();
        }

        @GET
        @Path("nested-stage")
        public CompletionStage<String> getNestedStage() {
            return stock.countItemsAsync().thenApply(String::strip);
        }

        @GET
        @Path("nested-programmatic")
        public String getNestedProgrammatic() {
            return sluice.guard("stock").call(() -> "ok");
        }

        @GET
        @Path("nested-quota")
        public String getNestedQuota() {
            return stock.reserveItem();
        }
    }

    @ApplicationScoped
    public static class Stock {
        @Guarded("stock")
        public String countItems() {
            return "ok";
        }

        @Guarded("stock")
        public CompletionStage<String> countItemsAsync() {
            return CompletableFuture.completedStage("ok");
        }

        @Guarded("reserve")
        public String reserveItem() {
            return "ok";
        }
    }

    /** A catch-all mapper, as many applications have. It must not receive rejections. */
    @Provider
    public static class CatchAllMapper implements ExceptionMapper<Exception> {
        @Override
        public Response toResponse(Exception exception) {
            return Response.serverError().entity(exception.toString()).build();
        }
    }
}
