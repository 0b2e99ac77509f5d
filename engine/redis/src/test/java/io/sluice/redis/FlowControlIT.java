package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Rules;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterStore;
import io.sluice.spi.LimiterKey;
import io.sluice.spi.PermitRequest;
import io.sluice.spi.PermitResponse;
import io.sluice.spi.RateLease;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The back-pressure and delivery contract of {@link ClusterStore}. Each key of the rule is one Redis key. */
class FlowControlIT {
    @AutoClose
    final RedisServer redis = RedisServer.start();

    @AutoClose
    final FaultInjectingProxy proxy = new FaultInjectingProxy(redis.getPort());

    private Rules rules;
    private ClusterStore store;

    FlowControlIT() throws IOException {}

    private void openStore(String timeout, String... ruleProperties) {
        rules = new ClusterFixture(
                        proxy.getUri(), "r.rate=100/h", "r.per=principal", "sluice.cluster.timeout=" + timeout)
                .parseRules(ruleProperties);
        store = new RedisProvider().open(rules.getGlobalConfig().cluster(), null, () -> {});
        ConcurrentRunner.waitUntil(() -> store.getStatus().isAvailable());
    }

    @AfterEach
    void closeStore() {
        proxy.resumeResponses();
        store.close();
    }

    private CompletableFuture<List<PermitResponse>> acquirePermit(int key) {
        return store.acquirePermits(List.of(new PermitRequest(
                new LimiterKey(rules.findRule("r"), "user" + key),
                1,
                false,
                0,
                RateLease.NONE,
                new PermitRequest.QueueState(0, 0, 0, 1))));
    }

    private List<CompletableFuture<List<PermitResponse>>> acquirePermits(int keyCount) {
        return IntStream.range(0, keyCount).mapToObj(this::acquirePermit).toList();
    }

    private long countStoredKeys() {
        return redis.runCli("keys", "*:rule:*").lines().count();
    }

    @Test
    void cancel_whileRepliesAreBlocked_succeedsExactlyForUnsentCalls() {
        openStore("30s");
        proxy.blockResponses();
        var calls = acquirePermits(2000);
        ConcurrentRunner.waitUntil(() -> countStoredKeys() >= RequestPipeline.MAX_BATCH_SIZE);
        assertThat(store.getOldestRequestAgeNanos()).isPositive();

        var sentCalls =
                calls.reversed().stream().filter(call -> !call.cancel(false)).toList();
        assertThat(sentCalls).hasSizeBetween(1, RequestPipeline.MAX_IN_FLIGHT_REQUESTS);
        assertThat(calls.getLast()).isCancelled();
        proxy.resumeResponses();
        assertThat(sentCalls).allMatch(call -> call.join().getFirst().grant() != null);
        acquirePermit(0).join();
        assertThat(countStoredKeys()).isEqualTo(sentCalls.size());
    }

    @Test
    void slotRelease_behindBacklog_overtakesIt() {
        openStore("30s", "r.concurrency=1");
        ClusterStore.ConcurrencySlot slot =
                acquirePermit(-1).join().getFirst().grant().slot();
        proxy.blockResponses();
        var _ = acquirePermits(2 * RequestPipeline.MAX_IN_FLIGHT_REQUESTS);
        var unsentCall = acquirePermit(-1);
        slot.release();
        proxy.resumeResponses();

        assertThat(unsentCall.join().getFirst().grant()).isNotNull();
    }

    @Test
    void backlog_longerThanTimeout_isNoOutage() {
        openStore("4s");
        long outageCount = store.getStatus().outageCount();
        proxy.responseDelay = Duration.ofMillis(250);
        var calls = acquirePermits(20 * RequestPipeline.MAX_IN_FLIGHT_REQUESTS);

        assertThat(calls).allMatch(call -> call.join().getFirst().grant() != null);
        assertThat(store.getStatus().outageCount()).isEqualTo(outageCount);
    }

    @Test
    void request_connectionLostBeforeReply_isNotSentAgain() throws IOException {
        openStore("30s");
        proxy.blockResponses();
        var call = acquirePermit(0);
        ConcurrentRunner.waitUntil(() -> countStoredKeys() == 1);
        proxy.dropConnections();
        proxy.resumeResponses();

        assertThat(call).failsWithin(Duration.ofMinutes(1));
        ConcurrentRunner.waitUntil(() -> store.getStatus().isAvailable());
        assertThat(store.getStatus().outageCount()).isOne();
        assertThat(acquirePermit(0).join().getFirst().rateUsages().getFirst().consumed())
                .isEqualTo(2);
    }
}
