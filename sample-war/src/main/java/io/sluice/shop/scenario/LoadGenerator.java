package io.sluice.shop.scenario;

import jakarta.json.Json;
import jakarta.json.JsonReaderFactory;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Runs one scenario by sending HTTP requests from the shop to itself, because a browser opens too few connections.
 * The load is open-loop: requests are sent on schedule, whether or not earlier ones have completed.
 */
final class LoadGenerator {
    private final JsonReaderFactory jsonReaderFactory = Json.createReaderFactory(Map.of());
    private final HttpClient client = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final ExecutorService senders = Executors.newVirtualThreadPerTaskExecutor();
    private final long startNanos = System.nanoTime();
    private final URI apiUri;
    private final List<ResultCounter> counters;

    LoadGenerator(URI apiUri, List<Workload> workloads) {
        this.apiUri = apiUri;
        counters = workloads.stream().map(this::startWorkload).toList();
        senders.shutdown();
    }

    boolean isRunning() {
        return !senders.isTerminated();
    }

    List<List<ResultCounter.Count>> getCounts() {
        return counters.stream().map(ResultCounter::getCounts).toList();
    }

    void stop() {
        senders.shutdownNow();
        senders.close();
        client.shutdownNow();
    }

    private ResultCounter startWorkload(Workload workload) {
        ResultCounter counter = new ResultCounter();
        senders.execute(() -> runWorkload(workload, counter));
        return counter;
    }

    private void runWorkload(Workload workload, ResultCounter counter) {
        Semaphore inFlightPermits = new Semaphore(workload.maxInFlight());
        try (ExecutorService callers = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int requestIndex = 0;
                    requestIndex < workload.getRequestCount() && sleepUntil(workload.computeSendTime(requestIndex));
                    requestIndex++) {
                HttpRequest request = workload.buildRequest(apiUri, requestIndex);
                long second = workload.computeSendTime(requestIndex).toSeconds();
                if (inFlightPermits.tryAcquire()) {
                    callers.execute(() -> {
                        try {
                            sendRequest(request, second, counter);
                        } finally {
                            inFlightPermits.release();
                        }
                    });
                } else {
                    counter.recordResult(second, RequestResult.UNSENT, Duration.ZERO);
                }
            }
        }
    }

    private boolean sleepUntil(Duration sendTime) {
        try {
            TimeUnit.NANOSECONDS.sleep(sendTime.minus(getElapsedTime()).toNanos());
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return !Thread.currentThread().isInterrupted();
    }

    private void sendRequest(HttpRequest request, long second, ResultCounter counter) {
        Duration sendTime = getElapsedTime();
        try {
            RequestResult result = RequestResult.classifyResponse(
                    client.send(request, HttpResponse.BodyHandlers.ofString()), jsonReaderFactory);
            counter.recordResult(second, result, getElapsedTime().minus(sendTime));
        } catch (IOException _) {
            counter.recordResult(
                    second, RequestResult.NO_RESPONSE, getElapsedTime().minus(sendTime));
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }

    private Duration getElapsedTime() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }
}
