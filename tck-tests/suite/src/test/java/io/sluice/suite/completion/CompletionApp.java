package io.sluice.suite.completion;

import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.NotFoundException;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.ext.ExceptionMapper;
import jakarta.ws.rs.ext.Provider;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/** One endpoint for each way in which a request can complete. */
public final class CompletionApp {
    private CompletionApp() {}

    @Path("complete")
    @Produces("text/plain")
    @ApplicationScoped
    public static class CompletionResource {
        private final Map<String, SseEventSink> eventSinks = new ConcurrentHashMap<>();

        @Inject
        Latches latches;

        @GET
        @Path("text")
        public String getText() {
            return "ok";
        }

        @GET
        @Path("guarded")
        public String getGuardedText() {
            return "ok";
        }

        @GET
        @Path("empty")
        public void getNoContent() {}

        @GET
        @Path("content-length")
        public Response getWithContentLength() {
            return Response.ok(new byte[40_000])
                    .header("Content-Length", 40_000)
                    .build();
        }

        @GET
        @Path("input-stream")
        public InputStream getInputStream() {
            return new ByteArrayInputStream(new byte[40_000]);
        }

        @GET
        @Path("resumed")
        public void resumeResponse(@Suspended AsyncResponse response) {
            Thread.startVirtualThread(() -> response.resume("ok"));
        }

        @GET
        @Path("missing")
        public String throwNotFound() {
            throw new NotFoundException();
        }

        @GET
        @Path("mapped")
        public String throwMapped() {
            throw new ConflictException();
        }

        @GET
        @Path("aborted")
        public String getAbortedByFilter() {
            return "unreachable";
        }

        @GET
        @Path("unmapped")
        public String throwUnmapped() {
            throw new IllegalStateException("simulated failure");
        }

        @GET
        @Path("checked")
        public String throwChecked() throws IOException {
            throw new IOException("simulated failure");
        }

        @GET
        @Path("error")
        public String throwError() {
            throw new AssertionError("simulated failure");
        }

        @GET
        @Path("filter-failure")
        public String getFailedByFilter() {
            return "unreachable";
        }

        @GET
        @Path("unwritable")
        public StreamingOutput failBeforeBody() {
            return _ -> {
                throw new IOException("simulated failure");
            };
        }

        @GET
        @Path("timed-out")
        public void suspendUntilTimeout(@Suspended AsyncResponse response) {
            response.setTimeout(100, TimeUnit.MILLISECONDS);
        }

        @GET
        @Path("failed-stage")
        public CompletionStage<String> getFailedStage() {
            latches.release("failed-stage");
            return latches.awaitAsync("failed-stage").thenApplyAsync(_ -> throwUnmapped());
        }

        @GET
        @Path("broken")
        public StreamingOutput failDuringBody() {
            return out -> {
                out.write(new byte[100_000]);
                out.flush();
                throw new IOException("simulated failure during the body");
            };
        }

        @GET
        @Path("streamed")
        public StreamingOutput streamUntilReleased() {
            return out -> {
                out.write(new byte[100_000]);
                out.flush();
                latches.await("streamed");
            };
        }

        @GET
        @Path("suspended")
        public void suspendUntilReleased(@Suspended AsyncResponse response) {
            var _ = latches.awaitAsync("suspended").thenAcceptAsync(response::resume);
        }

        @GET
        @Path("staged")
        public CompletionStage<String> getPendingStage() {
            return latches.awaitAsync("staged").thenApplyAsync(String::strip);
        }

        @GET
        @Path("download")
        public StreamingOutput downloadBody() {
            return out -> {
                latches.await("download");
                for (int i = 0; i < 2_000; i++) {
                    out.write(new byte[50_000]);
                }
            };
        }

        @GET
        @Path("disconnected")
        public String blockUntilReleased() {
            return latches.await("disconnected");
        }

        @POST
        @Path("upload")
        public String uploadBody(String body) {
            return "ok";
        }

        @GET
        @Path("never-resumed")
        public void suspendForever(@Suspended AsyncResponse response) {}

        @GET
        @Path("events/{name}")
        @Produces("text/event-stream")
        public void openEventStream(@PathParam("name") String name, @Context SseEventSink sink, @Context Sse sse) {
            eventSinks.put(name, sink);
            var _ = sink.send(sse.newEvent("hello"));
        }

        SseEventSink getEventSink(String name) {
            return eventSinks.get(name);
        }
    }

    @Path("streams/{name}")
    @ApplicationScoped
    public static class EventStreamResource {
        @Inject
        CompletionResource completionResource;

        @POST
        @Path("send")
        public void sendEvent(@PathParam("name") String name, @Context Sse sse) {
            if (!completionResource.getEventSink(name).isClosed()) {
                var _ = completionResource.getEventSink(name).send(sse.newEvent("more"));
            }
        }

        @POST
        @Path("close")
        public void closeStream(@PathParam("name") String name) throws Exception {
            completionResource.getEventSink(name).close();
        }
    }

    @Path("plain")
    @Produces("text/plain")
    @ApplicationScoped
    public static class UnlimitedResource {
        @GET
        public String getText() {
            return "ok";
        }
    }

    public static class ConflictException extends RuntimeException {
        private static final long serialVersionUID = 1L;
    }

    @Provider
    public static class ConflictMapper implements ExceptionMapper<ConflictException> {
        @Override
        public Response toResponse(ConflictException conflict) {
            return Response.status(409).build();
        }
    }

    @Provider
    public static class FailingFilter implements ContainerRequestFilter, ContainerResponseFilter {
        @Override
        public void filter(ContainerRequestContext request) {
            if (request.getUriInfo().getPath().endsWith("aborted")) {
                request.abortWith(Response.status(400).build());
            }
        }

        @Override
        public void filter(ContainerRequestContext request, ContainerResponseContext response) {
            if (request.getUriInfo().getPath().endsWith("filter-failure")) {
                throw new IllegalStateException("simulated failure");
            }
        }
    }
}
