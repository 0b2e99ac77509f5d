package io.sluice.internal.limit;

import static io.sluice.internal.limit.SaturatingMath.multiplyDivideCeil;
import static io.sluice.internal.limit.SaturatingMath.multiplyDivideFloor;

import io.sluice.rule.Rate;

/**
 * A token bucket that starts full and refills continuously. Integer arithmetic with a carried remainder prevents drift.
 *
 * <pre>{@code
 * used    = max(0, used - ⌊(elapsed × count + remainder) / period⌋)      on refill
 * deficit = used + reservedCost + cost - capacity
 * wait    = ⌈(deficit × period - remainder) / count⌉                     if deficit > 0
 * }</pre>
 */
final class TokenBucketLimit extends RateLimit {
    private final int usedTokensSlot;

    /** The refilled fraction of the next token, in units of {@code 1 / periodNanos} tokens. */
    private final int remainderSlot;

    private final int lastRefillSlot;
    private long capacity;

    TokenBucketLimit(Rate rate, long capacity, LimitLayout layout) {
        super(rate);
        this.capacity = capacity;
        usedTokensSlot = layout.allocateSlots(1);
        remainderSlot = layout.allocateSlots(1);
        lastRefillSlot = layout.allocateSlots(1);
    }

    @Override
    public long getCapacity() {
        return capacity;
    }

    @Override
    public long getUsedPermits(LimitData data, long nowNanos) {
        refillTokens(data, nowNanos);
        return data.getSlot(usedTokensSlot);
    }

    @Override
    long computeWaitNanos(LimitData data, long nowNanos, long cost, long reservedCost) {
        return computeRefillNanos(data, getUsedPermits(data, nowNanos) + reservedCost + cost - capacity);
    }

    @Override
    void recordPermits(LimitData data, long nowNanos, long dueNanos, long cost) {
        long usedTokens = getUsedPermits(data, nowNanos) + cost;
        if (usedTokens > capacity) {
            usedTokens = capacity;
            data.setSlot(remainderSlot, 0);
        }
        data.setSlot(usedTokensSlot, usedTokens);
    }

    /** The refill since {@code startNanos} may have returned some of the call's tokens already. */
    @Override
    void refundPermits(LimitData data, long nowNanos, long startNanos, long cost) {
        refillTokens(data, nowNanos);
        long refilledTokens = multiplyDivideCeil(Math.max(0, nowNanos - startNanos), count, 0, periodNanos);
        addTokens(data, Math.max(0, cost - refilledTokens));
    }

    @Override
    void correctRefund(LimitData data, long nowNanos, RateLimit failures, long previousUsedPermits, long inFlightCost) {
        long failedTokens = failures.getUsedPermits(data, nowNanos);
        long maxTokens = failedTokens + inFlightCost;
        long usedTokens = Math.max(getUsedPermits(data, nowNanos), Math.min(previousUsedPermits, failedTokens));
        long remainder = data.getSlot(((TokenBucketLimit) failures).remainderSlot);
        data.setSlot(usedTokensSlot, usedTokens);
        if (usedTokens > maxTokens || (usedTokens == maxTokens && data.getSlot(remainderSlot) < remainder)) {
            data.setSlot(usedTokensSlot, maxTokens);
            data.setSlot(remainderSlot, remainder);
        }
    }

    @Override
    void setRate(LimitData data, long nowNanos, long count, long capacity) {
        data.setSlot(usedTokensSlot, Math.min(getUsedPermits(data, nowNanos), capacity));
        this.capacity = capacity;
        super.setRate(data, nowNanos, count, capacity);
    }

    @Override
    void copyUsage(LimitData data, RateLimit previous, LimitData previousData, long nowNanos) {
        data.setSlot(lastRefillSlot, nowNanos);
        super.copyUsage(data, previous, previousData, nowNanos);
        if (previous.getAlgorithm() instanceof TokenBucketLimit bucket) {
            long remainder = previousData.getSlot(bucket.remainderSlot);
            data.setSlot(remainderSlot, multiplyDivideFloor(remainder, periodNanos, 0, bucket.periodNanos));
        }
    }

    @Override
    public long getExpiryNanos(LimitData data, long nowNanos) {
        long usedTokens = data.getSlot(usedTokensSlot);
        return usedTokens == 0 ? 0 : data.getSlot(lastRefillSlot) + computeRefillNanos(data, usedTokens);
    }

    private long computeRefillNanos(LimitData data, long tokens) {
        return tokens <= 0 ? 0 : multiplyDivideCeil(tokens, periodNanos, -data.getSlot(remainderSlot), count);
    }

    private void refillTokens(LimitData data, long nowNanos) {
        long elapsedNanos = nowNanos - data.getSlot(lastRefillSlot);
        if (elapsedNanos > 0) {
            if (data.getSlot(usedTokensSlot) > 0) {
                long remainder = data.getSlot(remainderSlot);
                long tokens = multiplyDivideFloor(elapsedNanos, count, remainder, periodNanos);
                // The remainder fits in a long, so it is exact even if both products overflow.
                data.setSlot(remainderSlot, remainder + elapsedNanos * count - tokens * periodNanos);
                addTokens(data, tokens);
            }
            data.setSlot(lastRefillSlot, nowNanos);
        }
    }

    private void addTokens(LimitData data, long tokens) {
        long usedTokens = Math.max(0, data.getSlot(usedTokensSlot) - tokens);
        data.setSlot(usedTokensSlot, usedTokens);
        if (usedTokens == 0) {
            data.setSlot(remainderSlot, 0);
        }
    }
}
