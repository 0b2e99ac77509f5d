package io.sluice.benchmarks.load;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** An open-loop load generator: sends requests as a Poisson process, regardless of responses. 10% are critical. */
public final class LoadGenerator implements AutoCloseable {
    /**
     * The result of one request. Latency is measured from the scheduled send time, to avoid coordinated omission.
     *
     * @param status 0 if there was no response
     */
    public record RequestResult(double sendSeconds, boolean critical, int status, double latencySeconds) {
        public boolean isSuccessful() {
            return status / 100 == 2;
        }
    }

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final SplittableRandom random = new SplittableRandom(1);
    private final List<CompletableFuture<RequestResult>> pendingResults = new ArrayList<>();
    private final HttpRequest normalRequest;
    private final HttpRequest criticalRequest;
    private final long startNanos = System.nanoTime();
    private double nextSendSeconds;

    public LoadGenerator(HttpRequest normalRequest, HttpRequest criticalRequest) {
        this.normalRequest = normalRequest;
        this.criticalRequest = criticalRequest;
    }

    /** Sends {@code requestsPerSecond} until {@code endSeconds} after the generator was created. */
    public LoadGenerator sendUntil(double endSeconds, double requestsPerSecond) {
        for (; nextSendSeconds < endSeconds; nextSendSeconds += random.nextExponential() / requestsPerSecond) {
            while (getElapsedSeconds() < nextSendSeconds) {
                LockSupport.parkNanos((long) ((nextSendSeconds - getElapsedSeconds()) * 1e9));
            }
            double sendSeconds = nextSendSeconds;
            boolean isCritical = random.nextInt(10) == 0;
            pendingResults.add(client.sendAsync(isCritical ? criticalRequest : normalRequest, BodyHandlers.discarding())
                    .handle((response, _) -> new RequestResult(
                            sendSeconds,
                            isCritical,
                            response == null ? 0 : response.statusCode(),
                            getElapsedSeconds() - sendSeconds)));
        }
        return this;
    }

    /** Waits for the results of all requests sent so far. */
    public List<RequestResult> awaitResults() {
        return pendingResults.stream().map(CompletableFuture::join).toList();
    }

    private double getElapsedSeconds() {
        return (System.nanoTime() - startNanos) / 1e9;
    }

    @Override
    public void close() {
        client.close();
    }
}
