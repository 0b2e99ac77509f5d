package io.sluice;

import io.sluice.stats.Latency;
import java.util.List;

/**
 * A snapshot of one resource's statistics. The counts are exact and cumulative since the engine started.
 *
 * @param waiting the calls that wait for admission
 * @param rejections the rejections by rule and reason, including those that shadow rules would have made
 */
public record Stats(
        long admitted, long failed, long inFlight, long waiting, List<RejectionCount> rejections, Latency latency) {
    /** The number of calls that one rule rejected for one reason or, in shadow mode, would have rejected. */
    public record RejectionCount(String rule, Reason reason, boolean shadow, long count) {}

    /** Returns the number of rejected calls. */
    public long refused() {
        return rejections.stream()
                .filter(entry -> !entry.shadow())
                .mapToLong(RejectionCount::count)
                .sum();
    }

    /** Returns the number of calls rejected for {@code reason}. */
    public long refused(Reason reason) {
        return rejections.stream()
                .filter(entry -> !entry.shadow() && entry.reason() == reason)
                .mapToLong(RejectionCount::count)
                .sum();
    }
}
