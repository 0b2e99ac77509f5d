package io.sluice.suite.cluster;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sluice.servers.Archive;
import io.sluice.servers.RedisServer;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.TestApp;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@OnEachPlatform(with = Capability.SERVER)
class ClusterIT {
    @AutoClose
    final RedisServer redis = RedisServer.start("user app on >right-s3cret ~* +@all");

    private TestApp createAppWithoutRedisClient(String name, String password) {
        return TestApp.create(name).withClasses(ClusterApp.class).withConfig("""
                sluice.cluster.uri=redis://app:%s@%s
                sluice.cluster.name=shop
                sluice.cluster.timeout=30s
                sluice.rule.partner.resource=GET /shared/partner
                sluice.rule.partner.rate=1/s
                sluice.rule.partner.scope=cluster
                sluice.rule.partner.on-outage=refuse
                sluice.rule.quota.resource=GET /shared/quota
                sluice.rule.quota.rate=3/h
                sluice.rule.quota.per=ip
                sluice.trusted-proxies=none
                sluice.rule.quota.response.quota-headers=true
                sluice.rule.quota.scope=cluster
                sluice.rule.quota.on-outage=refuse
                sluice.rule.report.resource=GET /shared/report
                sluice.rule.report.concurrency=1
                sluice.rule.report.scope=cluster
                sluice.rule.report.on-outage=refuse
                """.formatted(
                        password, redis.getHostAndPort()));
    }

    private TestApp createApp(String name, String password) {
        return createAppWithoutRedisClient(name, password).customizeWar(Archive::addSluiceRedis);
    }

    /** Calls {@code nodes} round-robin until four calls are admitted, which takes over 3 s at a shared rate of 1/s. */
    private static void assertSharedRateOfOnePerSecond(DeployedApp... nodes) {
        long startNanos = System.nanoTime();
        int[] admitted = {0};
        awaitCondition().until(() -> {
            for (DeployedApp node : nodes) {
                admitted[0] += node.get("shared/partner").status() == 200 ? 1 : 0;
            }
            return admitted[0] >= 4;
        });
        assertThat(Duration.ofNanos(System.nanoTime() - startNanos)).isGreaterThan(Duration.ofSeconds(3));
    }

    @Test
    void clusterQuota_redeployment_persistsAndLeaksNoThread(Host host) {
        try (DeployedApp first = host.deploy(createApp("cluster-first", "right-s3cret"))) {
            assertThat(first.get("shared/quota").getHeader("RateLimit")).contains("r=2");
            assertThat(host.getJvm().getThreadNames()).contains("sluice-redis-heartbeat");
        }
        awaitCondition()
                .until(() ->
                        host.getJvm().getThreadNames().stream().noneMatch(name -> name.startsWith("sluice-redis")));

        try (DeployedApp second = host.deploy(createApp("cluster-second", "right-s3cret"))) {
            assertThat(second.getStatuses(3, "shared/quota")).isEqualTo(List.of(200, 200, 429));
            redis.kill();
            awaitCondition().until(() -> second.get("shared/quota").status() == 503);
            assertThat(second.get("shared/partner").status()).isEqualTo(503);
            host.getServer().awaitLog("Redis is unavailable (cluster=shop)");
        }
    }

    @Test
    void deployment_wrongPasswordOrMissingRedisClient_fails(Host host) {
        assertThatThrownBy(() -> host.deploy(createApp("cluster-wrong", "wrong-s3cret")))
                .hasMessageContainingAll("sluice.cluster.uri", "WRONGPASS");
        assertThatThrownBy(() -> host.deploy(createAppWithoutRedisClient("cluster-bare", "right-s3cret")))
                .hasMessageContaining("io.sluice:sluice-redis");
        assertThat(host.getLog()).doesNotContain("s3cret");
    }

    @Test
    @EnabledIfSystemProperty(named = "suite.platform", matches = "payara")
    void clusterLimits_payaraAndWildFly_areSharedAndSurviveNodeCrash(Host host) {
        TestApp app = createApp("cluster-pair", "right-s3cret");
        try (DeployedApp payara = host.deploy(app);
                Server wildFlyServer = Server.builder(ServerKind.WILDFLY).start()) {
            DeployedApp wildFly = DeployedApp.of(wildFlyServer.deploy(app.buildWar()));
            assertSharedRateOfOnePerSecond(payara, wildFly);
            assertSharedRateOfOnePerSecond(payara);
            assertSharedRateOfOnePerSecond(wildFly);

            var _ = wildFly.sendAsync("shared/report");
            wildFly.awaitArrivals("report", 1);
            payara.releaseLatch("report");
            assertThat(payara.get("shared/report").status()).isEqualTo(503);
            wildFlyServer.kill();
            awaitCondition().until(() -> payara.get("shared/report").status() == 200);
        }
    }
}
