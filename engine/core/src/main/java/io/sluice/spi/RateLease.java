package io.sluice.spi;

/**
 * A lease on part of a rate, which a node consumes without further requests. The store counts the whole {@code amount}
 * as consumed until the lease is reconciled.
 *
 * @param id the store's identifier of the lease
 */
public record RateLease(long id, long amount, long consumed) {
    /** No lease. */
    public static final RateLease NONE = new RateLease(0, 0, 0);

    /** The minimum time for which the store keeps a lease open, from the time of its request. */
    public static final long TTL_NANOS = 1_000_000_000;
}
