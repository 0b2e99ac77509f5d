package io.sluice.console.api;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import io.sluice.Sluice;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.history.ResourceSample;
import io.sluice.console.http.AccessControl;
import io.sluice.console.http.JsonCodec;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Response;
import io.sluice.runtime.config.RuleManager;
import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.ClusterView;
import jakarta.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** {@code api/cluster}: publishes this node's traffic to the cluster store, and aggregates that of all nodes. */
final class ClusterEndpoint {
    private static final int FORMAT_VERSION = 1;
    private static final int MAX_PUBLISHED_RESOURCES = 20;
    private static final double MIN_PUBLISHED_TRAFFIC_SCORE = 0.1;

    private final Sluice sluice;
    private final MetricsHistory history;

    ClusterEndpoint(RuleManager ruleManager, MetricsHistory history) {
        this.history = history;
        sluice = ruleManager.getSluice();
        // A reload may configure the first cluster store.
        ruleManager.addReloadListener(_ -> registerPublisher());
        registerPublisher();
    }

    private void registerPublisher() {
        ClusterView cluster = sluice.monitor().getCluster();
        if (cluster != null) {
            cluster.publishMetrics(this::serializeLocalTraffic);
        }
    }

    Response getClusterTraffic() {
        ClusterView cluster = sluice.monitor().getCluster();
        if (cluster == null) {
            throw new ProblemException(404, "This application is not in a cluster: sluice.cluster.uri is not set.");
        }
        List<JsonFields> nodeRows = new ArrayList<>();
        Map<String, TrafficSummary> trafficByResource = new TreeMap<>();
        TrafficSummary totalTraffic = TrafficSummary.ZERO;
        for (ClusterView.Node node : readSortedNodes(cluster)) {
            JsonFields row = new JsonFields()
                    .with("id", node.id())
                    .with("self", node.id().equals(cluster.getStatus().nodeId()))
                    .with("weight", node.weight());
            nodeRows.add(row);
            // A node whose console is disabled publishes nothing, and another release may use another format.
            if (node.metrics().startsWith("{\"format\":" + FORMAT_VERSION + ",")) {
                JsonObject metrics = JsonCodec.parseObject(node.metrics());
                TrafficSummary nodeTraffic = TrafficSummary.fromJson(metrics.getJsonObject("load"));
                row.with("load", nodeTraffic.toJson());
                totalTraffic = totalTraffic.plus(nodeTraffic);
                metrics.getJsonObject("resources")
                        .forEach((name, json) -> trafficByResource.merge(
                                name, TrafficSummary.fromJson(json.asJsonObject()), TrafficSummary::plus));
            }
        }
        JsonFields resources = new JsonFields();
        trafficByResource.forEach((name, traffic) -> resources.with(name, traffic.toJson()));
        return Response.ofJson(new JsonFields()
                .with("nodes", nodeRows)
                .with("load", totalTraffic.toJson())
                .with("resources", resources));
    }

    private static List<ClusterView.Node> readSortedNodes(ClusterView cluster) {
        try {
            return cluster.readNodes().stream()
                    .sorted(comparing(ClusterView.Node::id))
                    .toList();
        } catch (ClusterStoreException e) {
            throw new ProblemException(503, String.valueOf(e.getMessage()));
        }
    }

    private String serializeLocalTraffic() {
        if (!AccessControl.isConsoleEnabled(sluice.rules().getGlobalConfig().console())) {
            return "";
        }
        List<ResourceSample> samples = history.getLatestSamples();
        JsonFields busiestResources = new JsonFields();
        samples.stream()
                .filter(sample -> sample.trafficScore() >= MIN_PUBLISHED_TRAFFIC_SCORE)
                .sorted(comparingDouble(ResourceSample::trafficScore).reversed())
                .limit(MAX_PUBLISHED_RESOURCES)
                .forEach(sample -> busiestResources.with(
                        sample.guard().getName(),
                        TrafficSummary.fromSample(sample).toJson()));
        return JsonCodec.toJson(new JsonFields()
                .with("format", FORMAT_VERSION)
                .with("load", TrafficSummary.sumSamples(samples).toJson())
                .with("resources", busiestResources));
    }
}
