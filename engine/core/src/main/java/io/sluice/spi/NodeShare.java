package io.sluice.spi;

/**
 * A node's share of the cluster's total weight. The shares are adjacent intervals, so each node can round independently
 * and the rounded shares still add up to the total.
 *
 * @param precedingWeight the sum of the weights of the nodes that are ordered before this one
 */
public record NodeShare(long precedingWeight, long weight, long totalWeight) {
    /** Returns this node's fraction of the total, from 0 to 1. */
    public double getRatio() {
        return (double) weight / totalWeight;
    }
}
