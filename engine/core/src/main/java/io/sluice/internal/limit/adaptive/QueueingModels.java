package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.Tuning.Models;
import java.util.List;
import java.util.stream.Stream;

/**
 * The candidate models of how latency rises above the capacity, and a posterior over them for one resource. Once the
 * rise is known to be steep, far fewer calls are needed to show that a part of the curve is flat.
 */
final class QueueingModels {
    /**
     * A model in which half the calls are fast and half are slow. The same wait slows a fast call by a larger factor.
     *
     * <pre>{@code
     * n           = entry + sharing × (exit - entry)
     * d           = sharing × standard deviation of exit
     * wait(n)     = max(0, n / capacity - 1)                  in mean service times
     * logSlowdown = ln((1 + fastWeight × wait(n - d)) × (1 + slowWeight × wait(n + d))) / 2
     * }</pre>
     *
     * @param fastWeight the mean service time divided by that of the fast half
     * @param slowWeight the same for the slow half
     * @param sharing 0 for a FIFO queue, where only earlier calls matter; near 1 for processor sharing
     */
    record Model(double fastWeight, double slowWeight, double sharing) {
        double computeLogSlowdown(int capacity, double entryConcurrency, double exitConcurrency, double exitDeviation) {
            double concurrency = entryConcurrency + sharing * (exitConcurrency - entryConcurrency);
            double deviation = sharing * exitDeviation;
            double fastSlowdown = 1 + fastWeight * computeWait(capacity, concurrency - deviation);
            double slowSlowdown = 1 + slowWeight * computeWait(capacity, concurrency + deviation);
            return Math.log(fastSlowdown * slowSlowdown) / 2;
        }

        private static double computeWait(int capacity, double concurrency) {
            return Math.max(0, concurrency / capacity - 1);
        }
    }

    static final List<Model> MODELS = Stream.of(Models.PARAMETERS)
            .map(row -> new Model(row[0], row[1], row[2]))
            .toList();

    private final double[] logPosterior = new double[MODELS.size()];
    private double serviceVariance;

    /**
     * Records one curve's log latency variance, and returns the estimate for the service time alone. Queueing lowers
     * the variance, so the estimate is a slowly decaying maximum.
     */
    double updateServiceVariance(double observedVariance, int callCount) {
        if (callCount >= Models.MIN_CALLS_FOR_VARIANCE) {
            serviceVariance = Math.max(observedVariance, Models.VARIANCE_DECAY * serviceVariance);
        }
        return Math.max(observedVariance, serviceVariance);
    }

    /** Averages {@code evidence[model][bucket]} over the models, weighted by their posterior. */
    CapacityLikelihood marginalizeModels(double[][] evidence) {
        double[] logRatios = new double[ConcurrencyBuckets.COUNT];
        double[] terms = new double[logPosterior.length];
        double logNormalizer = LogLikelihoods.computeLogMean(logPosterior, logPosterior.length);
        for (int bucket = 0; bucket < logRatios.length; bucket++) {
            for (int model = 0; model < terms.length; model++) {
                terms[model] = logPosterior[model] + evidence[model][bucket];
            }
            logRatios[bucket] = LogLikelihoods.computeLogMean(terms, terms.length) - logNormalizer;
        }
        return new CapacityLikelihood(logRatios);
    }

    /** Updates the posterior with {@code evidence[model][bucket]}, averaged over the buckets. */
    void updatePosterior(double[][] evidence) {
        double[] modelEvidence = new double[logPosterior.length];
        for (int model = 0; model < modelEvidence.length; model++) {
            modelEvidence[model] = LogLikelihoods.computeLogMean(evidence[model], ConcurrencyBuckets.COUNT);
        }
        // A window without queueing cannot distinguish the models.
        if (LogLikelihoods.findMax(modelEvidence) > Models.MAX_EVIDENCE) {
            LogLikelihoods.updatePosterior(logPosterior, modelEvidence, Models.MAX_EVIDENCE, Models.MIN_LOG_POSTERIOR);
        }
    }
}
