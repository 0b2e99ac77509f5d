package io.sluice.console.history;

import io.sluice.Guard;
import io.sluice.Stats;
import java.util.function.ToDoubleFunction;

/**
 * The latest sample of one resource.
 *
 * @param trafficScore an exponentially decayed count of its calls, covering about 30 seconds, for ranking
 * @param rejectionScore the same for its rejected calls, including those of shadow rules
 */
public record ResourceSample(
        Guard guard, Stats stats, ToDoubleFunction<ChartMetric> metrics, double trafficScore, double rejectionScore) {

    /** Returns the number of calls that shadow rules would have rejected. */
    public static long countShadowRejections(Stats stats) {
        long count = 0;
        for (Stats.RejectionCount rejections : stats.rejections()) {
            count += rejections.shadow() ? rejections.count() : 0;
        }
        return count;
    }

    public double getMetric(ChartMetric metric) {
        return metrics.applyAsDouble(metric);
    }
}
