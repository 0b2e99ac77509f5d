package io.sluice.shop.orders;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.sluice.shop.time.SimulatedLatency;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** Simulates a backend with a fixed number of workers. Excess requests wait in a queue, as in a connection pool. */
@ApplicationScoped
public class Warehouse {
    private static final int MAX_QUEUE_DELAY_MILLIS = 5000;

    @Inject
    @ConfigProperty(name = "shop.warehouse.workers", defaultValue = "8")
    int workerCount;

    @Inject
    @ConfigProperty(name = "shop.warehouse.service-time-millis", defaultValue = "80")
    int serviceTimeMillis;

    @SuppressWarnings("NullAway.Init") // Assigned after injection, in startWorkers.
    private ThreadPoolExecutor pool;

    @PostConstruct
    void startWorkers() {
        var queue = new LinkedBlockingQueue<Runnable>(
                workerCount * Math.ceilDiv(MAX_QUEUE_DELAY_MILLIS, serviceTimeMillis));
        pool = new ThreadPoolExecutor(workerCount, workerCount, 0, SECONDS, queue);
    }

    public CompletionStage<Response> submitRequest() {
        try {
            return CompletableFuture.runAsync(() -> SimulatedLatency.sleep(Duration.ofMillis(serviceTimeMillis)), pool)
                    .thenApply(_ -> Response.noContent().build());
        } catch (RejectedExecutionException _) {
            return CompletableFuture.completedFuture(
                    Response.status(Response.Status.GATEWAY_TIMEOUT).build());
        }
    }

    public int getQueueLength() {
        return pool.getQueue().size();
    }

    @PreDestroy
    void stopWorkers() {
        pool.shutdownNow();
    }
}
