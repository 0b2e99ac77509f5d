package io.sluice.benchmarks;

import io.sluice.benchmarks.load.LatencyChart;
import io.sluice.benchmarks.load.LoadGenerator;
import io.sluice.benchmarks.load.LoadGenerator.RequestResult;
import io.sluice.servers.Deployment;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Loads the sample shop to three times its capacity, with and without {@code auto}. The argument selects the server. */
public final class ShopFlood {
    /** The maximum throughput of the shop's backend. */
    private static final int CAPACITY_PER_SECOND = 100;

    private static final int OVERLOAD_START_SECOND = 10;
    private static final int OVERLOAD_END_SECOND = 50;
    private static final int DURATION_SECONDS = 60;

    /** The first seconds of the overload are reported separately. */
    private static final int STEADY_START_SECOND = OVERLOAD_START_SECOND + 5;

    private ShopFlood() {}

    public static void main(String[] arguments) throws Exception {
        ServerKind kind = ServerKind.valueOf(arguments.length > 0 ? arguments[0].toUpperCase(Locale.ROOT) : "PAYARA");
        try (Server server = Server.builder(kind).start()) {
            Deployment shop = server.deploy(Path.of("../../sample-war/target/shop.war"));
            MarkdownTable.printHeader(
                    List.of("", "seconds", "successes/s", "checkout latency", "checkouts failed", "others failed"));
            // A server's first responses are slow at any load.
            try (LoadGenerator warmUp = createGenerator(shop, "unguarded")) {
                warmUp.sendUntil(8, 0.6 * CAPACITY_PER_SECOND).awaitResults();
            }
            List<RequestResult> guarded = runLoad(shop, "auto");
            List<RequestResult> unguarded = runLoad(shop, "unguarded");
            Files.writeString(
                    Path.of("target/overload.svg"),
                    LatencyChart.renderSvg(
                            unguarded, guarded, OVERLOAD_START_SECOND, OVERLOAD_END_SECOND, DURATION_SECONDS));
        }
    }

    private static List<RequestResult> runLoad(Deployment shop, String mode) throws IOException, InterruptedException {
        try (LoadGenerator generator = createGenerator(shop, mode)) {
            List<RequestResult> results = generator
                    .sendUntil(OVERLOAD_START_SECOND, 0.6 * CAPACITY_PER_SECOND)
                    .sendUntil(OVERLOAD_END_SECOND, 3 * CAPACITY_PER_SECOND)
                    .sendUntil(DURATION_SECONDS, 0.6 * CAPACITY_PER_SECOND)
                    .awaitResults();
            printRow(mode, results, 0, OVERLOAD_START_SECOND);
            printRow(mode, results, OVERLOAD_START_SECOND, STEADY_START_SECOND);
            printRow(mode, results, STEADY_START_SECOND, OVERLOAD_END_SECOND);
            printRow(mode, results, OVERLOAD_END_SECOND, DURATION_SECONDS);
            return results;
        }
    }

    private static LoadGenerator createGenerator(Deployment shop, String mode)
            throws IOException, InterruptedException {
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request = createRequest(shop, "PUT", "toggles/sale/" + mode);
            int status = client.send(request, BodyHandlers.discarding()).statusCode();
            if (status / 100 != 2) {
                throw new IOException(request + " returned HTTP status " + status);
            }
        }
        return new LoadGenerator(
                createRequest(shop, "GET", "sale/browse"), createRequest(shop, "POST", "sale/checkout"));
    }

    private static HttpRequest createRequest(Deployment shop, String method, String path) {
        return HttpRequest.newBuilder(shop.resolveUri("api/" + path))
                .version(HttpClient.Version.HTTP_1_1)
                .method(method, BodyPublishers.noBody())
                .timeout(Duration.ofSeconds(20))
                .build();
    }

    private static void printRow(String mode, List<RequestResult> allResults, int startSecond, int endSecond) {
        List<RequestResult> sent = allResults.stream()
                .filter(result -> result.sendSeconds() >= startSecond && result.sendSeconds() < endSecond)
                .toList();
        long succeededCount = allResults.stream()
                .filter(RequestResult::isSuccessful)
                .mapToDouble(result -> result.sendSeconds() + result.latencySeconds())
                .filter(time -> time >= startSecond && time < endSecond)
                .count();
        double latencySeconds = sent.stream()
                .filter(result -> result.critical() && result.isSuccessful())
                .collect(Collectors.averagingDouble(RequestResult::latencySeconds));
        MarkdownTable.printRow(List.of(
                mode,
                startSecond + " to " + endSecond,
                succeededCount / (endSecond - startSecond),
                String.format(Locale.ROOT, "%,.0f ms", 1000 * latencySeconds),
                formatFailures(sent, true),
                formatFailures(sent, false)));
    }

    private static String formatFailures(List<RequestResult> sent, boolean critical) {
        List<RequestResult> selected =
                sent.stream().filter(result -> result.critical() == critical).toList();
        return selected.stream().filter(result -> !result.isSuccessful()).count() + " of " + selected.size();
    }
}
