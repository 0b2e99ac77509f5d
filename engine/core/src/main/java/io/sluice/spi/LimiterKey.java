package io.sluice.spi;

import io.sluice.rule.Rule;

/**
 * Identifies one limiter state in the cluster store: the usage of a rule by one key, over all nodes.
 *
 * @param key the values of the rule's {@code per}; empty without it
 */
public record LimiterKey(Rule rule, String key) {}
