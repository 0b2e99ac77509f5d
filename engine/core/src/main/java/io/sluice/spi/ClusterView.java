package io.sluice.spi;

import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One node's view of its cluster. A method that queries the store waits for at most {@code sluice.cluster.timeout}, and
 * throws {@link ClusterStoreException} if it gets no response.
 */
public interface ClusterView {
    /** Returns the status at the last heartbeat, without querying the store. */
    Status getStatus();

    /** Sends the text from {@code metricsSupplier}, in any format, to the store about once per second. */
    void publishMetrics(Supplier<String> metricsSupplier);

    /** Queries the store for the live nodes, including this one. */
    List<Node> readNodes();

    /** Returns the edits at the last heartbeat or write. It is the same instance until they change or one expires. */
    Edits getCachedEdits();

    /** Queries the store for the edits, as the expected value of a write. */
    Edits readEdits();

    /**
     * Atomically stores and deletes edits. {@link #getCachedEdits()} has the result on return.
     *
     * @param textByRuleId the new text of each rule's edit
     * @param ttl the time to live of those texts; null for no expiry
     * @return false, with nothing changed, if the stored edits differ from {@code expected}
     */
    boolean writeEdits(
            Edits expected, Map<String, String> textByRuleId, @Nullable Duration ttl, Set<String> deletedRuleIds);

    /**
     * The status of the store as this node sees it. It contains no secret.
     *
     * @param name the value of {@code sluice.cluster.name}
     * @param nodeId the id of this node
     * @param failureMessage why the store is unavailable; null while it is available
     * @param outageCount how often the store has become unavailable
     * @param nodeCount the live nodes at the last contact; before the first, {@code sluice.cluster.nodes}
     */
    record Status(
            String name,
            String nodeId,
            @Nullable String failureMessage,
            long outageCount,
            int nodeCount,
            NodeShare share) {
        /** Returns whether the store responds. While it does not, {@code on-outage} decides calls. */
        public boolean isAvailable() {
            return failureMessage == null;
        }
    }

    /** A live node. {@code metrics} is the text that it last published, or empty if it has published none. */
    record Node(String id, int weight, String metrics) {}

    /** The edits by rule id. {@code version} is empty until the store has returned one. */
    record Edits(String version, Map<String, Edit> byRule) {}

    /** The edit of one rule. {@code expiresAt} is by the store's clock, and null for no expiry. */
    record Edit(String text, @Nullable Instant expiresAt) {}
}
