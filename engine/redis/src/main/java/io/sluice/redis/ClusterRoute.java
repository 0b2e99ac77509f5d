package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.RedisURI;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** The node of a Redis Cluster that one command is addressed to, as Lettuce follows its redirects. */
final class ClusterRoute {
    private final StatefulRedisClusterConnection<?, ?> connection;
    private final String key;
    private @Nullable RedisURI redirectTarget;
    private boolean askRedirected;

    ClusterRoute(StatefulRedisClusterConnection<?, ?> connection, String key) {
        this.connection = connection;
        this.key = key;
    }

    /**
     * Records an error reply, and returns it. In a redirect, it replaces the address with the one at which the target
     * is known. An empty host stands for that of the node that replied.
     */
    String recordError(String error) {
        if (!error.startsWith("ASK ") && !error.startsWith("MOVED ")) {
            return error;
        }
        askRedirected |= error.startsWith("ASK ");
        int hostIndex = error.lastIndexOf(' ') + 1;
        int colonIndex = error.lastIndexOf(':');
        String host = error.substring(hostIndex, colonIndex);
        int port = Integer.parseInt(error.substring(colonIndex + 1));
        if (host.isEmpty() && findTarget() instanceof RedisURI sender) {
            host = sender.getHost();
        }
        RedisClusterNode node = connection.getPartitions().getPartition(host, port);
        RedisURI target = node == null ? RedisURI.create(host, port) : node.getUri();
        redirectTarget = target;
        return error.substring(0, hostIndex) + target.getHost() + ":" + target.getPort();
    }

    boolean wasAskRedirected() {
        return askRedirected;
    }

    /** Returns whether the connection to the target is open, once an attempt to connect to it has ended. */
    CompletableFuture<Boolean> connectToTarget() {
        RedisURI target = findTarget();
        return target == null
                ? CompletableFuture.failedFuture(new RedisConnectionException("no node serves the hash slot"))
                : connection
                        .getConnectionAsync(target.getHost(), target.getPort())
                        .thenApply(StatefulConnection::isOpen);
    }

    private @Nullable RedisURI findTarget() {
        if (redirectTarget != null) {
            return redirectTarget;
        }
        RedisClusterNode owner = connection.getPartitions().getMasterBySlot(SlotHash.getSlot(key.getBytes(UTF_8)));
        return owner == null ? null : owner.getUri();
    }
}
