package io.sluice.suite.interop;

import static io.sluice.suite.fixture.CallOutcomes.describeOutcome;

import io.sluice.cdi.Guarded;
import io.sluice.suite.fixture.Latches;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.PathParam;
import jakarta.ws.rs.Produces;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Retry;

/** Guarded methods that also use MicroProfile Fault Tolerance. */
public final class FaultToleranceApp {
    private FaultToleranceApp() {}

    @Path("call/{method}/{argument}")
    @Produces("text/plain")
    @ApplicationScoped
    public static class DispatchResource {
        @Inject
        FaultTolerantBean bean;

        @Inject
        TransactionRecorder transactions;

        @GET
        public String callMethod(@PathParam("method") String method, @PathParam("argument") String argument) {
            return describeOutcome(() -> switch (method) {
                case "retried" -> bean.failWithRetry();
                case "plain" -> bean.callWithoutFaultTolerance();
                case "future" -> bean.awaitLatchAsync(argument).get();
                case "keyed" -> bean.callKeyedAsync();
                case "booked" -> bean.writeWithRetry(argument) + ", " + transactions.getOutcome(argument);
                default -> throw new AssertionError(method);
            });
        }
    }

    @ApplicationScoped
    public static class FaultTolerantBean {
        @Inject
        Latches latches;

        @Inject
        TransactionRecorder transactions;

        @Guarded("retried")
        @Retry(maxRetries = 2, jitter = 0)
        public String failWithRetry() {
            throw new IllegalStateException("simulated failure");
        }

        @Guarded("plain")
        public String callWithoutFaultTolerance() {
            return "ok";
        }

        @Guarded("future")
        @Asynchronous
        public Future<String> awaitLatchAsync(String latchName) {
            return CompletableFuture.completedFuture(latches.await(latchName));
        }

        @Guarded("keyed")
        @Asynchronous
        public CompletionStage<String> callKeyedAsync() {
            return CompletableFuture.completedFuture("ok");
        }

        @Guarded(value = "booked", fallback = "handleFailure")
        @Retry(maxRetries = 1, jitter = 0)
        @Transactional
        public String writeWithRetry(String entry) {
            return transactions.writeEntry(entry);
        }

        String handleFailure(String entry) {
            return "fallback";
        }
    }
}
