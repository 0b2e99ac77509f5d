package io.sluice.redis;

import io.lettuce.core.ClientOptions;
import io.lettuce.core.CredentialsProvider;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisCommandExecutionException;
import io.lettuce.core.RedisCredentials;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.resource.ClientResources;
import java.io.Serial;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Translates the URI to the configuration of Lettuce, and creates its clients. */
final class ClientFactory {
    /** No caller waits for a connection, so the connect timeout can exceed {@code sluice.cluster.timeout}. */
    static final int MIN_CONNECT_TIMEOUT_MILLIS = 2000;

    /** Limits how long requests take a redirect after a slot migration or a planned failover. */
    private static final Duration MIN_TOPOLOGY_REFRESH_INTERVAL = Duration.ofSeconds(1);

    private final RedisUri uri;
    private final ClientResources resources;
    private final Duration connectTimeout;
    private final ClientOptions options;

    /** Lettuce logs a URI that it cannot connect to, by default with the user name and the password's length. */
    private static final class RedactedUri extends RedisURI {
        @Serial
        private static final long serialVersionUID = 1L;

        @Override
        public String toString() {
            return getHost() + ":" + getPort();
        }
    }

    ClientFactory(RedisUri uri, @Nullable TlsContext tlsContext, Duration timeout, ClientResources resources) {
        this.uri = uri;
        this.resources = resources;
        this.connectTimeout = computeConnectTimeout(timeout);
        ClientOptions.Builder builder = ClientOptions.builder()
                // A client that reconnects sends unanswered commands again, although Redis may have run them.
                .autoReconnect(false)
                .disconnectedBehavior(ClientOptions.DisconnectedBehavior.REJECT_COMMANDS)
                .useHashIndexQueue(false)
                .protocolVersion(ProtocolVersion.RESP2)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                // RequestPipeline applies the timeout more precisely than Lettuce's timer, which ticks every 100 ms.
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(
                        SocketOptions.builder().connectTimeout(connectTimeout).build());
        if (tlsContext != null) {
            builder.sslOptions(tlsContext.createSslOptions(connectTimeout));
        }
        this.options = builder.build();
    }

    static Duration computeConnectTimeout(Duration timeout) {
        return Duration.ofMillis(Math.clamp(timeout.toMillis(), MIN_CONNECT_TIMEOUT_MILLIS, Integer.MAX_VALUE));
    }

    RedisClient createClient() {
        RedisClient client = RedisClient.create(resources);
        client.setOptions(options);
        return client;
    }

    /** Creates a client whose asynchronous commands fail after the connect timeout. */
    RedisClient createSentinelClient() {
        RedisClient client = RedisClient.create(resources);
        client.setOptions(
                options.mutate().timeoutOptions(TimeoutOptions.enabled()).build());
        return client;
    }

    RedisClusterClient createClusterClient(Collection<InetSocketAddress> seeds) {
        if (uri.database() != 0) {
            // Valkey accepts SELECT in a cluster, but Lettuce does not send it.
            throw new RedisCommandExecutionException(
                    "ERR a Redis Cluster supports only database 0; remove /" + uri.database() + " from the URI");
        }
        RedisClusterClient client = new ClusterClient(
                resources, seeds.stream().map(this::createServerUri).toList());
        client.setOptions(ClusterClientOptions.builder(options)
                .topologyRefreshOptions(ClusterTopologyRefreshOptions.builder()
                        // ClusterClient selects the sources. An unreachable announced address must not delay the first
                        // refresh.
                        .dynamicRefreshSources(false)
                        // A refresh can list a redirect's target by name, while requests are in flight to its address.
                        .closeStaleConnections(false)
                        .adaptiveRefreshTriggersTimeout(MIN_TOPOLOGY_REFRESH_INTERVAL)
                        .build())
                .build());
        return client;
    }

    RedisURI createServerUri(InetSocketAddress address) {
        RedisURI serverUri = createUri(address, uri.credentials());
        serverUri.setDatabase(uri.database());
        return serverUri;
    }

    /** Returns a URI for the first of {@code sentinels} that responds. */
    RedisURI createSentinelsUri(Collection<InetSocketAddress> sentinels, String masterName) {
        RedisURI.Builder builder = RedisURI.builder()
                .withSentinelMasterId(masterName)
                .withSsl(uri.tls())
                .withTimeout(connectTimeout)
                .withLibraryName("")
                .withLibraryVersion("");
        sentinels.forEach(address -> builder.withSentinel(createUri(address, uri.sentinelCredentials())));
        return builder.build();
    }

    private RedisURI createUri(InetSocketAddress address, RedisUri.Credentials credentials) {
        RedisURI result = new RedactedUri();
        result.setHost(
                address.isUnresolved()
                        ? address.getHostString()
                        : address.getAddress().getHostAddress());
        result.setPort(address.getPort());
        result.setSsl(uri.tls());
        result.setTimeout(connectTimeout);
        // Without a name and a version, Lettuce does not send CLIENT SETINFO, which needs a permission.
        result.setLibraryName("");
        result.setLibraryVersion("");
        if (credentials.password() instanceof String password) {
            CredentialsProvider.ImmediateCredentialsProvider provider =
                    () -> RedisCredentials.just(credentials.user(), password);
            result.setCredentialsProvider(provider);
        }
        return result;
    }
}
