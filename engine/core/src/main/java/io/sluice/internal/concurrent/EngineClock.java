package io.sluice.internal.concurrent;

import io.sluice.Ticker;
import java.time.Clock;
import java.time.Instant;
import java.time.temporal.ChronoUnit;

/** Monotonic nanoseconds since the engine started. The UTC offset is read once, so a wall clock jump has no effect. */
public final class EngineClock {
    /** The timestamp of an event that is not scheduled. It is later than every other timestamp. */
    public static final long NEVER = Long.MAX_VALUE;

    private final Ticker ticker;
    private final long tickerOriginNanos;
    private final Instant startInstant;
    private final long startEpochNanos;

    public EngineClock(Ticker ticker, Clock wallClock) {
        this.ticker = ticker;
        tickerOriginNanos = ticker.read();
        startInstant = wallClock.instant();
        startEpochNanos = ChronoUnit.NANOS.between(Instant.EPOCH, startInstant);
    }

    public long readNanos() {
        return ticker.read() - tickerOriginNanos;
    }

    /** Returns the nanoseconds from the Unix epoch to the engine's start. */
    public long getStartEpochNanos() {
        return startEpochNanos;
    }

    public Instant toInstant(long timestampNanos) {
        return startInstant.plusNanos(timestampNanos);
    }
}
