package io.sluice.internal.cluster;

import io.sluice.internal.concurrent.GuardedByLock;
import io.sluice.rule.Rate;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.UsageReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a node has to send to the cluster store for one limiter key after an outage: the calls that it admitted, a ban
 * that it started, and the updates that it deferred.
 *
 * <p>No call is dropped for its age, because the store may have another version of the rule with a longer period. A
 * long log merges the calls in each slice of time, at the time of the latest. A slice is a 32nd of the shortest period
 * that still counts the calls, or else at most an eighth of their age. Slices are aligned to UTC, like fixed windows.
 */
@GuardedByLock("the UsageReporter")
final class UsageLog {
    private static final int SLICES_PER_PERIOD = 32;
    private static final int MIN_SLICES_PER_AGE = 8;
    private static final int CALLS_PER_COMPACTION = 16;
    private static final int SHALLOW_BYTES = 240;
    private static final int ELEMENT_BYTES = 40;

    /** The slices for calls that the rule no longer counts. Each divides the next, so repeated merges do not drift. */
    private static final long[] AGE_SLICES_NANOS = Stream.of(
                    "0.001S", "0.005S", "0.01S", "0.05S", "0.1S", "0.5S", "1S", "5S", "10S", "30S", "1M", "5M", "10M",
                    "30M", "1H", "3H", "6H", "12H", "24H")
            .mapToLong(length -> Duration.parse("PT" + length).toNanos())
            .toArray();

    private final List<Entry> entries = new ArrayList<>(1);
    private final List<Consumer<ClusterStore>> deferredUpdates = new ArrayList<>(0);
    private LimiterKey limiterKey;

    /** The replaced version of the rule with the longest retention, if that is longer than its successor's. */
    private @Nullable LimiterKey replacedLimiterKey;

    private int compactionThreshold = SLICES_PER_PERIOD;
    private long banEndNanos;
    private long expiryNanos;

    private record Entry(long timestampNanos, long cost) {}

    UsageLog(LimiterKey limiterKey) {
        this.limiterKey = limiterKey;
    }

    /** Returns for how long a call counts under {@code config}: its longest period, or a longer refill of the burst. */
    static long computeRetentionNanos(Rule.RateConfig config) {
        long retentionNanos = 0;
        for (Rate rate : config.rates()) {
            double periodCount = Math.max(1, (double) config.burst() / (double) Math.max(1, rate.count()));
            retentionNanos = Math.max(retentionNanos, (long) (periodCount * (double) rate.periodNanos()));
        }
        return Math.min(retentionNanos, Rate.MAX_NANOS);
    }

    /** Returns when the log no longer affects a decision under the versions of the rule that it was recorded with. */
    long getExpiryNanos() {
        return Math.max(expiryNanos, banEndNanos);
    }

    int getEntryCount() {
        return entries.size();
    }

    long estimateBytes() {
        return SHALLOW_BYTES
                + (long) Character.BYTES * limiterKey.key().length()
                + (long) ELEMENT_BYTES * (entries.size() + deferredUpdates.size());
    }

    /** Sets the version of the rule that the usage is reported with. */
    void setLimiterKey(LimiterKey newLimiterKey) {
        LimiterKey longest = Objects.requireNonNullElse(replacedLimiterKey, limiterKey);
        boolean shortened =
                computeRetentionNanos(getRateConfig(longest)) > computeRetentionNanos(getRateConfig(newLimiterKey));
        replacedLimiterKey = shortened ? longest : null;
        limiterKey = newLimiterKey;
    }

    void addCall(long timestampNanos, long cost, long startEpochNanos) {
        int index = entries.size();
        while (index > 0 && entries.get(index - 1).timestampNanos > timestampNanos) {
            index--;
        }
        entries.add(index, new Entry(timestampNanos, cost));
        expiryNanos = Math.max(expiryNanos, timestampNanos + computeRetentionNanos(getRateConfig(limiterKey)));
        if (entries.size() > compactionThreshold) {
            compactEntries(startEpochNanos);
            compactionThreshold = entries.size() + CALLS_PER_COMPACTION;
        }
    }

    void addBan(long endNanos) {
        banEndNanos = Math.max(banEndNanos, endNanos);
    }

    void addUpdate(Consumer<ClusterStore> update, long nowNanos) {
        deferredUpdates.add(update);
        Rule.RateConfig config = getRateConfig(limiterKey);
        long retentionNanos =
                Math.max(computeRetentionNanos(config), config.banDuration().toNanos());
        expiryNanos = Math.max(expiryNanos, nowNanos + retentionNanos);
    }

    /** Sends each deferred update, at most once. */
    void sendUpdates(ClusterStore store) {
        deferredUpdates.forEach(update -> update.accept(store));
        deferredUpdates.clear();
    }

    /** Returns the usage to report. A replaced version comes first, so that the store has its rates to charge too. */
    List<UsageReport.KeyUsage> toKeyUsages(long nowNanos) {
        if (entries.isEmpty() && banEndNanos <= nowNanos) {
            return List.of();
        }
        List<UsageReport.Charge> charges = entries.stream()
                .map(entry -> new UsageReport.Charge(Math.max(0, nowNanos - entry.timestampNanos), entry.cost))
                .toList();
        var usage = new UsageReport.KeyUsage(limiterKey, charges, Math.max(0, banEndNanos - nowNanos));
        return replacedLimiterKey == null
                ? List.of(usage)
                : List.of(new UsageReport.KeyUsage(replacedLimiterKey, List.of(), 0), usage);
    }

    private static Rule.RateConfig getRateConfig(LimiterKey limiterKey) {
        return Objects.requireNonNull(limiterKey.rule().rateConfig());
    }

    /** Merges the entries that are in the same slice. */
    private void compactEntries(long startEpochNanos) {
        Rule.RateConfig config = getRateConfig(limiterKey);
        long retentionNanos = computeRetentionNanos(config);
        long latestNanos = entries.getLast().timestampNanos;
        for (int i = entries.size() - 1; i > 0; i--) {
            Entry earlier = entries.get(i - 1);
            Entry later = entries.get(i);
            long ageNanos = latestNanos - later.timestampNanos;
            long sliceNanos = ageNanos < retentionNanos
                    ? computePeriodSliceNanos(config, retentionNanos, ageNanos)
                    : computeAgeSliceNanos(ageNanos);
            if ((startEpochNanos + earlier.timestampNanos) / sliceNanos
                    == (startEpochNanos + later.timestampNanos) / sliceNanos) {
                entries.remove(i);
                entries.set(
                        i - 1, new Entry(later.timestampNanos, Math.min(Rate.MAX_COUNT, earlier.cost + later.cost)));
            }
        }
    }

    private static long computePeriodSliceNanos(Rule.RateConfig config, long retentionNanos, long ageNanos) {
        long periodNanos = retentionNanos;
        for (Rate rate : config.rates()) {
            if (rate.periodNanos() > ageNanos) {
                periodNanos = Math.min(periodNanos, rate.periodNanos());
            }
        }
        return Math.max(1, periodNanos / SLICES_PER_PERIOD);
    }

    private static long computeAgeSliceNanos(long ageNanos) {
        int index = AGE_SLICES_NANOS.length - 1;
        while (index > 0 && AGE_SLICES_NANOS[index] > ageNanos / MIN_SLICES_PER_AGE) {
            index--;
        }
        return AGE_SLICES_NANOS[index];
    }
}
