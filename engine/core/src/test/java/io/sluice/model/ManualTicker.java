package io.sluice.model;

import io.sluice.Ticker;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;

/**
 * A ticker that only the test advances. It starts 1.5 s before a {@code long} overflows, to expose unsafe comparisons.
 */
public final class ManualTicker implements Ticker {
    private static final long ORIGIN_NANOS = Long.MAX_VALUE - 1_500_000_000L;

    private final AtomicLong elapsedNanos = new AtomicLong();

    @Override
    public long read() {
        return ORIGIN_NANOS + elapsedNanos.get();
    }

    public long getElapsedNanos() {
        return elapsedNanos.get();
    }

    public void advance(long nanos) {
        elapsedNanos.addAndGet(nanos);
    }

    public void advance(Duration duration) {
        advance(duration.toNanos());
    }
}
