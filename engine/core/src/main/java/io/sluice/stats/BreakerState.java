package io.sluice.stats;

/** The states of a circuit breaker, ordered from best to worst. */
public enum BreakerState {
    CLOSED,
    HALF_OPEN,
    OPEN
}
