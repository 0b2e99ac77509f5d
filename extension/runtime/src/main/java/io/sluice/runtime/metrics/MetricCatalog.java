package io.sluice.runtime.metrics;

import static io.sluice.runtime.metrics.MetricDefinition.MetricType.COUNTER;
import static io.sluice.runtime.metrics.MetricDefinition.MetricType.GAUGE;
import static io.sluice.runtime.metrics.MetricDefinition.MetricType.HISTOGRAM_BUCKETS;
import static io.sluice.runtime.metrics.MetricDefinition.MetricType.HISTOGRAM_TOTAL;

import io.sluice.Monitor.RuleStats;
import io.sluice.Stats;
import io.sluice.runtime.config.ReloadStatus;
import io.sluice.runtime.metrics.MetricDefinition.MetricType;
import io.sluice.runtime.metrics.MetricDefinition.SampleSink;
import io.sluice.runtime.metrics.MetricsSnapshot.ResourceStats;
import io.sluice.spi.ClusterView;
import io.sluice.stats.Latency;
import io.sluice.stats.Usage;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Defines every metric, for all exporters. Label values come from the rules and the resource names, never from a call,
 * so clients cannot raise the cardinality.
 */
public final class MetricCatalog {
    // The exported histogram has every third bucket bound of the engine's, from 0.5 ms to 17 s.
    private static final int FIRST_BUCKET_INDEX = 18;
    private static final int LAST_BUCKET_INDEX = 48;
    private static final int BUCKET_INDEX_STEP = 3;
    private static final List<BucketBound> BUCKET_BOUNDS = IntStream.iterate(
                    FIRST_BUCKET_INDEX, index -> index <= LAST_BUCKET_INDEX, index -> index + BUCKET_INDEX_STEP)
            .mapToObj(
                    index -> new BucketBound(index, formatSeconds(Duration.ofNanos(Latency.getUpperBoundNanos(index)))))
            .toList();

    /** All metrics, most important first, since an exporter with a series limit drops the last ones. */
    public static final List<MetricDefinition> METRICS = List.of(
            new MetricDefinition(
                    "sluice.enabled",
                    GAUGE,
                    "0 while sluice.enabled is false",
                    List.of(),
                    (snapshot, sink) -> sink.addSample(snapshot.enabled() ? 1 : 0)),
            defineConfigMetric(
                    "sluice.config.faults",
                    GAUGE,
                    "Errors in the current configuration",
                    status -> status.errors().size()),
            defineConfigMetric("sluice.config.loads", COUNTER, "Rule sets activated", ReloadStatus::loadCount),
            defineConfigMetric(
                    "sluice.config.failed_loads",
                    COUNTER,
                    "Changes rejected as invalid",
                    ReloadStatus::failedLoadCount),
            defineConfigMetric(
                    "sluice.config.edits_set_aside",
                    GAUGE,
                    "Stored edits quarantined as invalid",
                    status -> status.quarantinedEdits().size()),
            defineClusterMetric(
                    "sluice.cluster.up",
                    GAUGE,
                    "1 while the cluster store is available",
                    status -> status.isAvailable() ? 1 : 0),
            defineClusterMetric(
                    "sluice.cluster.outages", COUNTER, "Outages of the cluster store", ClusterView.Status::outageCount),
            defineClusterMetric(
                    "sluice.cluster.nodes", GAUGE, "Last known number of live nodes", ClusterView.Status::nodeCount),
            defineRejectionMetric("sluice.refused", "Calls rejected", false),
            defineRejectionMetric("sluice.shadow_refused", "Calls that a shadow rule would have rejected", true),
            new MetricDefinition(
                    "sluice.rule.breaker",
                    GAUGE,
                    "Circuit breaker state: 0 closed, 1 half-open, 2 open",
                    List.of("rule"),
                    MetricCatalog::collectBreakerStates),
            defineResourceMetric("sluice.admitted", COUNTER, "Calls admitted", Stats::admitted),
            defineResourceMetric("sluice.failed", COUNTER, "Admitted calls that failed", Stats::failed),
            defineResourceMetric("sluice.in_flight", GAUGE, "Calls admitted and not finished", Stats::inFlight),
            defineResourceMetric("sluice.waiting", GAUGE, "Calls waiting for admission", Stats::waiting),
            defineUsageMetric("sluice.rule.limit", "Current limit", Usage::limit),
            defineUsageMetric("sluice.rule.used", "Current usage of the limit", Usage::used),
            defineRuleMetric("sluice.rule.admitted", COUNTER, "Calls admitted under the rule", RuleStats::admitted),
            defineRuleMetric("sluice.rule.failed", COUNTER, "Calls that failed under the rule", RuleStats::failed),
            defineRuleMetric("sluice.rule.in_flight", GAUGE, "Calls in flight under the rule", RuleStats::inFlight),
            defineRuleMetric("sluice.rule.waiting", GAUGE, "Calls in the rule's wait queue", RuleStats::waiting),
            defineRuleMetric("sluice.rule.keys", GAUGE, "Keys tracked", RuleStats::keyCount, MetricCatalog::isKeyed),
            defineRuleMetric(
                    "sluice.rule.dropped_keys",
                    COUNTER,
                    "Keys whose usage was lost to eviction",
                    RuleStats::evictedKeyCount,
                    MetricCatalog::isKeyed),
            new MetricDefinition(
                    "sluice.latency.seconds.bucket",
                    HISTOGRAM_BUCKETS,
                    "Time from admission to completion",
                    List.of("resource", "le"),
                    MetricCatalog::collectLatencyBuckets),
            defineLatencyTotal(
                    "sluice.latency.seconds.sum",
                    "Total latency of the sampled calls",
                    latency -> latency.getTotal().toNanos() / 1e9),
            defineLatencyTotal("sluice.latency.seconds.count", "Calls sampled for latency", Latency::getCount));

    /** An exported bucket, which covers the engine's buckets up to {@code lastBucketIndex}. */
    private record BucketBound(int lastBucketIndex, String label) {}

    private MetricCatalog() {}

    private static MetricDefinition defineConfigMetric(
            String name, MetricType type, String description, ToDoubleFunction<ReloadStatus> getValue) {
        return new MetricDefinition(
                name,
                type,
                description,
                List.of(),
                (snapshot, sink) -> sink.addSample(getValue.applyAsDouble(snapshot.reloadStatus())));
    }

    private static MetricDefinition defineClusterMetric(
            String name, MetricType type, String description, ToDoubleFunction<ClusterView.Status> getValue) {
        return new MetricDefinition(name, type, description, List.of(), (snapshot, sink) -> {
            if (snapshot.clusterStatus() != null) {
                sink.addSample(getValue.applyAsDouble(snapshot.clusterStatus()));
            }
        });
    }

    private static MetricDefinition defineResourceMetric(
            String name, MetricType type, String description, ToDoubleFunction<Stats> getValue) {
        return new MetricDefinition(name, type, description, List.of("resource"), (snapshot, sink) -> {
            for (ResourceStats resource : snapshot.resources()) {
                sink.addSample(getValue.applyAsDouble(resource.stats()), resource.name());
            }
        });
    }

    private static MetricDefinition defineRejectionMetric(String name, String description, boolean shadow) {
        List<String> labelNames = List.of("resource", "rule", "reason");
        return new MetricDefinition(name, COUNTER, description, labelNames, (snapshot, sink) -> {
            for (ResourceStats resource : snapshot.resources()) {
                for (var rejections : resource.stats().rejections()) {
                    if (rejections.shadow() == shadow) {
                        String reason = rejections.reason().name().toLowerCase(Locale.ROOT);
                        sink.addSample((double) rejections.count(), resource.name(), rejections.rule(), reason);
                    }
                }
            }
        });
    }

    private static MetricDefinition defineRuleMetric(
            String name, MetricType type, String description, ToDoubleFunction<RuleStats> getValue) {
        return defineRuleMetric(name, type, description, getValue, _ -> true);
    }

    private static MetricDefinition defineRuleMetric(
            String name,
            MetricType type,
            String description,
            ToDoubleFunction<RuleStats> getValue,
            Predicate<RuleStats> hasSeries) {
        return new MetricDefinition(name, type, description, List.of("rule"), (snapshot, sink) -> {
            for (RuleStats stats : snapshot.rules()) {
                if (hasSeries.test(stats)) {
                    sink.addSample(getValue.applyAsDouble(stats), stats.rule().id());
                }
            }
        });
    }

    private static MetricDefinition defineUsageMetric(
            String name, String description, ToDoubleFunction<Usage> getValue) {
        return new MetricDefinition(name, GAUGE, description, List.of("rule", "limit", "window"), (snapshot, sink) -> {
            for (RuleStats stats : snapshot.rules()) {
                String ruleId = stats.rule().id();
                for (Usage usage : stats.usage()) {
                    sink.addSample(
                            getValue.applyAsDouble(usage), ruleId, usage.property(), formatSeconds(usage.window()));
                }
            }
        });
    }

    private static MetricDefinition defineLatencyTotal(
            String name, String description, ToDoubleFunction<Latency> getValue) {
        return new MetricDefinition(name, HISTOGRAM_TOTAL, description, List.of("resource"), (snapshot, sink) -> {
            for (ResourceStats resource : selectSampledResources(snapshot)) {
                sink.addSample(getValue.applyAsDouble(resource.stats().latency()), resource.name());
            }
        });
    }

    private static void collectBreakerStates(MetricsSnapshot snapshot, SampleSink sink) {
        for (RuleStats stats : snapshot.rules()) {
            if (stats.breakerState() != null) {
                int value = switch (stats.breakerState()) {
                    case CLOSED -> 0;
                    case HALF_OPEN -> 1;
                    case OPEN -> 2;
                };
                sink.addSample(value, stats.rule().id());
            }
        }
    }

    private static void collectLatencyBuckets(MetricsSnapshot snapshot, SampleSink sink) {
        for (ResourceStats resource : selectSampledResources(snapshot)) {
            Latency latency = resource.stats().latency();
            long cumulativeCount = 0;
            int bucketIndex = 0;
            for (BucketBound bound : BUCKET_BOUNDS) {
                for (; bucketIndex <= bound.lastBucketIndex(); bucketIndex++) {
                    cumulativeCount += latency.getBucketCount(bucketIndex);
                }
                sink.addSample((double) cumulativeCount, resource.name(), bound.label());
            }
            sink.addSample((double) latency.getCount(), resource.name(), "+Inf");
        }
    }

    /** A histogram accounts for most of a resource's series, so a resource with no latency sample exports none. */
    private static List<ResourceStats> selectSampledResources(MetricsSnapshot snapshot) {
        return snapshot.resources().stream()
                .filter(resource -> resource.stats().latency().getCount() > 0)
                .toList();
    }

    private static boolean isKeyed(RuleStats stats) {
        return stats.rule().keying() != null;
    }

    private static String formatSeconds(Duration duration) {
        return BigDecimal.valueOf(duration.toNanos(), 9).stripTrailingZeros().toPlainString();
    }
}
