package io.sluice.redis;

import io.sluice.rule.Rule;
import io.sluice.spi.LimiterKey;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;

/**
 * The Redis keys of one cluster. They are the stored format {@code v1} and must not change.
 *
 * <p>Each starts with the cluster name and the format version. The hash tag in braces puts all of them in one hash slot
 * of a Redis Cluster, so that one script can evaluate several rules atomically.
 */
final class RedisKeys {
    /** The name of the shares after the common prefix, from which a script derives their Redis key. */
    static final String SHARES_KEY_NAME = "shares";

    /** Turns a state key into that of its backup, which exists only while nodes of version 0.1.0 are members. */
    static final String BACKUP_KEY_SUFFIX = "/backup";

    private static final int DIGEST_BYTES = 18;

    private final String prefix;

    RedisKeys(String clusterName) {
        this.prefix = clusterName + ":v1:{" + clusterName + "}:";
    }

    /** A sorted set of the members, each {@code "<weight> <node id>"}, scored by their expiry time. */
    String getNodesKey() {
        return prefix + "nodes";
    }

    /** The same as {@link #getNodesKey}, without the members of version 0.1.0. */
    String getUpgradedNodesKey() {
        return prefix + "upgraded-nodes";
    }

    /**
     * A hash from each member to the weight of the members before it, with the sum in the field {@code total}. The field
     * {@code upgraded} is 1 if no member has version 0.1.0.
     */
    String getSharesKey() {
        return prefix + SHARES_KEY_NAME;
    }

    /** The total weight that is expected to reconnect after Redis has lost the membership. */
    String getExpectedWeightKey() {
        return prefix + "roll-call";
    }

    /** A hash from each member to the metrics that it published last. */
    String getMetricsKey() {
        return prefix + "figures";
    }

    /** A hash of the console edits; see {@link SharedEdits}. */
    String getEditsKey() {
        return prefix + "edits";
    }

    /** The prefix of a temporary value for the permission check of a new connection. */
    String getProbeKey() {
        return prefix + "probe";
    }

    /** The time at which a limiter state was last reset, in microseconds. */
    String getLastResetKey() {
        return prefix + "pardon";
    }

    /** Returns the Redis key of the highest sequence number among the applied usage reports of {@code reporterId}. */
    String buildReportKey(String reporterId) {
        return prefix + "report:" + reporterId;
    }

    /**
     * Returns the Redis key of a limiter state. The values of {@code per} appear only as a digest, so they cannot forge
     * another Redis key or make a long one, and a credential that a rule is keyed by never reaches Redis.
     */
    String buildStateKey(LimiterKey limiterKey) {
        Rule.Keying keying = limiterKey.rule().keying();
        String ruleKey = prefix + "rule:" + limiterKey.rule().id();
        if (keying == null) {
            return ruleKey;
        }
        StringBuilder digestInput = new StringBuilder();
        keying.attributes()
                .forEach(attribute -> digestInput.append(attribute.name()).append(','));
        digestInput.append('\n').append(limiterKey.key());
        // UTF-8 would encode every unpaired surrogate as '?', so the digest is computed over UTF-16 code units.
        ByteBuffer codeUnits = ByteBuffer.allocate(2 * digestInput.length());
        codeUnits.asCharBuffer().put(digestInput.toString());
        byte[] digest = Arrays.copyOf(LuaScript.computeDigest("SHA-256", codeUnits.array()), DIGEST_BYTES);
        return ruleKey + ":" + Base64.getUrlEncoder().encodeToString(digest);
    }

    /**
     * Returns the Redis key of the concurrency slots for {@code stateKey}: a sorted set of tokens, scored by their
     * expiry time. It cannot collide with a state key, since no rule id or digest has a slash.
     */
    static String buildSlotsKey(String stateKey) {
        return stateKey + "/slots";
    }
}
