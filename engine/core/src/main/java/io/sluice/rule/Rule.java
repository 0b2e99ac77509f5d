package io.sluice.rule;

import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One validated rule, with defaults applied. A nullable component is null if the rule does not use that feature.
 *
 * @param resources never empty
 * @param yieldTo the resources whose traffic the limits measure; empty if they measure the rule's own
 * @param rejectRatio {@code refuse}: the fraction of calls or keys that is rejected manually, from 0 to 1
 * @param failureStatuses empty if {@code failure-status} is unset
 * @param sharedScope null for {@code scope=node}
 */
public record Rule(
        String id,
        List<ResourcePattern> resources,
        Mode mode,
        Conditions conditions,
        @Nullable Keying keying,
        @Nullable RateConfig rateConfig,
        @Nullable Concurrency concurrency,
        @Nullable Queueing queueing,
        @Nullable Breaker breaker,
        @Nullable Isolation isolation,
        @Nullable Overload overload,
        @Nullable Priority priority,
        List<ResourcePattern> yieldTo,
        double rejectRatio,
        Set<Integer> failureStatuses,
        Response response,
        @Nullable SharedScope sharedScope) {

    /** Returns whether one of {@link #resources()} matches the resource name. */
    public boolean matchesResource(String resource) {
        return resources.stream().anyMatch(pattern -> pattern.matches(resource));
    }

    /** The values of {@code mode}. */
    public enum Mode {
        ENFORCE,
        SHADOW,
        DISABLED
    }

    /** The conditions of {@code when}, {@code unless}, {@code allow} and {@code deny}. Each list may be empty. */
    public record Conditions(
            List<Condition> when, List<Condition> unless, List<Condition> allow, List<Condition> deny) {}

    /**
     * How calls are partitioned into keys: {@code per}, {@code ignore-case} and {@code max-keys}.
     *
     * @param attributes {@code per}; never empty
     * @param maxKeys 0 if {@code max-keys} is not set
     */
    public record Keying(List<Attribute> attributes, boolean ignoreCase, int maxKeys) {}

    /**
     * The rate limits of a rule, and the properties that modify them.
     *
     * @param rates never empty; the periods are distinct
     * @param burst the capacity of the token bucket; 0 means the count of each rate
     * @param warmUp zero for no warm-up
     * @param banDuration {@code ban}; zero for no ban
     * @param costAttribute {@code cost}; null if every call costs 1
     * @param failuresOnly whether {@code counts=failures}
     */
    public record RateConfig(
            List<Rate> rates,
            Algorithm algorithm,
            long burst,
            Duration warmUp,
            Duration banDuration,
            @Nullable Attribute costAttribute,
            boolean failuresOnly) {}

    /** The values of {@code algorithm}. */
    public enum Algorithm {
        SLIDING_WINDOW,
        TOKEN_BUCKET,
        LEAKY_BUCKET,
        FIXED_WINDOW
    }

    /** The value of {@code concurrency}. */
    public sealed interface Concurrency {
        /** A constant, non-negative limit. */
        record Fixed(int limit) implements Concurrency {}

        /** {@code auto}: an adaptive limit, whose bounds default to 1 and {@link Integer#MAX_VALUE}. */
        record Auto(int min, int max) implements Concurrency {}
    }

    /**
     * The bounds of the wait queue.
     *
     * @param maxWaitNanos {@code max-wait}; {@link Long#MAX_VALUE} if unbounded
     * @param maxWaiters {@code max-waiting}; {@link Integer#MAX_VALUE} if unbounded
     */
    public record Queueing(long maxWaitNanos, int maxWaiters) {}

    /**
     * The {@code breaker.*} properties. An unset threshold is zero.
     *
     * @param slowCallThreshold {@code breaker.slow-after}
     * @param minCallsForRatios {@code breaker.min-calls}, or its default
     * @param minCallsForCount {@code breaker.min-calls} if it is set, otherwise 0
     * @param openDuration {@code breaker.open-for}
     * @param probeCount {@code breaker.probes}
     */
    public record Breaker(
            double errorRatio,
            int errorCount,
            double slowRatio,
            Duration slowCallThreshold,
            Duration window,
            int minCallsForRatios,
            int minCallsForCount,
            Duration openDuration,
            int probeCount) {}

    /**
     * The timeout and the dedicated thread pool of a bean method.
     *
     * @param timeout zero for no timeout
     * @param poolSize {@code pool}; 0 for no pool
     * @param queueCapacity {@code max-waiting}: the maximum number of calls that wait for a thread of the pool
     */
    public record Isolation(Duration timeout, int poolSize, int queueCapacity) {}

    /** The thresholds {@code max-cpu} (a ratio), {@code max-load} and {@code max-latency}. Each is zero if unset. */
    public record Overload(double maxCpu, double maxLoad, Duration maxLatency) {}

    /** The values of {@code priority}, in the order in which they are shed. */
    public enum Priority {
        LOW,
        NORMAL,
        HIGH,
        CRITICAL
    }

    /**
     * The {@code response.*} properties.
     *
     * @param status 0 if unset
     */
    public record Response(
            int status,
            @Nullable String mediaType,
            @Nullable String body,
            boolean quotaHeaders) {}

    /** A {@code scope} other than {@code node}, combined with its {@code on-outage} policy. */
    public enum SharedScope {
        /** {@code scope=split}. */
        SPLIT,
        /** {@code scope=cluster} with {@code on-outage=split}. */
        CLUSTER_OR_SPLIT,
        /** {@code scope=cluster} with {@code on-outage=refuse}. */
        CLUSTER_OR_REJECT,
        /** {@code scope=cluster} with {@code on-outage=admit}. */
        CLUSTER_OR_ADMIT
    }
}
