package io.sluice.redis;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import java.util.concurrent.CompletableFuture;

/** Blocks the heartbeat thread of a node between two heartbeats. The node's calls still reach Redis. */
final class HeartbeatBlocker implements AutoCloseable {
    private final CompletableFuture<String> metrics = new CompletableFuture<>();
    private volatile boolean blocked;

    /** Returns when the thread is blocked. */
    HeartbeatBlocker(Sluice node) {
        node.monitor().getCluster().publishMetrics(() -> {
            blocked = true;
            return metrics.join();
        });
        ConcurrentRunner.waitUntil(() -> blocked);
    }

    void resumeHeartbeats() {
        metrics.complete("");
    }

    @Override
    public void close() {
        resumeHeartbeats();
    }
}
