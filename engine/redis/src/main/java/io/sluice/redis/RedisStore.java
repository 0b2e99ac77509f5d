package io.sluice.redis;

import io.sluice.rule.GlobalConfig;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.LocalUsage;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.RateLease;
import io.sluice.spi.UsageReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The cluster store on Redis or Valkey.
 *
 * <p>Invariants:
 *
 * <ul>
 *   <li>Each operation is one run of one Lua script, so it is atomic and uses the Redis clock.
 *   <li>All operations share one {@link RequestPipeline}, so Redis runs them in the order of their submission.
 *       Only slot releases, heartbeats and console requests can run earlier.
 *   <li>Delivery is at most once. A request is sent again only after a reply that says it did not run.
 *   <li>An error or a timeout fails the connection and all its requests. Only the {@link Heartbeat} reconnects, so no
 *       caller waits for a connection.
 * </ul>
 *
 * <p>Locks: {@link SlotRegistry}, {@link MembershipState} and {@link SharedEdits} each synchronize on themselves, and
 * none acquires the monitor of another. Only {@link SharedEdits} waits for a reply while it holds its monitor, and the
 * event loop never acquires that one.
 */
final class RedisStore implements ClusterStore {
    private final RedisKeys redisKeys;
    private final ConnectionManager connectionManager;
    private final MembershipState membership;
    private final SlotRegistry slotRegistry;
    private final SharedEdits sharedEdits;
    private final Heartbeat heartbeat;
    private final LimiterScripts limiterScripts;
    private final LuaScript listNodesScript;

    /**
     * Creates the store and makes the first connection attempt.
     *
     * @param clockSource Lua code that sets {@code now} to the time in microseconds
     * @param predecessor the store of the same cluster whose share, slots and console edits this one takes over
     */
    RedisStore(GlobalConfig.Cluster config, String clockSource, @Nullable RedisStore predecessor, Runnable onChange) {
        listNodesScript = LuaScript.of(clockSource + LuaScript.readSource("list-nodes.lua"));
        redisKeys = new RedisKeys(config.name());
        limiterScripts = new LimiterScripts(clockSource, redisKeys);
        connectionManager =
                new ConnectionManager(RedisUri.parse(config.uri()), config.timeout(), redisKeys.getProbeKey());
        membership = new MembershipState(config, predecessor == null ? null : predecessor.membership, onChange);
        slotRegistry = predecessor == null ? new SlotRegistry(getStatus().nodeId()) : predecessor.slotRegistry;
        sharedEdits =
                new SharedEdits(connectionManager, redisKeys, predecessor == null ? null : predecessor.sharedEdits);
        heartbeat = new Heartbeat(clockSource, redisKeys, connectionManager, membership, slotRegistry, sharedEdits);
        heartbeat.start();
    }

    @Override
    public CompletableFuture<List<PermitResponse>> acquirePermits(List<PermitRequest> requests) {
        String slotToken = requests.stream().anyMatch(LimiterScripts::needsSlot) ? slotRegistry.createToken() : "";
        List<String> stateKeys = new ArrayList<>(requests.size());
        @Nullable String[] slotsKeys = new String[requests.size()];
        for (int i = 0; i < requests.size(); i++) {
            stateKeys.add(redisKeys.buildStateKey(requests.get(i).limiterKey()));
            if (LimiterScripts.needsSlot(requests.get(i))) {
                String slotsKey = RedisKeys.buildSlotsKey(stateKeys.get(i));
                slotsKeys[i] = slotsKey;
            }
        }
        return sendAcquisition(
                limiterScripts.bindAcquire(getStatus().nodeId(), requests, stateKeys, slotToken), slotsKeys, slotToken);
    }

    /** Sends a call. {@code slotsKeys} has the Redis key of the slots for each of its requests that needs one. */
    private CompletableFuture<List<PermitResponse>> sendAcquisition(
            LuaScript.Invocation invocation, @Nullable String[] slotsKeys, String slotToken) {
        CompletableFuture<Object> reply = connectionManager.send(
                invocation, () -> forEachSlotsKey(slotsKeys, key -> slotRegistry.registerRequest(key, slotToken)));
        CompletableFuture<List<PermitResponse>> result = new CompletableFuture<>() {
            @Override
            public boolean cancel(boolean mayInterruptIfRunning) {
                return reply.cancel(false) && super.cancel(false);
            }
        };
        var _ = reply.thenApply(encoded -> ScriptCodec.decodeResponses(
                        (byte[]) encoded,
                        index -> slotsKeys[index] instanceof String slotsKey
                                ? slotRegistry.registerGrantedSlot(slotsKey, slotToken)
                                : null))
                .whenComplete((responses, failure) -> {
                    forEachSlotsKey(slotsKeys, key -> slotRegistry.completeRequest(key, slotToken, failure != null));
                    if (failure == null) {
                        result.complete(responses);
                    } else if (!reply.isCancelled()) {
                        result.completeExceptionally(failure);
                    }
                });
        return result;
    }

    private static void forEachSlotsKey(@Nullable String[] slotsKeys, Consumer<String> action) {
        for (String slotsKey : slotsKeys) {
            if (slotsKey != null) {
                action.accept(slotsKey);
            }
        }
    }

    @Override
    public long getOldestRequestAgeNanos() {
        return connectionManager.getOldestRequestAgeNanos();
    }

    @Override
    public void refundCost(LimiterKey limiterKey, long timestamp, long cost) {
        connectionManager.sendAndForget(limiterScripts.bindRefund(limiterKey, timestamp, cost, true, RateLease.NONE));
    }

    @Override
    public void confirmCost(LimiterKey limiterKey, long timestamp, long cost) {
        connectionManager.sendAndForget(limiterScripts.bindRefund(limiterKey, timestamp, cost, false, RateLease.NONE));
    }

    @Override
    public void reconcileLease(LimiterKey limiterKey, RateLease lease) {
        connectionManager.sendAndForget(limiterScripts.bindRefund(limiterKey, 0, 0, false, lease));
    }

    @Override
    public void importUsage(LimiterKey limiterKey, LocalUsage usage) {
        connectionManager.sendAndForget(limiterScripts.bindImportUsage(limiterKey, usage));
    }

    @Override
    public CompletableFuture<?> chargeUsage(UsageReport report) {
        return connectionManager.send(limiterScripts.bindChargeUsage(report));
    }

    @Override
    public ConcurrencySlot registerSlot(LimiterKey limiterKey) {
        return slotRegistry.registerLocalSlot(RedisKeys.buildSlotsKey(redisKeys.buildStateKey(limiterKey)));
    }

    @Override
    public void resetKey(LimiterKey limiterKey) {
        connectionManager.sendAndForget(limiterScripts.bindResetKey(limiterKey));
    }

    @Override
    public Status getStatus() {
        return membership.getStatus();
    }

    @Override
    public long getCacheEpoch() {
        return membership.getCacheEpoch();
    }

    @Override
    public void publishMetrics(Supplier<String> metricsSupplier) {
        heartbeat.metricsSupplier = metricsSupplier;
    }

    Supplier<String> getMetricsSupplier() {
        return heartbeat.metricsSupplier;
    }

    @Override
    public List<Node> readNodes() {
        requireAvailable();
        List<String> keys = List.of(redisKeys.getNodesKey(), redisKeys.getMetricsKey());
        return connectionManager.sendAndWait(listNodesScript.bind(keys, List.of())).stream()
                .map(Replies::asList)
                .map(entry -> {
                    String[] weightAndId = Replies.asString(entry.get(0)).split(" ", 2);
                    return new Node(weightAndId[1], Integer.parseInt(weightAndId[0]), Replies.asString(entry.get(1)));
                })
                .sorted(Comparator.comparing(Node::id))
                .toList();
    }

    @Override
    public Edits getCachedEdits() {
        return sharedEdits.getCachedEdits();
    }

    @Override
    public Edits readEdits() {
        requireAvailable();
        return sharedEdits.readEdits();
    }

    @Override
    public boolean writeEdits(
            Edits expected, Map<String, String> texts, @Nullable Duration ttl, Set<String> deletedIds) {
        requireAvailable();
        return sharedEdits.writeEdits(expected, texts, ttl, deletedIds);
    }

    private void requireAvailable() {
        String failureMessage = getStatus().failureMessage();
        if (failureMessage != null) {
            throw ConnectionManager.createUnavailableException(failureMessage);
        }
    }

    @Override
    public void close() {
        heartbeat.close();
    }
}
