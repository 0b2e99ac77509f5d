package io.sluice.rule;

/**
 * An integer number of calls per period. The parser rounds a fractional count up and scales the period to match, so
 * {@code 0.5/s} is 1 call per 2 seconds.
 *
 * @param count from 0 to {@link #MAX_COUNT}
 * @param periodNanos from 1 to {@link #MAX_NANOS}
 */
public record Rate(long count, long periodNanos) {
    /** The maximum count or burst, low enough that sums of them do not overflow a {@code long}. */
    public static final long MAX_COUNT = 1_000_000_000_000_000L;

    /** The maximum of every duration in a rule: 3,653 days, or ten years. */
    public static final long MAX_NANOS = 3653L * 24 * 3600 * 1_000_000_000L;
}
