package io.sluice.benchmarks.peers;

import java.time.Duration;

/** A rate limit. Unless {@code isFixedWindow} is set, each library uses its default or cheapest algorithm. */
record Rate(int count, Duration period, boolean isFixedWindow) {
    /** A rate that no library reaches, and the highest that all of them accept. */
    static final Rate UNREACHABLE = perSecond(1_000_000_000);

    /** A rate that no key reaches when calls are spread over thousands of keys. */
    static final Rate HIGH_PER_KEY = perSecond(20_000);

    Rate(int count, Duration period) {
        this(count, period, false);
    }

    static Rate perSecond(int count) {
        return new Rate(count, Duration.ofSeconds(1));
    }

    static Rate perHour(int count) {
        return new Rate(count, Duration.ofHours(1));
    }
}
