package io.sluice.internal.limit;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries one key's rate usage and ban from one version of a rule to the next.
 *
 * <p>Each new rate continues from the previous rate with the closest period. A previous rate that has usage becomes a
 * {@link RetainedRateLimit}, and is a source for later versions too, unless a new rate with the same period and
 * algorithm holds all of that usage.
 */
public final class RateMigration {
    /** Bounds a key's memory and the work of a call under frequent edits. The rates that expire first are dropped. */
    private static final int MAX_RETAINED_RATES = 8;

    private RateMigration() {}

    /** A previous rate that has usage until {@code expiryNanos}, or had it at its own replacement. */
    private record Source(RateLimit limit, LimitData data, long usedPermits, long expiryNanos, boolean retained) {}

    /**
     * Copies the usage of {@code previous} into {@code target}, which has none.
     *
     * @return the head of {@code target}, with the retained rates in front, in the order in which they expire
     */
    public static @Nullable Limit migrateRates(LimitChain target, LimitChain previous, long nowNanos) {
        List<Source> sources = collectSources(previous, nowNanos);
        for (Limit limit = target.head(); limit != null; limit = limit.getNext()) {
            if (limit instanceof RateLimit rate && selectSource(sources, rate) instanceof Source source) {
                rate.copyUsage(target.data(), source.limit, source.data, nowNanos);
            } else if (limit instanceof FailureRateLimit rate) {
                rate.ignoreCallsBefore(target.data(), nowNanos);
            } else if (limit instanceof BanLimit ban && previous.findFirst(BanLimit.class) instanceof BanLimit source) {
                ban.copyBan(target.data(), source, previous.data(), nowNanos);
            }
        }
        sources.removeIf(source -> source.usedPermits == 0 || isCovered(source, target, nowNanos));
        sources.sort(Comparator.comparingLong(Source::expiryNanos).reversed());
        boolean settlesCalls = target.findFirst(FailureRateLimit.class) != null;
        Limit head = target.head();
        for (Source source : sources.subList(0, Math.min(sources.size(), MAX_RETAINED_RATES))) {
            RateLimit rate = !settlesCalls && source.limit instanceof FailureRateLimit decorator
                    ? decorator.getAllCalls()
                    : source.limit;
            head = new RetainedRateLimit(rate, source.data, source.expiryNanos).prependTo(head);
        }
        return head;
    }

    private static List<Source> collectSources(LimitChain chain, long nowNanos) {
        List<Source> sources = new ArrayList<>();
        for (Limit limit = chain.head(); limit != null; limit = limit.getNext()) {
            if (limit instanceof RateLimit rate && rate.count > 0) {
                long usedPermits = rate.getUsedPermits(chain.data(), nowNanos);
                long expiryNanos = rate.getAlgorithm().getExpiryNanos(chain.data(), nowNanos);
                sources.add(new Source(rate, chain.data(), usedPermits, expiryNanos, false));
            } else if (limit instanceof RetainedRateLimit retained) {
                LimitData data = retained.getRetainedData();
                long expiryNanos = retained.getExpiryNanos(data, nowNanos);
                if (nowNanos < expiryNanos) {
                    RateLimit rate = retained.getLimit();
                    sources.add(new Source(rate, data, rate.getUsedPermits(data, nowNanos), expiryNanos, true));
                }
            }
        }
        return sources;
    }

    private static @Nullable Source selectSource(List<Source> sources, RateLimit rate) {
        Source selected = null;
        for (Source source :
                sources.stream().sorted(createPreferenceOrder(rate)).toList()) {
            if (selected == null || hasMissingCalls(selected, source, rate)) {
                selected = source;
            }
        }
        return selected;
    }

    /**
     * A rate that was not edited continues from itself. Any other prefers the shortest period that is at least its own,
     * or else the longest one, and then the highest usage.
     */
    private static Comparator<Source> createPreferenceOrder(RateLimit rate) {
        return Comparator.comparing((Source source) -> source.retained || !isSameRate(source.limit, rate))
                .thenComparingLong(source -> {
                    long differenceNanos = source.limit.periodNanos - rate.periodNanos;
                    return differenceNanos >= 0 ? differenceNanos : SaturatingMath.MAX_RESULT - differenceNanos;
                })
                .thenComparingLong(source -> -source.usedPermits)
                .thenComparing(source -> !hasSameAlgorithm(source.limit, rate));
    }

    /**
     * Returns whether {@code source} is full, and may lack calls that {@code other} has and {@code rate} can count. A
     * retained rate stops counting at its capacity, and an active sliding window may have copied only the newest calls.
     */
    private static boolean hasMissingCalls(Source source, Source other, RateLimit rate) {
        boolean copiedWindow = other.retained
                && other.limit.getAlgorithm() instanceof SlidingWindowLimit
                && rate.getAlgorithm() instanceof SlidingWindowLimit;
        return (source.retained || copiedWindow)
                && source.usedPermits >= source.limit.getMaxCost()
                && source.usedPermits < Math.min(other.usedPermits, rate.getMaxCost());
    }

    /**
     * Returns whether a rate of {@code target} holds as much usage as {@code source}, for at least as long. A rate with
     * another period does not count, because a later version of the rule may prefer a source that has less.
     */
    private static boolean isCovered(Source source, LimitChain target, long nowNanos) {
        for (Limit limit = target.head(); limit != null; limit = limit.getNext()) {
            if (limit instanceof RateLimit rate
                    && rate.periodNanos == source.limit.periodNanos
                    && hasSameAlgorithm(source.limit, rate)
                    && rate.getMaxCost() >= Math.min(source.usedPermits, source.limit.getMaxCost())
                    && rate.getUsedPermits(target.data(), nowNanos) >= source.usedPermits
                    && rate.getAlgorithm().getExpiryNanos(target.data(), nowNanos) >= source.expiryNanos) {
                return true;
            }
        }
        return false;
    }

    private static boolean isSameRate(RateLimit first, RateLimit second) {
        return first.count == second.count
                && first.periodNanos == second.periodNanos
                && first.getMaxCost() == second.getMaxCost()
                && hasSameAlgorithm(first, second);
    }

    private static boolean hasSameAlgorithm(RateLimit first, RateLimit second) {
        return first.getAlgorithm() instanceof SlidingWindowLimit
                ? second.getAlgorithm() instanceof SlidingWindowLimit
                : first.getAlgorithm().getClass() == second.getAlgorithm().getClass();
    }
}
