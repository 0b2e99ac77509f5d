package io.sluice.suite.beans;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.cdi.Guarded;
import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Methods that return a stage or run on a pool. Most of them wait on the latch {@code latchName}. */
public final class AsyncBeansApp {
    private AsyncBeansApp() {}

    @Path("stage")
    @Produces("text/plain")
    @ApplicationScoped
    public static class DispatchResource {
        private final Map<String, CompletableFuture<String>> startedStages = new ConcurrentHashMap<>();

        @Inject
        StageBean stages;

        @Inject
        PooledBean pooled;

        @GET
        @Path("call/{method}/{latch}")
        public String callMethod(@PathParam("method") String method, @PathParam("latch") String latchName) {
            return describeOutcome(() -> switch (method) {
                case "pooled" -> pooled.awaitLatch(latchName);
                case "pool-timeout" -> pooled.awaitLatchWithTimeout(latchName);
                case "interruptible" -> pooled.awaitInterrupt();
                case "context" -> pooled.describeContext();
                case "reentrant" -> pooled.callSamePool(pooled);
                case "failing" -> pooled.callFailing(latchName);
                default -> callStageMethod(method, latchName);
            });
        }

        @GET
        @Path("start/{method}/{latch}")
        public String startStage(@PathParam("method") String method, @PathParam("latch") String latchName) {
            startedStages.put(latchName, callStageMethod(method, latchName).toCompletableFuture());
            return startedStages.get(latchName).state().name();
        }

        @GET
        @Path("join/{latch}")
        public String joinStage(@PathParam("latch") String latchName) {
            return describeOutcome(() -> startedStages.get(latchName));
        }

        @GET
        @Path("cancel/{latch}")
        public void cancelStage(@PathParam("latch") String latchName) {
            startedStages.get(latchName).cancel(true);
        }

        @GET
        @Path("abandon/{latch}")
        public String abandonStage(@PathParam("latch") String latchName) {
            // Same effect as completeOnTimeout when its timeout expires.
            return String.valueOf(startedStages.get(latchName).complete("timed out"));
        }

        private CompletionStage<String> callStageMethod(String method, String latchName) {
            return switch (method) {
                case "single" -> stages.callWithOneSlot(latchName);
                case "cancelled" -> stages.callCancellable(latchName);
                case "abandoned" -> stages.failAfterRelease(latchName);
                case "queued" -> stages.callQueued(latchName);
                case "wait-timeout" -> stages.callWithWaitTimeout(latchName);
                case "failing-stage" -> stages.failStage(latchName);
                case "recovered" -> stages.failWithFallback(latchName);
                case "stage-timeout" -> stages.callWithTimeout(latchName);
                case "pooled-stage" -> stages.blockOnPool(latchName);
                default -> throw new AssertionError(method);
            };
        }
    }

    @ApplicationScoped
    public static class StageBean {
        @Inject
        Latches latches;

        @Inject
        ThreadContext threadContext;

        @Guarded("single")
        public CompletionStage<String> callWithOneSlot(String latchName) {
            return latches.awaitAsync(latchName);
        }

        @Guarded("cancelled")
        public CompletableFuture<String> callCancellable(String latchName) {
            return latches.awaitAsync(latchName);
        }

        @Guarded("abandoned")
        public CompletableFuture<String> failAfterRelease(String latchName) {
            return latches.awaitAsync(latchName)
                    .thenCompose(_ -> CompletableFuture.failedFuture(new IllegalStateException("simulated failure")));
        }

        @Guarded("queued")
        public CompletionStage<String> callQueued(String latchName) {
            String contextDescription = threadContext.describeThread();
            return latches.awaitAsync(latchName).thenApply(_ -> contextDescription);
        }

        @Guarded(value = "wait-timeout", onReject = "handleException")
        public CompletionStage<String> callWithWaitTimeout(String latchName) {
            return latches.awaitAsync(latchName);
        }

        @Guarded("failing-stage")
        public CompletionStage<String> failStage(String behavior) {
            if (behavior.equals("sync")) {
                throw new IllegalStateException("simulated failure");
            }
            return CompletableFuture.supplyAsync(() -> {
                throw new IllegalStateException("simulated failure");
            });
        }

        @Guarded(value = "recovered", fallback = "handleException")
        public CompletionStage<String> failWithFallback(String behavior) {
            return failStage(behavior);
        }

        @Guarded(value = "stage-timeout", fallback = "handleException")
        public CompletionStage<String> callWithTimeout(String latchName) {
            return latches.awaitAsync(latchName);
        }

        @Guarded("pooled-stage")
        public CompletionStage<String> blockOnPool(String latchName) {
            return CompletableFuture.completedStage(latches.await(latchName));
        }

        CompletionStage<String> handleException(String latchName, Exception cause) {
            return CompletableFuture.completedStage(
                    "handled " + cause.getClass().getSimpleName());
        }
    }

    @ApplicationScoped
    public static class PooledBean {
        @Inject
        Latches latches;

        @Inject
        ThreadContext threadContext;

        @Guarded("pooled")
        public String awaitLatch(String latchName) {
            return latches.await(latchName);
        }

        @Guarded("pool-timeout")
        public String awaitLatchWithTimeout(String latchName) {
            return latches.await(latchName);
        }

        @Guarded("interruptible")
        public String awaitInterrupt() throws InterruptedException {
            new CountDownLatch(1).await();
            return "unreachable";
        }

        @Guarded("single-thread")
        public String describeContext() {
            return threadContext.describeThread();
        }

        @Guarded("single-thread")
        public String callSamePool(PooledBean self) {
            return self.describeContext();
        }

        @Guarded("single-thread")
        public String callFailing(String behavior) throws Exception {
            return BeansApp.returnOrThrow(behavior);
        }
    }

    /** Describes the current thread. A call fails unless the request scope is active. */
    @RequestScoped
    public static class ThreadContext {
        public String describeThread() {
            Thread thread = Thread.currentThread();
            boolean hasAppClassLoader = thread.getContextClassLoader().getResource("marker.txt") != null;
            return "thread=" + thread.getName() + " loader=" + hasAppClassLoader + " jndi=" + hasJndiContext();
        }

        @SuppressWarnings("BanJNDI") // The JNDI name is a constant.
        private static boolean hasJndiContext() {
            try {
                return InitialContext.doLookup("java:app/AppName") != null;
            } catch (NamingException _) {
                return false;
            }
        }
    }
}
