package io.sluice.suite.soak;

import static java.util.concurrent.CompletableFuture.delayedExecutor;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.sluice.cdi.Guarded;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.Produces;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.AsyncResponse;
import jakarta.ws.rs.container.Suspended;
import jakarta.ws.rs.core.Context;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import jakarta.ws.rs.sse.Sse;
import jakarta.ws.rs.sse.SseEventSink;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;

/** One endpoint for each {@link Workload}. None retains state, so the application causes no heap growth. */
public final class SoakApp {
    /** The number of keys that one request to {@code many-keys} derives from its {@code key} parameter. */
    static final int KEYS_PER_CALL = 20;

    private SoakApp() {}

    @Path("soak")
    @Produces("text/plain")
    @ApplicationScoped
    public static class Endpoints {
        @Inject
        WorkService work;

        @GET
        @Path("reloaded")
        public String getReloaded() {
            return "ok";
        }

        @GET
        @Path("shared")
        public String getShared() {
            return "ok";
        }

        @GET
        @Path("thrown")
        public String throwException() {
            throw new IllegalStateException("simulated failure");
        }

        @GET
        @Path("flaky")
        public Response getFlaky(@QueryParam("n") long callNumber) {
            return Response.status(callNumber / 20 % 2 == 0 ? 200 : 500).build();
        }

        @GET
        @Path("suspended")
        public void resumeAfterDelay(@Suspended AsyncResponse response) {
            delayedExecutor(100, MILLISECONDS).execute(() -> response.resume("ok"));
        }

        @GET
        @Path("timed-out")
        public void suspendUntilTimeout(@Suspended AsyncResponse response) {
            response.setTimeout(100, MILLISECONDS);
        }

        /** Stays suspended beyond {@code sluice.request-lease}, then resumes so that the server frees the request. */
        @GET
        @Path("lease-expired")
        public void resumeAfterLeaseExpiry(@Suspended AsyncResponse response) {
            delayedExecutor(30, SECONDS).execute(() -> response.resume("late"));
        }

        @GET
        @Path("disconnected")
        public String respondAfterDelay() throws InterruptedException {
            Thread.sleep(200);
            return "ok";
        }

        @POST
        @Path("upload")
        public String uploadBody(String body) {
            return "ok";
        }

        @GET
        @Path("download")
        public StreamingOutput downloadBody() {
            return out -> {
                byte[] chunk = new byte[50_000];
                for (int i = 0; i < 2_000; i++) {
                    out.write(chunk);
                }
            };
        }

        @GET
        @Path("events")
        @Produces("text/event-stream")
        public void streamEvents(@Context SseEventSink sink, @Context Sse sse) {
            sendEvents(sink, sse, 3);
        }

        @GET
        @Path("events-disconnected")
        @Produces("text/event-stream")
        public void streamManyEvents(@Context SseEventSink sink, @Context Sse sse) {
            sendEvents(sink, sse, 30);
        }

        @GET
        @Path("pooled")
        public String callOnPool(@QueryParam("n") long callNumber) throws InterruptedException {
            return work.sleepOnPool(callNumber);
        }

        @GET
        @Path("staged")
        public CompletionStage<String> callAsync(@QueryParam("n") long callNumber) {
            return work.callAsync(callNumber);
        }

        @GET
        @Path("many-keys")
        public String lookUpKeys(@QueryParam("key") String key) {
            for (int i = 0; i < KEYS_PER_CALL; i++) {
                work.lookUpKey(key + "/" + i);
            }
            return "ok";
        }

        private static void sendEvents(SseEventSink sink, Sse sse, int eventCount) {
            Thread.startVirtualThread(() -> {
                try (sink) {
                    for (int i = 0; i < eventCount && !sink.isClosed(); i++) {
                        sink.send(sse.newEvent("tick")).toCompletableFuture().join();
                        Thread.sleep(100);
                    }
                } catch (Exception _) {
                    // The client has disconnected. The exception type depends on the JAX-RS runtime.
                }
            });
        }
    }

    @ApplicationScoped
    public static class WorkService {
        @Guarded(value = "pooled", onReject = "handleRejection", fallback = "handleFailure")
        public String sleepOnPool(long callNumber) throws InterruptedException {
            Thread.sleep(callNumber % 5 == 0 ? 5_000 : 10);
            return "ok";
        }

        @Guarded(value = "staged", onReject = "handleRejectionAsync", fallback = "handleFailureAsync")
        public CompletionStage<String> callAsync(long callNumber) {
            return CompletableFuture.supplyAsync(
                    () -> {
                        if (callNumber % 5 == 0) {
                            throw new IllegalStateException("simulated failure");
                        }
                        return "ok";
                    },
                    delayedExecutor(100, MILLISECONDS));
        }

        @Guarded("lookup")
        public void lookUpKey(String key) {}

        String handleRejection(long callNumber) {
            return "rejected";
        }

        String handleFailure(long callNumber) {
            return "failed";
        }

        CompletionStage<String> handleRejectionAsync(long callNumber) {
            return CompletableFuture.completedStage("rejected");
        }

        CompletionStage<String> handleFailureAsync(long callNumber) {
            return CompletableFuture.completedStage("failed");
        }
    }
}
