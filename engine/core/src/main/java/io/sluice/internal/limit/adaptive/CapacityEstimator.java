package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Capacity;
import java.util.Arrays;

/**
 * A Bayesian estimate of the capacity: the median of a posterior over the {@link ConcurrencyBuckets}. The posterior has
 * a floor and each window's evidence a cap, so no capacity is ever excluded, and it takes two windows to overturn a
 * confident estimate. See {@link LogLikelihoods#updatePosterior}.
 */
final class CapacityEstimator {
    private final double[] logPosterior = new double[ConcurrencyBuckets.COUNT];
    private int capacity = 1;
    private int lowerBound = 1;
    private int upperBound = ConcurrencyBuckets.MAX_CONCURRENCY;

    int getCapacity() {
        return capacity;
    }

    /** Returns the lower end of the credible interval. */
    int getLowerBound() {
        return lowerBound;
    }

    /** Returns the ratio of the upper to the lower end of the credible interval. */
    double getUncertainty() {
        return (double) upperBound / lowerBound;
    }

    /** Updates the posterior, and returns whether the window contradicts the previous estimate. */
    boolean recordWindow(WindowSummary summary) {
        // Below the observed concurrencies, the best fit depends only on the assumed model, so none is favored.
        double[] evidence = summary.likelihood().flattenUpTo(summary.minConcurrency());
        boolean contradicts = LogLikelihoods.findMax(evidence) - evidence[ConcurrencyBuckets.toIndex(capacity)]
                > Capacity.CONTRADICTION_EVIDENCE;
        // Noise alone bends the curve of a long queue, so a window far above a confident estimate counts less.
        boolean distant = isConfident() && summary.minConcurrency() > capacity && summary.mode() != LimitMode.PROBING;
        double maxEvidence = distant ? Capacity.MAX_DISTANT_EVIDENCE : Capacity.MAX_EVIDENCE;
        LogLikelihoods.updatePosterior(logPosterior, evidence, maxEvidence, Capacity.MIN_LOG_POSTERIOR);
        // Outside its observed range, a window shows only the direction of the capacity, so the step is bounded.
        updateEstimate(
                Math.min(capacity, Math.max(1, summary.minConcurrency() * Capacity.MIN_STEP_PERCENT / 100)),
                Math.max(capacity, summary.maxConcurrency() * Capacity.MAX_STEP_PERCENT / 100 + 1));
        return contradicts;
    }

    /**
     * Makes capacities near the estimate plausible again, because the resource may have changed. The posterior of each
     * {@code c} becomes at least {@code WIDENED_LOG_POSTERIOR - WIDENED_SLOPE × |ln(c / capacity)|}.
     */
    void widenPosterior() {
        for (int bucket = 0; bucket < logPosterior.length; bucket++) {
            double distance = Math.abs(computeLogRatio(bucket, capacity));
            logPosterior[bucket] =
                    Math.max(logPosterior[bucket], Capacity.WIDENED_LOG_POSTERIOR - Capacity.WIDENED_SLOPE * distance);
        }
        updateEstimate(capacity, capacity);
    }

    /** Applies a log-normal prior around {@code guess}, unless the estimate is confident. */
    void suggestCapacity(double guess) {
        if (!isConfident()) {
            applyPrior(guess);
        }
    }

    /** Discards a posterior that has proved wrong, and restarts from a log-normal prior around {@code guess}. */
    void resetCapacity(double guess) {
        Arrays.fill(logPosterior, 0);
        applyPrior(guess);
    }

    private void applyPrior(double guess) {
        double[] logPrior = new double[logPosterior.length];
        Arrays.setAll(
                logPrior,
                bucket -> -Math.pow(computeLogRatio(bucket, Math.max(1, guess)) / Capacity.PRIOR_LOG_DEVIATION, 2) / 2);
        LogLikelihoods.updatePosterior(logPosterior, logPrior, Capacity.MAX_EVIDENCE, Capacity.MIN_LOG_POSTERIOR);
        double maxCapacity = Capacity.MAX_ESTIMATE_TO_GUESS_RATIO * guess + 1;
        updateEstimate(1, (int) Math.min(maxCapacity, ConcurrencyBuckets.MAX_CONCURRENCY));
    }

    private boolean isConfident() {
        return getUncertainty() < Capacity.CONFIDENT_UNCERTAINTY;
    }

    private static double computeLogRatio(int bucket, double reference) {
        return Math.log(ConcurrencyBuckets.toConcurrency(bucket) / reference);
    }

    private void updateEstimate(int minCapacity, int maxCapacity) {
        double[] cumulative = new double[logPosterior.length];
        double total = 0;
        for (int bucket = 0; bucket < logPosterior.length; bucket++) {
            total += Math.exp(logPosterior[bucket]);
            cumulative[bucket] = total;
        }
        capacity = Math.clamp(findQuantile(cumulative, Capacity.MEDIAN), minCapacity, maxCapacity);
        lowerBound = Math.min(capacity, findQuantile(cumulative, Capacity.LOWER_QUANTILE));
        upperBound = Math.max(capacity, findQuantile(cumulative, Capacity.UPPER_QUANTILE));
    }

    private static int findQuantile(double[] cumulative, double probability) {
        int bucket = 0;
        while (cumulative[bucket] < probability * cumulative[cumulative.length - 1]) {
            bucket++;
        }
        return ConcurrencyBuckets.toConcurrency(bucket);
    }
}
