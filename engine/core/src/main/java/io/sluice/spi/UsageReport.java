package io.sluice.spi;

import java.util.List;

/**
 * Usage that a node admitted without the cluster store. The node repeats a report until the store acknowledges it, and
 * sends its reports in ascending order of {@code sequenceNumber}.
 *
 * @param reporterId identifies the sender; unlike the node id, it is unchanged when the store is opened again
 * @param sequenceNumber at least 1; the store ignores a number that it has already applied for this sender
 * @param retentionNanos for how long after this report the store must remember {@code sequenceNumber}; longer if
 *     another version of a rule counts the usage for longer
 * @param keyUsages applied in order; one without charges adds the rates of its version of the rule to the key
 */
public record UsageReport(String reporterId, long sequenceNumber, long retentionNanos, List<KeyUsage> keyUsages) {
    /**
     * The usage of one limiter key, whose rule has a rate.
     *
     * @param charges oldest first; under {@code counts=failures}, only calls that have ended without a refund
     * @param remainingBanNanos the remainder of a ban that the node started, or 0
     */
    public record KeyUsage(LimiterKey limiterKey, List<Charge> charges, long remainingBanNanos) {}

    /** The total {@code cost} of calls that were admitted {@code ageNanos} ago, or shortly before. */
    public record Charge(long ageNanos, long cost) {}
}
