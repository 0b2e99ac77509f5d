package io.sluice.internal.limit.system;

import io.sluice.internal.limit.adaptive.Tuning.Sensors;
import java.lang.System.Logger.Level;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import org.jspecify.annotations.Nullable;

/** Caches a system metric that is slow to read. Once per poll period, one caller reads it, and no other caller waits. */
public final class Sensor {
    private static final long READ_IN_PROGRESS = Long.MAX_VALUE;

    record Reading(long timeNanos, double value) {}

    private final String property;
    private final LongSupplier clock;
    private final LongToDoubleFunction reader;
    private final AtomicLong nextReadNanos = new AtomicLong(Long.MIN_VALUE);
    private volatile @Nullable Reading latestReading;

    /** Accessed only by the thread that set {@link #nextReadNanos} to {@link #READ_IN_PROGRESS}. */
    private long consecutiveFailures;

    /**
     * Creates a sensor.
     *
     * @param property the rule property that uses the metric, for the log
     * @param reader receives the time, from one thread at a time; a negative or non-finite result is discarded
     */
    Sensor(String property, LongSupplier clock, LongToDoubleFunction reader) {
        this.property = property;
        this.clock = clock;
        this.reader = reader;
    }

    /** Reads the metric if a reading is due and no other thread is taking it. */
    public void poll() {
        long nowNanos = clock.getAsLong();
        long dueNanos = nextReadNanos.get();
        if (nowNanos < dueNanos || !nextReadNanos.compareAndSet(dueNanos, READ_IN_PROGRESS)) {
            return;
        }
        try {
            double value = reader.applyAsDouble(nowNanos);
            if (value >= 0 && Double.isFinite(value)) {
                latestReading = new Reading(nowNanos, value);
                consecutiveFailures = 0;
            } else if (++consecutiveFailures == Sensors.MAX_CONSECUTIVE_FAILURES) {
                logFailure(value);
            }
            // A stale reading must not keep the limit shedding.
            if (consecutiveFailures >= Sensors.MAX_CONSECUTIVE_FAILURES) {
                latestReading = new Reading(nowNanos, 0);
            }
        } finally {
            nextReadNanos.set(nowNanos + Sensors.POLL_PERIOD_NANOS);
        }
    }

    @Nullable
    Reading getLatestReading() {
        return latestReading;
    }

    /** Returns the latest value, or 0 before the first reading. */
    double getValue() {
        Reading reading = latestReading;
        return reading == null ? 0 : reading.value();
    }

    private void logFailure(double value) {
        String message = property + " is inactive: the operating system returned " + consecutiveFailures
                + " invalid readings in a row (last value: " + value + "); it sheds no load until a reading is valid";
        System.getLogger("io.sluice").log(Level.WARNING, message);
    }
}
