package io.sluice.rule;

/** Parameters of the rate algorithms that the engine and a cluster store must both use, so that they decide alike. */
public final class RateConstants {
    /** The maximum delay behind its schedule that a leaky bucket recovers for calls that may wait. */
    public static final long MAX_CATCH_UP_NANOS = 50_000_000;

    /** A warm-up starts at the rule's count divided by this. */
    public static final int WARM_UP_COLD_DIVISOR = 3;

    /** A warm-up moves toward the recent traffic multiplied by this. */
    public static final int WARM_UP_TRAFFIC_FACTOR = 2;

    /** A bucket's warm-up measures traffic over a window that holds at least this many calls at the cold rate. */
    public static final int WARM_UP_MIN_SAMPLE_CALLS = 4;

    /** The minimum length of that window, unless the rate's period is shorter. */
    public static final long WARM_UP_MIN_SAMPLE_NANOS = 1_000_000_000;

    /** Is added before a warm-up level is rounded down, so that accumulated floating-point error loses no call. */
    public static final double WARM_UP_ROUNDING_MARGIN = 1e-6;

    private RateConstants() {}
}
