package io.sluice.redis;

import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.sentinel.api.StatefulRedisSentinelConnection;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Queries Redis Sentinel for the master. Lettuce would do so only to connect, but after a failover the old master can
 * accept writes for several more seconds. It is not thread-safe.
 */
final class SentinelMonitor {
    private final ClientFactory clientFactory;
    private final HostResolver hostResolver;
    private final String masterName;
    private final RedisClient client;
    private @Nullable CompletableFuture<StatefulRedisSentinelConnection<String, String>> connection;
    private CompletableFuture<?> pendingCheck = CompletableFuture.completedFuture(null);
    private @Nullable SocketAddress currentMaster;
    private int connectionCount;

    SentinelMonitor(ClientFactory clientFactory, HostResolver hostResolver, String masterName) {
        this.clientFactory = clientFactory;
        this.hostResolver = hostResolver;
        this.masterName = masterName;
        this.client = clientFactory.createSentinelClient();
    }

    /** Waits for the address of the master, and tries the other sentinels if one does not provide it. */
    InetSocketAddress findMaster() {
        int remainingAttempts = hostResolver.resolveConfiguredHosts().size();
        while (true) {
            try {
                InetSocketAddress master = (InetSocketAddress) queryMaster().join();
                currentMaster = master;
                return master;
            } catch (RuntimeException e) {
                // If Lettuce could not connect, it has already tried every sentinel.
                if (--remainingAttempts == 0 || connection == null || connection.isCompletedExceptionally()) {
                    throw e;
                }
            }
        }
    }

    /**
     * Runs {@code onFailover} later if the master is no longer the one that {@link #findMaster} returned. It does not
     * wait, so an unresponsive sentinel cannot delay the heartbeat.
     */
    void checkMaster(Runnable onFailover) {
        if (pendingCheck.isDone()) {
            SocketAddress expectedMaster = currentMaster;
            pendingCheck = CompletableFuture.completedFuture(null)
                    .thenCompose(_ -> queryMaster())
                    .thenAccept(master -> {
                        if (!master.equals(expectedMaster)) {
                            onFailover.run();
                        }
                    });
        }
    }

    private CompletableFuture<SocketAddress> queryMaster() {
        if (connection == null
                || connection.isCompletedExceptionally()
                || (connection.isDone() && !connection.join().isOpen())) {
            if (connection != null) {
                var _ = connection.thenAccept(SentinelMonitor::closeConnection);
            }
            // Each connection starts with another sentinel, since the last one may accept connections and then fail.
            List<InetSocketAddress> sentinels = new ArrayList<>(hostResolver.resolveConfiguredHosts());
            Collections.rotate(sentinels, -connectionCount++);
            connection = client.connectSentinelAsync(
                    StringCodec.UTF8, clientFactory.createSentinelsUri(sentinels, masterName));
        }
        return connection.thenCompose(sentinel -> sentinel.async()
                .getMasterAddrByName(masterName)
                .thenApply(master -> {
                    if (master == null) {
                        throw new RedisCommandExecutionException(
                                "ERR Redis Sentinel has no master with the name in the URI");
                    }
                    return master;
                })
                .whenComplete((_, failure) -> {
                    if (failure != null) {
                        closeConnection(sentinel);
                    }
                }));
    }

    private static void closeConnection(StatefulRedisSentinelConnection<String, String> sentinel) {
        if (!((RedisChannelHandler<?, ?>) sentinel).isClosed()) {
            var _ = sentinel.closeAsync();
        }
    }
}
