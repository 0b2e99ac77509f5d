package io.sluice.spi;

import java.util.List;

/**
 * The usage that a node counted locally before the rule moved to the cluster store.
 *
 * @param consumed one amount for each of the rule's rates
 * @param remainingBanNanos 0 if the key is not banned
 */
public record LocalUsage(List<Long> consumed, long remainingBanNanos) {}
