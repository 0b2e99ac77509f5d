package io.sluice;

/** The engine's monotonic clock. Only differences between readings are meaningful. */
@FunctionalInterface
public interface Ticker {
    /** Returns the nanoseconds since an arbitrary fixed origin. A reading is never less than an earlier one. */
    long read();
}
