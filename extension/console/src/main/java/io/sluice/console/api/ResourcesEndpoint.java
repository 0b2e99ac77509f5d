package io.sluice.console.api;

import static io.sluice.console.history.ChartMetric.ADMITTED;
import static io.sluice.console.history.ChartMetric.FAILED;
import static io.sluice.console.history.ChartMetric.MEDIAN_LATENCY;
import static io.sluice.console.history.ChartMetric.P99_LATENCY;
import static io.sluice.console.history.ChartMetric.REJECTED;
import static io.sluice.console.history.ChartMetric.SHADOW_REJECTED;
import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingDouble;

import io.sluice.Guard;
import io.sluice.Monitor.RuleStats;
import io.sluice.Sluice;
import io.sluice.Stats;
import io.sluice.console.history.ChartMetric;
import io.sluice.console.history.LimitRecommendation;
import io.sluice.console.history.MetricsHistory;
import io.sluice.console.history.ResourceSample;
import io.sluice.console.http.JsonFields;
import io.sluice.console.http.ProblemException;
import io.sluice.console.http.Request;
import io.sluice.console.http.Response;
import io.sluice.internal.parse.ResourcePatternParser;
import io.sluice.rule.Rule;
import io.sluice.stats.BreakerState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** {@code api/resources} and {@code api/resource}: current metrics, time series and recommended limits. */
final class ResourcesEndpoint {
    private static final int TREND_SAMPLE_COUNT = 60;
    private static final int MAX_RULE_ID_PREFIX_LENGTH = 64;
    private static final Comparator<ResourceSample> BY_NAME =
            comparing(sample -> sample.guard().getName());

    private final Sluice sluice;
    private final MetricsHistory history;

    ResourcesEndpoint(Sluice sluice, MetricsHistory history) {
        this.sluice = sluice;
        this.history = history;
    }

    Response listResources(Request request) {
        String searchText = request.getQueryParameter("match").toLowerCase(Locale.ROOT);
        boolean includeTrend = request.getQueryParameter("trend").equals("true");
        Map<String, BreakerState> breakerStateCache = new HashMap<>();
        return Response.ofJson(history.getLatestSamples().stream()
                .filter(sample ->
                        sample.guard().getName().toLowerCase(Locale.ROOT).contains(searchText))
                .sorted(parseSortOrder(request.getQueryParameter("order")))
                .limit(request.getLimit())
                .map(sample ->
                        toJson(sample, breakerStateCache).with("trend", includeTrend ? getTrend(sample.guard()) : null))
                .toList());
    }

    Response getResource(Request request) {
        String name = request.getQueryParameter("name");
        // Sluice.guard(name) would create and permanently retain a guard for any requested name.
        ResourceSample sample = history.getLatestSamples().stream()
                .filter(candidate -> candidate.guard().getName().equals(name))
                .findAny()
                .orElseThrow(() -> new ProblemException(404, "No resource has the name '" + name + "'."));
        history.markViewed(sample.guard());
        LimitRecommendation recommendation = history.recommendLimits(sample.guard());
        return Response.ofJson(toJson(sample, new HashMap<>())
                .with("literal", ResourcePatternParser.formatLiteral(name))
                .with("offSwitch", generateRuleId("off", name))
                .with("advice", recommendation == null ? null : toJson(recommendation, sample))
                .with("history", toJson(history.getChart(sample.guard(), MetricsHistory.SERIES_LENGTH))));
    }

    private JsonFields toJson(ResourceSample sample, Map<String, BreakerState> breakerStateCache) {
        Guard guard = sample.guard();
        // Reads the counters instead of the sample, so that the totals include every call made before this request.
        Stats stats = guard.stats();
        return new JsonFields()
                .with("name", guard.getName())
                .with("admitted", stats.admitted())
                .with("refused", stats.refused())
                .with("wouldRefuse", ResourceSample.countShadowRejections(stats))
                .with("failed", stats.failed())
                .with("inFlight", stats.inFlight())
                .with("waiting", stats.waiting())
                .with("perSecond", selectMetrics(sample, ADMITTED, REJECTED, SHADOW_REJECTED, FAILED))
                .with("latency", selectMetrics(sample, MEDIAN_LATENCY, P99_LATENCY))
                .with("rules", guard.getRules().stream().map(Rule::id).toList())
                .with("breaker", findWorstBreakerState(guard, breakerStateCache));
    }

    private @Nullable BreakerState findWorstBreakerState(Guard guard, Map<String, BreakerState> breakerStateCache) {
        return guard.getRules().stream()
                .filter(rule -> rule.breaker() != null)
                .map(rule -> breakerStateCache.computeIfAbsent(rule.id(), this::getBreakerState))
                .max(Comparator.naturalOrder())
                .orElse(null);
    }

    private BreakerState getBreakerState(String ruleId) {
        RuleStats stats = sluice.monitor().getRuleStats(ruleId);
        return stats == null || stats.breakerState() == null ? BreakerState.CLOSED : stats.breakerState();
    }

    private JsonFields getTrend(Guard guard) {
        var columns = history.getChart(guard, TREND_SAMPLE_COUNT).columns();
        return new JsonFields().with("admitted", columns.get(ADMITTED)).with("refused", columns.get(REJECTED));
    }

    private static JsonFields toJson(MetricsHistory.Chart chart) {
        double nowEpochSeconds = System.currentTimeMillis() / 1e3;
        JsonFields json = new JsonFields()
                .with(
                        "time",
                        chart.agesInSeconds().stream()
                                .map(age -> nowEpochSeconds - age)
                                .toList());
        chart.columns().forEach((metric, column) -> json.with(metric.getJsonName(), column));
        return json;
    }

    private static JsonFields selectMetrics(ResourceSample sample, ChartMetric... metrics) {
        JsonFields json = new JsonFields();
        for (ChartMetric metric : metrics) {
            json.with(metric.getJsonName(), sample.getMetric(metric));
        }
        return json;
    }

    private static JsonFields toJson(LimitRecommendation recommendation, ResourceSample sample) {
        String name = sample.guard().getName();
        JsonFields properties = new JsonFields()
                .with("resource", ResourcePatternParser.formatLiteral(name))
                .with("rate", recommendation.getRatePerSecond() + "/s")
                .with("burst", String.valueOf(recommendation.getBurst()))
                .with("concurrency", String.valueOf(recommendation.getConcurrency()));
        return new JsonFields()
                .with("id", generateRuleId("sized", name))
                .with("keys", properties)
                .with(
                        "explanation",
                        MessageFormatter.formatRecommendation(
                                recommendation, sample.stats().refused() > 0));
    }

    /**
     * Derives a rule id from a resource name. The hash suffix distinguishes names that differ only in case or
     * punctuation, which rule ids may not. Stored edits contain these ids, so the algorithm must not change.
     */
    private static String generateRuleId(String purpose, String resource) {
        String slug = (purpose + "-" + resource + "-").toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]+", "-");
        return slug.substring(0, Math.min(slug.length(), MAX_RULE_ID_PREFIX_LENGTH))
                + HexFormat.of().toHexDigits(resource.hashCode(), 4);
    }

    private static Comparator<ResourceSample> parseSortOrder(String order) {
        Comparator<ResourceSample> busiestFirst =
                comparingDouble(ResourceSample::trafficScore).reversed().thenComparing(BY_NAME);
        return switch (order) {
            case "", "name" -> BY_NAME;
            case "busiest" -> busiestFirst;
            case "refused" ->
                comparingDouble(ResourceSample::rejectionScore).reversed().thenComparing(busiestFirst);
            default -> throw new ProblemException(400, "order is '" + order + "'; expected name, busiest or refused.");
        };
    }
}
