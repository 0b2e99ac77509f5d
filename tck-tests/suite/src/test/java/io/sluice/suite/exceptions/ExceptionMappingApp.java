package io.sluice.suite.exceptions;

import io.sluice.RejectedException;
import io.sluice.Sluice;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.WebApplicationException;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;

/** Throws each kind of exception from each phase of a request. A path is {@code <origin>/<behavior>}. */
public final class ExceptionMappingApp {
    private ExceptionMappingApp() {}

    static Response respondOrThrow(String behavior) {
        return switch (behavior) {
            case "wrong-password" -> throw new WrongPasswordException();
            case "locked" -> throw new AccountLockedException();
            case "missing" -> throw new NotFoundException();
            case "timeout" -> throw new WebApplicationException(408);
            case "throttled" -> throw new WebApplicationException(429);
            case "throttled-with-body" ->
                throw new WebApplicationException(
                        Response.status(429).entity("slow down").build());
            default -> Response.status(Integer.parseInt(behavior)).build();
        };
    }

    @Path("/")
    @ApplicationScoped
    public static class ScopedResource {
        @Inject
        Sluice sluice;

        @GET
        @Path("bean/{behavior}")
        public Response getFromBean(@PathParam("behavior") String behavior) {
            return respondOrThrow(behavior);
        }

        @GET
        @Path("filter/{behavior}")
        public Response getFromFilter(@PathParam("behavior") String behavior) {
            return respondOrThrow(behavior);
        }

        @GET
        @Path("stage/{behavior}")
        public CompletionStage<Response> getFromStage(@PathParam("behavior") String behavior) {
            return CompletableFuture.supplyAsync(
                    () -> respondOrThrow(behavior), CompletableFuture.delayedExecutor(20, TimeUnit.MILLISECONDS));
        }

        @GET
        @Path("resumed/{behavior}")
        public void resumeResponse(@PathParam("behavior") String behavior, @Suspended AsyncResponse response) {
            Thread.startVirtualThread(() -> {
                try {
                    response.resume(respondOrThrow(behavior));
                } catch (RuntimeException e) {
                    response.resume(e);
                }
            });
        }

        @Path("located")
        public SubResource locateSubResource() {
            return new SubResource();
        }

        @GET
        @Path("programmatic")
        public String callProgrammaticGuard() {
            return sluice.guard("rejecting").call(() -> "unreachable");
        }
    }

    @Path("unscoped/{behavior}")
    public static class UnscopedEndpoint {
        @GET
        public Response get(@PathParam("behavior") String behavior) {
            return respondOrThrow(behavior);
        }
    }

    public static class SubResource {
        @GET
        @Path("{behavior}")
        public Response get(@PathParam("behavior") String behavior) {
            return respondOrThrow(behavior);
        }
    }

    @Provider
    public static class ThrowingFilter implements ContainerRequestFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            if (request.getUriInfo().getPath().contains("filter/")) {
                request.abortWith(
                        respondOrThrow(request.getUriInfo().getPathParameters().getFirst("behavior")));
            }
        }
    }

    public static class WrongPasswordException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    public static class AccountLockedException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @Provider
    public static class WrongPasswordMapper implements ExceptionMapper<WrongPasswordException> {
        @Override
        public Response toResponse(WrongPasswordException exception) {
            return Response.status(303).build();
        }
    }

    /** Final, so that no container can intercept it. */
    @Provider
    public static final class FinalAccountLockedMapper implements ExceptionMapper<AccountLockedException> {
        @Override
        public Response toResponse(AccountLockedException exception) {
            return Response.status(303).build();
        }
    }

    /** Acts like a catch-all mapper for 404, but leaves 408 and 429 to the JAX-RS runtime. */
    @Provider
    public static class NotFoundTo500Mapper implements ExceptionMapper<NotFoundException> {
        @Override
        public Response toResponse(NotFoundException exception) {
            return Response.serverError().entity("error").build();
        }
    }

    @Provider
    @ApplicationScoped
    public static class RejectionTo502Mapper implements ExceptionMapper<RejectedException> {
        @Override
        public Response toResponse(RejectedException rejectedException) {
            return Response.status(502).entity("rejected").build();
        }
    }
}
