package io.sluice.internal.limit.adaptive;

import java.util.Arrays;

/** For each of the {@link ConcurrencyBuckets}, the log-likelihood ratio of that capacity to no queueing. */
final class CapacityLikelihood {
    private final double[] logRatios;

    CapacityLikelihood(double[] logRatios) {
        this.logRatios = logRatios;
    }

    /** Returns the ratio for a capacity anywhere up to {@code concurrency}, with a uniform prior over the buckets. */
    double computeMeanUpTo(int concurrency) {
        return LogLikelihoods.computeLogMean(logRatios, ConcurrencyBuckets.toIndex(Math.max(1, concurrency)) + 1);
    }

    /** Returns the ratio for the capacity that fits best. */
    double findMax() {
        return LogLikelihoods.findMax(logRatios);
    }

    /** Returns a copy of the ratios in which those up to {@code concurrency} are replaced by their mean. */
    double[] flattenUpTo(int concurrency) {
        double[] flattened = logRatios.clone();
        Arrays.fill(flattened, 0, ConcurrencyBuckets.toIndex(concurrency) + 1, computeMeanUpTo(concurrency));
        return flattened;
    }
}
