package io.sluice.console.api;

import io.sluice.console.history.ChartMetric;
import io.sluice.console.history.ResourceSample;
import io.sluice.console.http.JsonFields;
import jakarta.json.JsonObject;
import java.util.List;

/** The current traffic of a resource, a node or a cluster. */
record TrafficSummary(double admittedPerSecond, double rejectedPerSecond, double failedPerSecond, double inFlight) {
    static final TrafficSummary ZERO = new TrafficSummary(0, 0, 0, 0);

    static TrafficSummary fromSample(ResourceSample sample) {
        return new TrafficSummary(
                sample.getMetric(ChartMetric.ADMITTED),
                sample.getMetric(ChartMetric.REJECTED),
                sample.getMetric(ChartMetric.FAILED),
                sample.getMetric(ChartMetric.IN_FLIGHT));
    }

    static TrafficSummary sumSamples(List<ResourceSample> samples) {
        return samples.stream().map(TrafficSummary::fromSample).reduce(ZERO, TrafficSummary::plus);
    }

    static TrafficSummary fromJson(JsonObject json) {
        return new TrafficSummary(
                json.getJsonNumber("admitted").doubleValue(),
                json.getJsonNumber("refused").doubleValue(),
                json.getJsonNumber("failed").doubleValue(),
                json.getJsonNumber("inFlight").doubleValue());
    }

    TrafficSummary plus(TrafficSummary other) {
        return new TrafficSummary(
                admittedPerSecond + other.admittedPerSecond,
                rejectedPerSecond + other.rejectedPerSecond,
                failedPerSecond + other.failedPerSecond,
                inFlight + other.inFlight);
    }

    JsonFields toJson() {
        return new JsonFields()
                .with("admitted", admittedPerSecond)
                .with("refused", rejectedPerSecond)
                .with("failed", failedPerSecond)
                .with("inFlight", inFlight);
    }
}
