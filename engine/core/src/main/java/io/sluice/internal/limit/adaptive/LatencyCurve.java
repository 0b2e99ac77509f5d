package io.sluice.internal.limit.adaptive;

import io.sluice.internal.limit.adaptive.QueueingModels.Model;
import io.sluice.internal.limit.adaptive.Tuning.Curve;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Log latency as a function of concurrency. The curve is flat while the resource has an idle worker, and rises above
 * the capacity. A slower resource shifts the whole curve up and leaves the knee in place. Logarithms keep the noise
 * small even if service times are heavy-tailed.
 *
 * <p>Each concurrency bucket is one point of a weighted least squares fit with a free intercept:
 *
 * <pre>{@code
 * variance(point) = s² / n × (1 + SMALL_SAMPLE_CALLS / n) + correlated
 *                   + (IMPUTATION_ERROR × pending / n)² + MODEL_ERROR²
 * χ²              = min over a of Σ (meanLogLatency - a - logSlowdown(model, capacity))² / variance(point)
 * evidence        = (χ²(flat) - χ²(model, capacity)) / (2 × max(1, best χ² / (points - 1)))
 * }</pre>
 */
final class LatencyCurve {
    private static final int INITIAL_BUCKETS = 16;
    private static final int BUCKET_INCREMENT = 8;

    private static final class Bucket {
        int admittedCount;
        double concurrencySum;
        int pendingCount;
        double pendingStartSumNanos;
        int measuredCount;
        double exitConcurrencySum;
        double exitConcurrencySquareSum;
        double logLatencySum;
        double logLatencySquareSum;
    }

    private record Point(
            double concurrency, double exitConcurrency, double exitDeviation, double logLatency, double weight) {}

    private @Nullable Bucket[] buckets = new Bucket[INITIAL_BUCKETS];
    private int measuredCount;

    /** Records an admission. All times in this class are relative to the start of the window. */
    void recordAdmission(int concurrency, long startNanos) {
        Bucket bucket = getOrCreateBucket(concurrency);
        bucket.admittedCount++;
        bucket.concurrencySum += concurrency;
        bucket.pendingCount++;
        bucket.pendingStartSumNanos += startNanos;
    }

    void recordCompletion(int concurrency, long startNanos) {
        Bucket bucket = getOrCreateBucket(concurrency);
        bucket.pendingCount--;
        bucket.pendingStartSumNanos -= startNanos;
    }

    void recordLatency(int concurrency, int exitConcurrency, double logLatency) {
        Bucket bucket = getOrCreateBucket(concurrency);
        measuredCount++;
        bucket.measuredCount++;
        bucket.exitConcurrencySum += exitConcurrency;
        bucket.exitConcurrencySquareSum += (double) exitConcurrency * exitConcurrency;
        bucket.logLatencySum += logLatency;
        bucket.logLatencySquareSum += logLatency * logLatency;
    }

    int getMeasuredCount() {
        return measuredCount;
    }

    /** Returns s², the pooled variance of the log latency within buckets. */
    double computeVariance() {
        double squaredError = 0;
        int degreesOfFreedom = 0;
        for (Bucket bucket : buckets) {
            if (bucket != null && bucket.measuredCount > 1) {
                squaredError +=
                        bucket.logLatencySquareSum - bucket.logLatencySum * bucket.logLatencySum / bucket.measuredCount;
                degreesOfFreedom += bucket.measuredCount - 1;
            }
        }
        return (squaredError + Curve.PRIOR_OBSERVATIONS) / (degreesOfFreedom + Curve.PRIOR_OBSERVATIONS);
    }

    /**
     * Adds to {@code evidence[model][bucket]} the log-likelihood ratio of that model and capacity to a flat curve.
     *
     * @param serviceVariance the variance of the resource's log service time
     */
    void addEvidence(double[][] evidence, long nowNanos, double serviceVariance, boolean probing) {
        Point[] points = computePoints(nowNanos, serviceVariance, probing);
        if (points.length < 2) {
            return;
        }
        double maxConcurrency = 0;
        for (Point point : points) {
            maxConcurrency = Math.max(maxConcurrency, Math.max(point.concurrency(), point.exitConcurrency()));
        }
        double flatError = computeChiSquare(points, Integer.MAX_VALUE, QueueingModels.MODELS.getFirst());
        double minError = flatError;
        double[][] errors = new double[evidence.length][ConcurrencyBuckets.toIndex((int) maxConcurrency) + 1];
        for (int model = 0; model < errors.length; model++) {
            for (int bucket = 0; bucket < errors[model].length; bucket++) {
                int capacity = ConcurrencyBuckets.toConcurrency(bucket);
                errors[model][bucket] = computeChiSquare(points, capacity, QueueingModels.MODELS.get(model));
                minError = Math.min(minError, errors[model][bucket]);
            }
        }
        // If even the best curve fits badly, something else changed the latency, so the evidence is discounted.
        double overdispersion = Math.max(1, minError / (points.length - 1));
        for (int model = 0; model < errors.length; model++) {
            for (int bucket = 0; bucket < errors[model].length; bucket++) {
                evidence[model][bucket] += (flatError - errors[model][bucket]) / (2 * overdispersion);
            }
        }
    }

    private Bucket getOrCreateBucket(int concurrency) {
        int index = ConcurrencyBuckets.toIndex(concurrency);
        if (index >= buckets.length) {
            buckets = Arrays.copyOf(buckets, index + BUCKET_INCREMENT);
        }
        Bucket bucket = buckets[index];
        if (bucket == null) {
            bucket = new Bucket();
            buckets[index] = bucket;
        }
        return bucket;
    }

    private Point[] computePoints(long nowNanos, double serviceVariance, boolean probing) {
        double variance = computeVariance();
        // Latencies that vary much less than service times share a long wait, whose noise does not average out.
        // Unless a probe controls the concurrency, that noise also moves the concurrency, and so resembles a slope.
        double correlatedVariance = variance
                * Math.max(0, 1 - Curve.CORRELATION_VARIANCE_RATIO * variance / serviceVariance)
                / (probing ? Curve.PROBE_CORRELATION_DIVISOR : 1);
        Point[] points = new Point[buckets.length];
        int pointCount = 0;
        for (Bucket bucket : buckets) {
            if (bucket != null && bucket.measuredCount > 0) {
                points[pointCount++] = computePoint(bucket, nowNanos, variance, correlatedVariance);
            }
        }
        return Arrays.copyOf(points, pointCount);
    }

    private static Point computePoint(Bucket bucket, long nowNanos, double variance, double correlatedVariance) {
        int callCount = bucket.measuredCount + bucket.pendingCount;
        double logLatencySum = bucket.logLatencySum;
        if (bucket.pendingCount > 0) {
            double meanAgeNanos = nowNanos - bucket.pendingStartSumNanos / bucket.pendingCount;
            logLatencySum += bucket.pendingCount * Math.log1p(Curve.PENDING_LATENCY_TO_AGE_RATIO * meanAgeNanos);
        }
        double imputationError = Curve.IMPUTATION_ERROR * bucket.pendingCount / callCount;
        double pointVariance = variance / callCount * (1 + Curve.SMALL_SAMPLE_CALLS / callCount)
                + correlatedVariance
                + imputationError * imputationError
                + Curve.MODEL_ERROR * Curve.MODEL_ERROR;
        double exitMean = bucket.exitConcurrencySum / bucket.measuredCount;
        double exitVariance = bucket.exitConcurrencySquareSum / bucket.measuredCount - exitMean * exitMean;
        return new Point(
                bucket.concurrencySum / bucket.admittedCount,
                exitMean,
                Math.sqrt(Math.max(0, exitVariance)),
                logLatencySum / callCount,
                1 / pointVariance);
    }

    private static double computeChiSquare(Point[] points, int capacity, Model model) {
        double weightSum = 0;
        double residualSum = 0;
        double residualSquareSum = 0;
        for (Point point : points) {
            double logSlowdown = model.computeLogSlowdown(
                    capacity, point.concurrency(), point.exitConcurrency(), point.exitDeviation());
            double residual = point.logLatency() - points[0].logLatency() - logSlowdown;
            weightSum += point.weight();
            residualSum += point.weight() * residual;
            residualSquareSum += point.weight() * residual * residual;
        }
        return residualSquareSum - residualSum * residualSum / weightSum;
    }
}
