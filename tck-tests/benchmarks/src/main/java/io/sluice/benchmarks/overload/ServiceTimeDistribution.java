package io.sluice.benchmarks.overload;

import java.util.random.RandomGenerator;

/** The distributions of the service time. Each has a mean of 1. */
enum ServiceTimeDistribution {
    CONSTANT,
    UNIFORM,
    EXPONENTIAL,
    LOG_NORMAL,
    /** Pareto with shape parameter 1.8, which has infinite variance. */
    PARETO,
    /** One call in ten takes twenty times as long as the others. */
    BIMODAL;

    double sampleValue(RandomGenerator random) {
        return switch (this) {
            case CONSTANT -> 1;
            case UNIFORM -> random.nextDouble(0.5, 1.5);
            case EXPONENTIAL -> random.nextExponential();
            case LOG_NORMAL -> Math.exp(1.2 * random.nextGaussian() - 0.72);
            case PARETO -> Math.exp(random.nextExponential() / 1.8) * 0.8 / 1.8;
            case BIMODAL -> (random.nextInt(10) == 0 ? 20 : 1) * random.nextDouble(0.8, 1.2) / 2.9;
        };
    }
}
