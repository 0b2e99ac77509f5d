package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;

/**
 * Admits a call while {@code inFlight < maxInFlight}. The engine counts the calls in flight, so the count survives any
 * reload.
 */
public final class FixedConcurrencyLimit extends Limit implements Leasable {
    private final String property;
    private final long maxInFlight;

    /** Creates a limit whose usage is reported under the rule property {@code property}. */
    public FixedConcurrencyLimit(String property, long maxInFlight) {
        this.property = property;
        this.maxInFlight = maxInFlight;
    }

    @Override
    public Kind getKind() {
        return Kind.CONCURRENCY;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return inFlight < maxInFlight ? 0 : UNKNOWN_DELAY;
    }

    @Override
    public boolean isShareable() {
        return true;
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return new Usage(property, (double) inFlight, (double) maxInFlight, Duration.ZERO);
    }

    @Override
    public long getLeasableCalls(LimitData data, long nowNanos) {
        return Long.MAX_VALUE;
    }

    @Override
    public long getMaxInFlight() {
        return maxInFlight;
    }
}
