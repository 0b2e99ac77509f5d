package io.sluice.stats;

import java.time.Duration;

/**
 * The usage of one limit.
 *
 * @param property the property that sets the limit, such as {@code rate}, {@code concurrency} or {@code max-cpu}
 * @param used in the property's unit: calls, a ratio from 0 to 1, a load average, or seconds
 * @param limit the effective limit, which differs from the configured one under warm-up or {@code auto}
 * @param window the interval that the values cover; zero for an instantaneous limit
 */
public record Usage(String property, double used, double limit, Duration window) {}
