package io.sluice.internal.limit.system;

import io.sluice.internal.limit.CallCompletion;
import io.sluice.internal.limit.Limit;
import io.sluice.internal.limit.LimitData;
import io.sluice.internal.limit.LoadShedder;
import io.sluice.internal.limit.Migratable;
import io.sluice.internal.limit.adaptive.PriorityPartitioner;
import io.sluice.internal.limit.adaptive.Tuning.Cpu;
import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * {@code max-cpu}: a token bucket whose rate follows the CPU usage. It controls the rate of admissions, to which CPU
 * usage is proportional. Rejecting a share of the arrivals would not work, because immediate retries would offset it.
 *
 * <pre>{@code
 * correction = threshold / max(usage, threshold / MAX_CORRECTION)
 * rate = throughput × correction                  on the second high reading in a row, or if the CPU is saturated
 *      = rate × correction ^ CORRECTION_EXPONENT  otherwise, while shedding
 * rate >= MIN_ADMITTED_SHARE × arrival rate
 * }</pre>
 *
 * <p>Shedding stops when the usage is within the threshold, nothing was rejected, and the rate is above {@code
 * MAX_RATE_TO_ARRIVALS_RATIO} times the arrival rate.
 */
public final class CpuLimit extends Limit implements LoadShedder, Migratable {
    private final double threshold;
    private final Sensor sensor;

    /** 0 while no load is shed. */
    private double permitsPerNano;

    private double tokens;
    private long lastRefillNanos;
    private boolean wasAboveThreshold;
    private int leaseCount;

    // The current measurement window, which spans one or more sensor readings.
    private Sensor.@Nullable Reading lastReading;
    private long windowNanos;
    private double windowCpuNanos;
    private long admittedCount;
    private long rejectedCount;
    private long completedCount;

    /** Creates a limit that keeps the value of {@code sensor} near {@code threshold}, a ratio from 0 to 1. */
    public CpuLimit(double threshold, Sensor sensor) {
        this.threshold = threshold;
        this.sensor = sensor;
    }

    @Override
    public Kind getKind() {
        return Kind.OVERLOAD;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        if (permitsPerNano == 0) {
            return leaseCount > 0 && findNewReading() != null ? UNKNOWN_DELAY : 0;
        }
        // Higher priorities may take the balance further below 0, and lower ones wait until it has recovered.
        double overdraft = PriorityPartitioner.getRank(priority) * computeBurst()
                + (priority == Priority.CRITICAL ? Cpu.CRITICAL_BURST_CALLS : 0);
        double deficit = 1 - overdraft - computeTokens(nowNanos);
        return deficit <= 0 ? 0 : (long) Math.ceil(Math.min(deficit / permitsPerNano, DEFAULT_RETRY_AFTER_NANOS));
    }

    @Override
    public void consumePermits(
            LimitData data, long nowNanos, long dueNanos, long cost, long inFlight, Priority priority) {
        admittedCount++;
        applyLatestReading(nowNanos);
        tokens = permitsPerNano == 0 ? 0 : computeTokens(nowNanos) - 1;
        lastRefillNanos = nowNanos;
    }

    @Override
    public boolean isDelayStable() {
        return false;
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return new Usage("max-cpu", sensor.getValue(), threshold, Duration.ZERO);
    }

    @Override
    public double getUtilization(LimitData data, long nowNanos) {
        return permitsPerNano == 0 ? 0 : 1;
    }

    @Override
    public void pollSensor() {
        sensor.poll();
    }

    @Override
    public void recordRejection(long nowNanos, long inFlight, Priority priority) {
        rejectedCount++;
        applyLatestReading(nowNanos);
    }

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return permitsPerNano == 0 && findNewReading() == null ? Long.MAX_VALUE : 0;
    }

    @Override
    public void recordLeaseStart() {
        leaseCount++;
    }

    @Override
    public void recordLeaseEnd(long closedAtNanos, Priority priority, int admittedCount, int succeededCount) {
        leaseCount--;
        this.admittedCount += admittedCount;
        completedCount += succeededCount;
    }

    @Override
    public void recordCompletion(CallCompletion completion) {
        completedCount++;
    }

    @Override
    public void migrateFrom(Limit previousChain, long nowNanos) {
        CpuLimit previous = findFirst(previousChain, CpuLimit.class);
        if (previous != null) {
            permitsPerNano = previous.permitsPerNano;
            tokens = previous.tokens;
            lastRefillNanos = previous.lastRefillNanos;
            wasAboveThreshold = previous.wasAboveThreshold;
        }
    }

    private double computeBurst() {
        return Math.max(1, permitsPerNano * Cpu.BURST_NANOS);
    }

    private double computeTokens(long nowNanos) {
        return Math.min(1 + computeBurst(), tokens + permitsPerNano * Math.max(0, nowNanos - lastRefillNanos));
    }

    /** Returns the sensor's latest reading, unless it has been applied. */
    private Sensor.@Nullable Reading findNewReading() {
        Sensor.Reading reading = sensor.getLatestReading();
        return reading == null || (lastReading != null && reading.timeNanos() == lastReading.timeNanos())
                ? null
                : reading;
    }

    /** Adds a new sensor reading to the window, and adjusts the rate if the window is complete. */
    private void applyLatestReading(long nowNanos) {
        Sensor.Reading reading = findNewReading();
        if (reading == null || leaseCount > 0) {
            return;
        }
        long elapsedNanos = lastReading == null ? 0 : reading.timeNanos() - lastReading.timeNanos();
        lastReading = reading;
        windowNanos += elapsedNanos;
        windowCpuNanos += reading.value() * elapsedNanos;
        if (windowNanos > 0) {
            if (permitsPerNano > 0
                    && completedCount < Cpu.MIN_WINDOW_COMPLETIONS
                    && windowNanos < Cpu.MAX_WINDOW_NANOS) {
                return;
            }
            tokens = computeTokens(nowNanos);
            lastRefillNanos = nowNanos;
            adjustRate(windowCpuNanos / windowNanos);
        }
        windowNanos = admittedCount = rejectedCount = completedCount = 0;
        windowCpuNanos = 0;
    }

    private void adjustRate(double usage) {
        boolean aboveThreshold = usage > threshold;
        double correction = threshold / Math.max(usage, threshold / Cpu.MAX_CORRECTION);
        double arrivalsPerNano = (double) (admittedCount + rejectedCount) / windowNanos;
        double maxRate = Cpu.MAX_RATE_TO_ARRIVALS_RATIO * arrivalsPerNano;
        // On a saturated CPU, the completions measure its capacity, however many calls were admitted.
        double completionsPerNano = (double) Math.max(1, completedCount) / windowNanos;
        if (permitsPerNano == 0) {
            // A single high reading may be a garbage collection.
            permitsPerNano = aboveThreshold && wasAboveThreshold ? completionsPerNano * correction : 0;
        } else if (!aboveThreshold && rejectedCount == 0 && permitsPerNano > maxRate) {
            permitsPerNano = 0;
        } else {
            double newRate = usage > Cpu.SATURATED_USAGE && aboveThreshold
                    ? completionsPerNano * correction
                    : permitsPerNano * Math.pow(correction, Cpu.CORRECTION_EXPONENT);
            permitsPerNano = Math.max(
                    aboveThreshold ? Math.min(newRate, maxRate) : newRate, Cpu.MIN_ADMITTED_SHARE * arrivalsPerNano);
        }
        wasAboveThreshold = aboveThreshold;
    }
}
