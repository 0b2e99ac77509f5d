package io.sluice.suite.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.servers.Deployment;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A running application and an HTTP client for it. A {@code path} is relative to {@code api/}, or to the context root
 * if it starts with a slash. {@code headers} alternates names and values.
 */
public final class DeployedApp implements AutoCloseable, BeforeAllCallback, AfterAllCallback {
    private static final Duration TIMEOUT = Duration.ofSeconds(Integer.getInteger("suite.timeoutSeconds", 60));

    private final HttpClient client =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private TestApp appToDeploy;
    private URI contextRoot;
    private Runnable undeploy = () -> {};

    DeployedApp(URI contextRoot, Runnable undeploy) {
        this.contextRoot = contextRoot;
        this.undeploy = undeploy;
    }

    DeployedApp(TestApp appToDeploy) {
        this.appToDeploy = appToDeploy;
    }

    /** Creates a client for an archive that the test has deployed directly. */
    public static DeployedApp of(Deployment deployment) {
        return new DeployedApp(deployment.resolveUri("/"), deployment::close);
    }

    /** Returns a poller whose timeout is long enough for a heavily loaded machine. */
    public static ConditionFactory awaitCondition() {
        return Awaitility.await()
                .atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .pollInSameThread();
    }

    public URI resolveUri(String path) {
        return URI.create(contextRoot + (path.startsWith("/") ? path.substring(1) : "api/" + path));
    }

    public TestResponse get(String path, String... headers) {
        return send("GET", path, null, headers);
    }

    public TestResponse send(String method, String path, String body, String... headers) {
        return sendAsync(method, path, body, headers).join();
    }

    /** Sends a GET request without waiting for the response. */
    public CompletableFuture<TestResponse> sendAsync(String path, String... headers) {
        return sendAsync("GET", path, null, headers);
    }

    /** Sends {@code count} sequential GET requests, and returns their statuses. */
    public List<Integer> getStatuses(int count, String path, String... headers) {
        return Stream.generate(() -> get(path, headers).status()).limit(count).toList();
    }

    /** Sends {@code count} sequential GET requests, and returns their bodies. */
    public List<String> getBodies(int count, String path, String... headers) {
        return Stream.generate(() -> get(path, headers).body()).limit(count).toList();
    }

    public ResourceCounts getCounts(String resource) {
        long[] counts = Arrays.stream(get("control/counts?resource=" + URLEncoder.encode(resource, UTF_8))
                        .body()
                        .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new ResourceCounts(counts[0], counts[1], counts[2], counts[3], counts[4]);
    }

    /** Waits until the counts of {@code resource} satisfy {@code condition}, and returns them. */
    public ResourceCounts awaitCounts(String resource, Predicate<ResourceCounts> condition) {
        return awaitCondition().until(() -> getCounts(resource), condition);
    }

    /** Waits until {@code resource} has no call in flight, and returns its counts. */
    public ResourceCounts awaitIdle(String resource) {
        return awaitCounts(resource, counts -> counts.inFlight() == 0);
    }

    /** Waits until {@code count} calls have arrived at the application's latch {@code latchName}. */
    public void awaitArrivals(String latchName, int count) {
        awaitCondition()
                .until(
                        () -> Integer.parseInt(
                                get("control/arrivals/" + latchName).body()),
                        arrivalCount -> arrivalCount >= count);
    }

    /** Releases the application's latch {@code latchName} permanently. */
    public void releaseLatch(String latchName) {
        send("POST", "control/release/" + latchName, null);
    }

    /** Calls {@code Sluice.override} in the application. */
    public TestResponse overrideRule(String rule, String property, String value) {
        return send("POST", "control/override/" + rule + "/" + property, value, "Content-Type", "text/plain");
    }

    @Override
    public void beforeAll(ExtensionContext context) {
        DeployedApp deployed = HostExtension.getHost(context).deploy(appToDeploy);
        contextRoot = deployed.contextRoot;
        undeploy = deployed::close;
    }

    @Override
    public void afterAll(ExtensionContext context) {
        close();
    }

    @Override
    public void close() {
        client.shutdownNow();
        undeploy.run();
    }

    private CompletableFuture<TestResponse> sendAsync(String method, String path, String body, String[] headers) {
        var request = HttpRequest.newBuilder(resolveUri(path))
                .method(
                        method,
                        body == null ? HttpRequest.BodyPublishers.noBody() : HttpRequest.BodyPublishers.ofString(body));
        if (headers.length > 0) {
            request.headers(headers);
        }
        return client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString())
                .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                .thenApply(response -> new TestResponse(response.statusCode(), response.body(), response.headers()));
    }
}
