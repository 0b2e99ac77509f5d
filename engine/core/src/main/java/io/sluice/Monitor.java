package io.sluice;

import io.sluice.rule.Attribute;
import io.sluice.rule.Rule;
import io.sluice.spi.ClusterView;
import io.sluice.stats.BreakerState;
import io.sluice.stats.Usage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The operator's view of an engine. Statistics are computed on request, so monitoring adds no cost to calls. */
public interface Monitor {
    /** Returns every guard that has been created. */
    List<Guard> getGuards();

    /** Returns the statistics of every rule. Its cost does not grow with the number of keys. */
    List<RuleStats> getAllRuleStats();

    /** Returns the statistics of one rule, or null if no rule has that id. */
    @Nullable
    RuleStats getRuleStats(String ruleId);

    /** Returns the properties set through {@link Sluice#override}, by rule id. */
    Map<String, Map<String, String>> getOverrides();

    /** Returns the last 200 rejections, newest first, sampled at ten per second for each resource, rule and reason. */
    List<RejectionEvent> getRecentRejections();

    /** Returns up to {@code maxCount} keys with the most calls, and as many with the most rejections. It reads all keys. */
    List<KeyStats> getTopKeys(String ruleId, int maxCount);

    /** Ends the ban of {@code key} and clears its rate usage. Returns false if the rule does not track that key. */
    boolean resetKey(String ruleId, String key);

    /** Registers a listener for the state transitions of all circuit breakers. An engine thread calls it, in order. */
    void onBreakerChange(Consumer<BreakerChange> listener);

    /** Returns this node's view of the cluster, or null without {@code sluice.cluster.uri}. */
    @Nullable
    ClusterView getCluster();

    /**
     * The statistics of one rule, over all its resources and keys. Its rejections are in each guard's {@link Stats}.
     *
     * @param usage the usage of each active limit; with {@code per}, that of the most utilized key in a sample
     *     that includes the busy and the rejected ones
     * @param breakerState null without a circuit breaker; with {@code per}, the worst state of any key
     * @param keyCount the number of tracked keys
     * @param evictedKeyCount the number of keys that were evicted while they had usage
     */
    record RuleStats(
            Rule rule,
            long admitted,
            long failed,
            long inFlight,
            long waiting,
            List<Usage> usage,
            @Nullable BreakerState breakerState,
            long keyCount,
            long evictedKeyCount) {}

    /**
     * The statistics of one key since it was first tracked.
     *
     * @param key the unmasked values of the rule's {@code per}; a long key is truncated and ends in its digest
     * @param remainingBan zero if the key is not banned
     */
    record KeyStats(String key, long admitted, long rejected, long inFlight, Duration remainingBan) {}

    /**
     * One logged rejection.
     *
     * @param shadow whether the rule is in shadow mode, so that the call was admitted anyway
     * @param key as in {@link KeyStats}; null for a rule without {@code per}
     * @param per the attributes of the key at the time of the rejection
     * @param caller the value of {@code sluice.caller} at the time of the rejection
     * @param usage the limit that was reached; null for a denial or the {@code refuse} switch
     */
    record RejectionEvent(
            Instant time,
            String resource,
            Rejection rejection,
            boolean shadow,
            @Nullable String key,
            List<Attribute> per,
            @Nullable Attribute caller,
            @Nullable Usage usage) {}

    /** A state transition of a circuit breaker. {@code key} is as in {@link RejectionEvent}. */
    record BreakerChange(String rule, @Nullable String key, BreakerState from, BreakerState to) {}
}
