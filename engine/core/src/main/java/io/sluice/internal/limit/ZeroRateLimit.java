package io.sluice.internal.limit;

import io.sluice.rule.Rate;

/** A rate of 0, which rejects every call. It holds no usage, so {@link RateMigration} retains the rates it replaces. */
final class ZeroRateLimit extends RateLimit {
    ZeroRateLimit(Rate rate) {
        super(rate);
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        return 0;
    }

    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        return INFINITE_DELAY;
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {}

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        return 0;
    }
}
