package io.sluice.redis;

import io.lettuce.core.RedisConnectionException;
import io.lettuce.core.api.StatefulConnection;
import io.sluice.spi.ClusterStoreException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Holds the current connection, and replaces it after a failure with one that can write. Any thread may send requests,
 * but only one may connect and close.
 */
final class ConnectionManager {
    static final String NOT_CONNECTED = "not connected yet";
    static final String ENGINE_CLOSED = "the engine is closed";

    /**
     * The memory that Redis must have free after it was full. Closing a connection frees its buffers, so without this
     * margin each reconnection would end the outage, and the next few calls would start another.
     */
    private static final int MEMORY_HEADROOM_BYTES = 512 * 1024;

    private final RedisUri uri;
    private final Duration timeout;
    private final String probeKey;
    private final @Nullable TlsContext tlsContext;
    private final LuaScript permissionCheck = LuaScript.of(LuaScript.readSource("check-permissions.lua"));
    private @Nullable Client client;
    private volatile @Nullable RequestPipeline pipeline;
    private volatile boolean outOfMemory;

    private record Client(ClientRuntime runtime, RedisConnector connector) {}

    ConnectionManager(RedisUri uri, Duration timeout, String probeKey) {
        this.uri = uri;
        this.timeout = timeout;
        this.probeKey = probeKey + ":" + UUID.randomUUID();
        this.tlsContext = uri.tls() ? new TlsContext(uri) : null;
    }

    /** Opens a connection unless the current one is healthy, which it stays only while it leads to the master. */
    void ensureConnected(Consumer<Throwable> onFailure) {
        if (client == null) {
            NettyVersion.requireSupported();
            client = createClient();
        }
        ClientRuntime runtime = client.runtime;
        RequestPipeline current = pipeline;
        if (current == null || current.hasFailed()) {
            pipeline = client.connector.connect(connection -> openPipeline(connection, runtime, onFailure));
        } else {
            client.connector.checkMaster(
                    () -> current.fail(new RedisConnectionException("Redis Sentinel has promoted another master")));
        }
    }

    private Client createClient() {
        HostResolver hostResolver = new HostResolver(uri.hosts());
        ClientRuntime runtime = new ClientRuntime(hostResolver);
        ClientFactory clientFactory = new ClientFactory(uri, tlsContext, timeout, runtime.getResources());
        return new Client(runtime, new RedisConnector(clientFactory, hostResolver, uri.masterName(), probeKey));
    }

    /** Verifies that Redis runs every command of the scripts, which it does not if it cannot write. */
    private RequestPipeline openPipeline(
            StatefulConnection<byte[], byte[]> connection, ClientRuntime runtime, Consumer<Throwable> onFailure) {
        Consumer<Throwable> listener = failure -> {
            if (RedisFailures.isOutOfMemory(failure)) {
                outOfMemory = true;
            }
            onFailure.accept(failure);
        };
        RequestPipeline probe = new RequestPipeline(
                connection, runtime.getEventLoop(), ClientFactory.computeConnectTimeout(timeout), listener);
        // The last check succeeds only if Redis can write with the padding that the check before it has stored.
        for (int paddingBytes : outOfMemory ? List.of(MEMORY_HEADROOM_BYTES, 0) : List.of(0)) {
            probe.send(permissionCheck.bind(List.of(probeKey), List.of(paddingBytes)), () -> {})
                    .join();
        }
        outOfMemory = false;
        return new RequestPipeline(connection, runtime.getEventLoop(), timeout, listener);
    }

    CompletableFuture<Object> send(LuaScript.Invocation invocation) {
        return send(invocation, () -> {});
    }

    /** See {@link RequestPipeline#send}. */
    CompletableFuture<Object> send(LuaScript.Invocation invocation, Runnable beforeWrite) {
        RequestPipeline current = pipeline;
        return current == null ? createNotConnectedFuture() : current.send(invocation, beforeWrite);
    }

    /** See {@link RequestPipeline#sendWithPriority}. */
    CompletableFuture<Object> sendWithPriority(LuaScript.Invocation invocation) {
        RequestPipeline current = pipeline;
        return current == null ? createNotConnectedFuture() : current.sendWithPriority(invocation);
    }

    /** See {@link RequestPipeline#sendExpedited}. */
    CompletableFuture<Object> sendExpedited(Supplier<LuaScript.Invocation> invocationSupplier) {
        RequestPipeline current = pipeline;
        return current == null ? createNotConnectedFuture() : current.sendExpedited(invocationSupplier);
    }

    /** Sends {@code invocation} ahead of any backlog, and waits for the reply for at most the timeout. */
    List<?> sendAndWait(LuaScript.Invocation invocation) {
        try {
            return Replies.asList(sendExpedited(() -> invocation).join());
        } catch (CompletionException e) {
            throw createUnavailableException(describeFailure(e));
        }
    }

    /** Sends {@code invocation} and discards the reply. A failure is reported to the connection's listener. */
    void sendAndForget(LuaScript.Invocation invocation) {
        var _ = send(invocation);
    }

    long getOldestRequestAgeNanos() {
        RequestPipeline current = pipeline;
        return current == null ? 0 : current.getOldestRequestAgeNanos();
    }

    private static CompletableFuture<Object> createNotConnectedFuture() {
        return CompletableFuture.failedFuture(createUnavailableException(NOT_CONNECTED));
    }

    static ClusterStoreException createUnavailableException(String failureMessage) {
        return new ClusterStoreException("Redis is unavailable: " + failureMessage);
    }

    /** Returns a short description of {@code failure}. Passwords are masked, because a server can echo them. */
    String describeFailure(Throwable failure) {
        String description = RedisFailures.describe(failure, timeout);
        for (RedisUri.Credentials credentials : List.of(uri.credentials(), uri.sentinelCredentials())) {
            String password = credentials.password();
            description = password == null || password.isEmpty() ? description : description.replace(password, "***");
        }
        return description;
    }

    void close() {
        RequestPipeline current = pipeline;
        if (current != null) {
            current.fail(new RedisConnectionException(ENGINE_CLOSED));
        }
        if (client != null) {
            client.runtime.close();
        }
    }
}
