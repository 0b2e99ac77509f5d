package io.sluice.internal.table;

/**
 * What the removal of an entry would lose at one instant. A segment reuses one instance for all its entries.
 *
 * <p>Entries are evicted by ascending <em>level</em>: {@link #UNUSED}, the utilization in 64 steps, {@link #REJECTED},
 * {@link #RETURNED} and {@link #BANNED}. Within a level, the entry that has been idle longest goes first.
 */
public final class Rating {
    public static final int UNUSED = 0;

    /** The level of a utilization of 1. */
    static final int EXHAUSTED = 64;

    /** The key's last call was rejected. */
    public static final int REJECTED = 65;

    /** The key came back soon after its eviction, so it is in active use however little it has consumed. */
    static final int RETURNED = 66;

    public static final int BANNED = 67;

    /** The key has calls in flight or waiting, and is never removed. */
    public static final int PINNED = 68;

    int level;
    long expiryNanos;
    long lastUsedNanos;
    boolean holdsUsage;

    Rating() {}

    /** Returns the level for a {@code utilization} from 0 to 1. */
    public static int computeLevel(double utilization) {
        return (int) Math.ceil(utilization * EXHAUSTED);
    }

    /**
     * Describes an entry.
     *
     * @param expiryNanos see {@link io.sluice.internal.limit.Limit#getExpiryNanos}
     * @param holdsUsage whether an eviction would lose usage, and so counts as a dropped key
     */
    public void set(int level, long expiryNanos, long lastUsedNanos, boolean holdsUsage) {
        this.level = level;
        this.expiryNanos = expiryNanos;
        this.lastUsedNanos = lastUsedNanos;
        this.holdsUsage = holdsUsage;
    }
}
