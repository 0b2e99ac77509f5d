package io.sluice.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Deployment;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** An HTTP client for a deployment. A {@code request} is a method and a path below {@code api}: {@code GET /search}. */
record ShopClient(HttpClient http, Deployment deployment) {
    ShopResponse sendRequest(String request, String... headers) {
        return startRequest(request, headers).join();
    }

    CompletableFuture<ShopResponse> startRequest(String request, String... headers) {
        String[] methodAndPath = request.split(" ", 2);
        return sendAsync(methodAndPath[0], deployment.resolveUri("api" + methodAndPath[1]), "", headers);
    }

    /** Sends {@code count} requests concurrently. */
    List<CompletableFuture<ShopResponse>> startRequests(int count, String request, String... headers) {
        return Stream.generate(() -> startRequest(request, headers))
                .limit(count)
                .toList();
    }

    List<ShopResponse> sendBurst(int count, String request, String... headers) {
        return joinAll(startRequests(count, request, headers));
    }

    static List<ShopResponse> joinAll(List<CompletableFuture<ShopResponse>> responses) {
        return responses.stream().map(CompletableFuture::join).toList();
    }

    long readMetric(String path, String name) {
        return sendRequest("GET " + path).getField(name).getAsLong();
    }

    void setToggle(String nameAndValue) {
        assertThat(sendRequest("PUT /toggles/" + nameAndValue).describeResult()).isEqualTo("served");
    }

    ShopResponse sendConsoleRequest(String method, String path, String body) {
        return sendAsync(
                        method,
                        deployment.resolveUri("sluice/" + path),
                        body,
                        "Authorization",
                        "Bearer " + ShopIT.TOKEN,
                        "Content-Type",
                        "application/json")
                .join();
    }

    private CompletableFuture<ShopResponse> sendAsync(String method, URI uri, String body, String... headers) {
        HttpRequest.Builder builder = HttpRequest.newBuilder(uri)
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .timeout(Duration.ofMinutes(2));
        if (headers.length > 0) {
            builder.headers(headers);
        }
        return http.sendAsync(builder.build(), HttpResponse.BodyHandlers.ofString())
                .thenApply(ShopResponse::new);
    }
}
