package io.sluice.shop.scenario;

import jakarta.json.JsonObject;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Duration;

/**
 * One stream of identical requests in a scenario of {@code scenarios.json}.
 *
 * @param request an HTTP method and a path below the application path; {@code #} is replaced by the request index
 * @param batchSize the number of requests sent at the same instant
 * @param startSecond the offset from the start of the scenario
 * @param maxInFlight the maximum number of incomplete requests; further ones are skipped, to protect a slow machine
 */
record Workload(
        String request,
        JsonObject headers,
        int requestsPerSecond,
        int batchSize,
        int startSecond,
        int durationSeconds,
        int maxInFlight) {
    private static final Duration REQUEST_TIMEOUT = Duration.ofSeconds(15);

    static Workload fromJson(JsonObject json) {
        return new Workload(
                json.getString("request"),
                json.getOrDefault("headers", JsonObject.EMPTY_JSON_OBJECT).asJsonObject(),
                json.getInt("requestsPerSecond"),
                json.getInt("batchSize", 1),
                json.getInt("startSecond", 0),
                json.getInt("durationSeconds"),
                json.getInt("maxInFlight", 600));
    }

    int getRequestCount() {
        return requestsPerSecond * durationSeconds;
    }

    /** Returns the time at which request {@code requestIndex} is sent, relative to the start of the scenario. */
    Duration computeSendTime(int requestIndex) {
        return Duration.ofSeconds(requestIndex - requestIndex % batchSize)
                .dividedBy(requestsPerSecond)
                .plusSeconds(startSecond);
    }

    HttpRequest buildRequest(URI apiUri, int requestIndex) {
        String[] methodAndPath =
                request.replace("#", Integer.toString(requestIndex)).split(" /", 2);
        HttpRequest.Builder builder = HttpRequest.newBuilder(apiUri.resolve(methodAndPath[1]))
                .method(methodAndPath[0], HttpRequest.BodyPublishers.noBody())
                .timeout(REQUEST_TIMEOUT);
        headers.keySet().forEach(name -> builder.header(name, headers.getString(name)));
        return builder.build();
    }
}
