package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.api.StatefulConnection;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.SlotHash;
import io.lettuce.core.cluster.api.StatefulRedisClusterConnection;
import io.lettuce.core.cluster.models.partitions.RedisClusterNode;
import io.lettuce.core.codec.ByteArrayCodec;
import io.lettuce.core.output.NestedMultiOutput;
import io.lettuce.core.protocol.CommandType;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Selects the Lettuce client for the deployment that the URI leads to, and connects it: to one server, to the master
 * that Redis Sentinel reports, or to a Redis Cluster. It is not thread-safe.
 */
final class RedisConnector {
    private final ClientFactory clientFactory;
    private final HostResolver hostResolver;
    private final int hashSlot;
    private final RedisClient client;
    private final @Nullable SentinelMonitor sentinelMonitor;

    /** The last client that loaded a topology. Its nodes are further seeds, in case those of the URI have failed. */
    private @Nullable RedisClusterClient clusterClient;

    RedisConnector(ClientFactory clientFactory, HostResolver hostResolver, @Nullable String masterName, String key) {
        this.clientFactory = clientFactory;
        this.hostResolver = hostResolver;
        this.hashSlot = SlotHash.getSlot(key.getBytes(UTF_8));
        this.client = clientFactory.createClient();
        this.sentinelMonitor = masterName == null ? null : new SentinelMonitor(clientFactory, hostResolver, masterName);
    }

    /**
     * Passes connections to {@code verifier} until it accepts one, and returns its result. To reject a connection, it
     * closes it and throws.
     */
    <T> T connect(Function<StatefulConnection<byte[], byte[]>, T> verifier) {
        if (sentinelMonitor != null) {
            return verifier.apply(connectToServer(sentinelMonitor.findMaster()));
        }
        if (clusterClient != null) {
            return verifier.apply(connectToCluster());
        }
        RuntimeException failure = new RedisConnectionException("the URI has no host");
        for (InetSocketAddress address : hostResolver.resolveConfiguredHosts()) {
            try {
                StatefulRedisConnection<byte[], byte[]> connection = connectToServer(address);
                if (!isClusterNode(connection)) {
                    return verifier.apply(connection);
                }
                try (connection) {
                    // Reports a missing permission now, and not during a slot migration.
                    connection.sync().asking();
                }
                return verifier.apply(connectToCluster());
            } catch (RuntimeException e) {
                // An error reply from one server is more informative than a connection failure of another.
                failure = RedisFailures.hasErrorReply(failure) ? failure : e;
            }
        }
        throw failure;
    }

    /** Runs {@code onFailover} later if Redis Sentinel has promoted another master since {@link #connect}. */
    void checkMaster(Runnable onFailover) {
        if (sentinelMonitor != null) {
            sentinelMonitor.checkMaster(onFailover);
        }
    }

    private StatefulRedisConnection<byte[], byte[]> connectToServer(InetSocketAddress address) {
        return client.connect(ByteArrayCodec.INSTANCE, clientFactory.createServerUri(address));
    }

    /** Uses {@code HELLO}, which needs no permission. */
    private static boolean isClusterNode(StatefulRedisConnection<byte[], byte[]> connection) {
        try {
            List<Object> fields =
                    connection.sync().dispatch(CommandType.HELLO, new NestedMultiOutput<>(ByteArrayCodec.INSTANCE));
            return fields.stream()
                    .anyMatch(field ->
                            field instanceof byte[] && Replies.asString(field).equals("cluster"));
        } catch (RedisCommandExecutionException _) {
            // A proxy in front of Redis may lack the command.
            return false;
        } catch (RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private StatefulConnection<byte[], byte[]> connectToCluster() {
        RedisClusterClient newClient = clientFactory.createClusterClient(collectClusterSeeds());
        RedisClusterNode owner;
        try {
            owner = newClient.getPartitions().getMasterBySlot(hashSlot);
        } catch (RuntimeException e) {
            newClient.close();
            throw e;
        }
        if (clusterClient != null) {
            clusterClient.close();
        }
        clusterClient = newClient;
        if (owner == null) {
            throw new RedisConnectionException("no node of the Redis Cluster serves hash slot " + hashSlot);
        }
        StatefulRedisClusterConnection<byte[], byte[]> connection = newClient.connect(ByteArrayCodec.INSTANCE);
        hostResolver.recordClusterNodes(connection.sync().clusterNodes());
        return connection;
    }

    private Set<InetSocketAddress> collectClusterSeeds() {
        Set<InetSocketAddress> seeds = new LinkedHashSet<>();
        if (clusterClient != null) {
            for (RedisClusterNode node : clusterClient.getPartitions()) {
                seeds.add(InetSocketAddress.createUnresolved(
                        node.getUri().getHost(), node.getUri().getPort()));
            }
        }
        try {
            seeds.addAll(hostResolver.resolveConfiguredHosts());
        } catch (RedisConnectionException e) {
            if (seeds.isEmpty()) {
                throw e;
            }
        }
        return seeds;
    }
}
