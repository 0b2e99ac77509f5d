package io.sluice;

/** The kind of limit that rejected a call. */
public enum Reason {
    /** {@code rate}, or a {@code ban} for exceeding it. */
    RATE,
    /** A numeric {@code concurrency}, or a full {@code pool}. */
    CONCURRENCY,
    /** An open circuit breaker. */
    BREAKER,
    /** {@code concurrency=auto}, {@code max-cpu}, {@code max-load} or {@code max-latency}. */
    OVERLOAD,
    /** {@code allow} or {@code deny}. */
    DENIED,
    /** The {@code refuse} switch. */
    MANUAL
}
