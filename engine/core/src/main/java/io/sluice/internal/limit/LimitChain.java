package io.sluice.internal.limit;

import org.jspecify.annotations.Nullable;

/**
 * A chain of limits together with one key's data. It is the source or the target of a migration.
 *
 * @param head null if there are no limits
 */
public record LimitChain(@Nullable Limit head, LimitData data) {
    /** Returns the first limit that is an instance of {@code type}. */
    public <T> @Nullable T findFirst(Class<T> type) {
        return Limit.findFirst(head, type);
    }

    /** Returns the highest {@link Limit#getUtilization} in the chain. */
    public double getUtilization(long nowNanos) {
        return Limit.getChainUtilization(head, data, nowNanos);
    }

    /** Returns the latest {@link Limit#getExpiryNanos} in the chain. */
    public long getExpiryNanos(long nowNanos) {
        return Limit.getChainExpiryNanos(head, data, nowNanos);
    }
}
