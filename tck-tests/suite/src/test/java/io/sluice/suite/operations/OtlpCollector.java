package io.sluice.suite.operations;

import static java.util.stream.Collectors.joining;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.opentelemetry.proto.collector.metrics.v1.ExportMetricsServiceRequest;
import io.opentelemetry.proto.metrics.v1.Metric;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.GZIPInputStream;

/** Receives OpenTelemetry metrics over OTLP on a loopback port. */
final class OtlpCollector implements AutoCloseable {
    private final Map<String, Double> seriesValues = new ConcurrentHashMap<>();
    private final HttpServer server;

    OtlpCollector() throws IOException {
        server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
        server.createContext("/v1/metrics", this::handleExport);
        server.start();
    }

    String getEndpoint() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Returns the latest value of each series, keyed by its name followed by its sorted labels. */
    Map<String, Double> getSeriesValues() {
        return seriesValues;
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void handleExport(HttpExchange exchange) throws IOException {
        try (exchange) {
            InputStream body = exchange.getRequestBody();
            boolean gzipped = "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
            ExportMetricsServiceRequest.parseFrom(gzipped ? new GZIPInputStream(body) : body)
                    .getResourceMetricsList()
                    .stream()
                    .flatMap(resource -> resource.getScopeMetricsList().stream())
                    .flatMap(scope -> scope.getMetricsList().stream())
                    .forEach(this::recordMetric);
            exchange.sendResponseHeaders(200, -1);
        }
    }

    private void recordMetric(Metric metric) {
        var points = metric.hasSum()
                ? metric.getSum().getDataPointsList()
                : metric.getGauge().getDataPointsList();
        for (var point : points) {
            String labels = point.getAttributesList().stream()
                    .map(label -> " " + label.getKey() + "=" + label.getValue().getStringValue())
                    .sorted()
                    .collect(joining());
            seriesValues.put(metric.getName() + labels, point.getAsDouble());
        }
    }
}
