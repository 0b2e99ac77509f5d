package io.sluice.internal.limit;

import io.sluice.rule.Rule.Priority;
import io.sluice.stats.Usage;
import java.time.Duration;

/**
 * {@code on-outage=refuse}: rejects every call while the cluster store is unavailable. The caller has exceeded no
 * limit, so the rejection is reported as overload.
 */
public final class FailClosedLimit extends Limit {
    @Override
    public Kind getKind() {
        return Kind.OVERLOAD;
    }

    @Override
    public long computeDelayNanos(
            LimitData data, long nowNanos, long cost, long reservedCost, long inFlight, Priority priority) {
        return INFINITE_DELAY;
    }

    @Override
    public boolean isShareable() {
        return true;
    }

    @Override
    public Usage getUsage(LimitData data, long nowNanos, long inFlight) {
        return new Usage("on-outage", 0, 0, Duration.ZERO);
    }
}
