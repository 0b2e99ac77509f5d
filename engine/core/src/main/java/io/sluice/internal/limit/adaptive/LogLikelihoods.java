package io.sluice.internal.limit.adaptive;

import java.util.Arrays;

/** Arithmetic on likelihoods that are stored as natural logarithms. */
final class LogLikelihoods {
    private LogLikelihoods() {}

    static double findMax(double[] values) {
        double max = values[0];
        for (double value : values) {
            max = Math.max(max, value);
        }
        return max;
    }

    /** Returns {@code ln(mean(exp(values[i])))} over the first {@code count} values, without overflow. */
    static double computeLogMean(double[] values, int count) {
        double max = findMax(Arrays.copyOf(values, count));
        double sum = 0;
        for (int i = 0; i < count; i++) {
            sum += values[i] == max ? 1 : Math.exp(values[i] - max);
        }
        return max + Math.log(sum / count);
    }

    /**
     * Applies Bayes' rule in place, with bounds that let the posterior follow a changing system.
     *
     * <pre>{@code
     * posterior[i] += max(evidence[i] - max(evidence), -maxEvidence)
     * posterior[i]  = max(posterior[i] - max(posterior), minPosterior)
     * }</pre>
     */
    static void updatePosterior(double[] posterior, double[] evidence, double maxEvidence, double minPosterior) {
        double bestEvidence = findMax(evidence);
        for (int i = 0; i < posterior.length; i++) {
            posterior[i] += Math.max(evidence[i] - bestEvidence, -maxEvidence);
        }
        double maxPosterior = findMax(posterior);
        for (int i = 0; i < posterior.length; i++) {
            posterior[i] = Math.max(posterior[i] - maxPosterior, minPosterior);
        }
    }
}
