package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterStoreException;
import io.sluice.spi.ClusterView;
import io.sluice.spi.ClusterView.Edit;
import io.sluice.spi.ClusterView.Edits;
import io.sluice.spi.NodeShare;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The console edits and node metrics that nodes share through Redis. */
class SharedEditsIT {
    private static final String EDIT_TEXT = "rate=5/s\nresponse.body=Später ';--";

    @AutoClose
    final RedisServer redis = RedisServer.start();

    final ClusterFixture cluster = new ClusterFixture(redis.getUri(), "r.rate=1/s");

    @AfterEach
    void closeNodes() {
        cluster.close();
    }

    private ClusterView startView(String... extraProperties) {
        return cluster.startNode(extraProperties).monitor().getCluster();
    }

    private static boolean writeEdit(ClusterView node, String ruleId, Duration ttl) {
        return node.writeEdits(node.readEdits(), Map.of(ruleId, EDIT_TEXT), ttl, Set.of());
    }

    @Test
    void edit_untilDeleted_reachesRunningAndNewNodes() {
        ClusterView a = startView();
        ClusterView b = startView();
        assertThat(writeEdit(a, "orders", null)).isTrue();
        assertThat(a.getCachedEdits().byRule()).containsExactly(Map.entry("orders", new Edit(EDIT_TEXT, null)));
        assertThat(startView().getCachedEdits()).isEqualTo(a.getCachedEdits());
        ConcurrentRunner.waitUntil(() -> b.getCachedEdits().equals(a.getCachedEdits()));

        assertThat(b.writeEdits(b.readEdits(), Map.of(), null, Set.of("orders")))
                .isTrue();
        ConcurrentRunner.waitUntil(() -> a.getCachedEdits().byRule().isEmpty());
    }

    @Test
    void write_withStaleVersion_isNotStored() {
        ClusterView a = startView();
        ClusterView b = startView();
        Edits staleEdits = b.readEdits();
        assertThat(writeEdit(a, "first", null)).isTrue();
        assertThat(b.writeEdits(staleEdits, Map.of("second", EDIT_TEXT), null, Set.of()))
                .isFalse();
        assertThat(b.getCachedEdits().byRule()).containsOnlyKeys("first");
    }

    @Test
    void edit_ttlElapsed_expires() {
        ClusterView node = startView();
        writeEdit(node, "long", Duration.ofHours(1));
        writeEdit(node, "short", Duration.ofMillis(200));
        ConcurrentRunner.waitUntil(() -> node.getCachedEdits().byRule().keySet().equals(Set.of("long")));
    }

    @Test
    void edits_redisRestartsEmpty_areKeptAndRestored() {
        ClusterView node = startView();
        writeEdit(node, "orders", null);
        redis.kill();
        assertThatThrownBy(node::readEdits).isInstanceOf(ClusterStoreException.class);
        assertThat(node.getCachedEdits().byRule()).containsOnlyKeys("orders");

        redis.restart();
        ClusterView newNode = startView();
        ConcurrentRunner.waitUntil(() -> newNode.getCachedEdits().byRule().containsKey("orders"));
    }

    @Test
    void readNodes_twoNodes_listsBothWithMetrics() {
        ClusterView a = startView();
        ClusterView b = startView("sluice.cluster.weight=2");
        a.publishMetrics(() -> "metrics of a");
        b.publishMetrics(() -> "metrics of b");
        Set<ClusterView.Node> expectedNodes = Set.of(
                new ClusterView.Node(a.getStatus().nodeId(), 1, "metrics of a"),
                new ClusterView.Node(b.getStatus().nodeId(), 2, "metrics of b"));
        ConcurrentRunner.waitUntil(() -> Set.copyOf(a.readNodes()).equals(expectedNodes));
    }

    @Test
    void edit_ttlElapsedDuringOutage_expires() {
        ClusterView node = startView();
        writeEdit(node, "long", Duration.ofHours(1));
        writeEdit(node, "short", Duration.ofSeconds(2));
        redis.kill();
        ConcurrentRunner.waitUntil(() -> node.getCachedEdits().byRule().keySet().equals(Set.of("long")));
    }

    @Test
    void edits_redisRestartsFromOldSnapshot_areRestored() {
        ClusterView node = startView();
        writeEdit(node, "saved", null);
        assertThat(redis.runCli("save")).isEqualTo("OK");
        writeEdit(node, "later", null);
        redis.kill();
        redis.restart();

        ClusterView newNode = startView();
        ConcurrentRunner.waitUntil(
                () -> newNode.getCachedEdits().byRule().keySet().equals(Set.of("saved", "later")));
    }

    @Test
    void reload_duringOutage_keepsEditsAndShare() {
        Sluice node = cluster.startNode();
        startView();
        ConcurrentRunner.waitUntil(() -> ClusterFixture.getStatus(node).nodeCount() == 2);
        writeEdit(node.monitor().getCluster(), "orders", null);
        redis.kill();
        ConcurrentRunner.waitUntil(() -> !ClusterFixture.getStatus(node).isAvailable());
        NodeShare share = ClusterFixture.getStatus(node).share();

        node.load(cluster.parseRules("sluice.cluster.nodes=7"));
        assertThat(node.monitor().getCluster().getCachedEdits().byRule()).containsOnlyKeys("orders");
        assertThat(ClusterFixture.getStatus(node).share()).isEqualTo(share);
    }
}
