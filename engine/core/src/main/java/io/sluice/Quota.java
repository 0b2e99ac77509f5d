package io.sluice;

import java.time.Duration;

/**
 * The remaining capacity of one rate.
 *
 * @param rule the rule id
 * @param limit the calls allowed in each window
 * @param remaining the calls that would be admitted now
 * @param reset the time until more calls become available; zero if nothing is consumed
 */
public record Quota(String rule, long limit, Duration window, long remaining, Duration reset) {}
