package io.sluice.suite.packaging;

import static io.sluice.suite.harness.DeployedApp.awaitCondition;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.RedisServer;
import io.sluice.suite.beans.AsyncBeansApp;
import io.sluice.suite.beans.BeansApp;
import io.sluice.suite.harness.Capability;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.Host;
import io.sluice.suite.harness.OnEachPlatform;
import io.sluice.suite.harness.Platform;
import io.sluice.suite.harness.TestApp;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Redeploys an application that uses the console and Redis, and has started every kind of Sluice thread. */
@OnEachPlatform
class UndeployIT {
    private static final int DEPLOYMENT_COUNT = Integer.getInteger("suite.redeployments", 3);
    private static final boolean ON_SERVER = Platform.current().hasCapability(Capability.SERVER);
    private static final String TOKEN = "the-consoles-own-token";

    @AutoClose
    final RedisServer redis = RedisServer.start();

    @Test
    void undeploy_repeated_leaksNoThreadConnectionOrClassLoader(Host host) {
        for (int round = 0; round < DEPLOYMENT_COUNT; round++) {
            try (DeployedApp app = host.deploy(createApp())) {
                exerciseApp(app);
                if (round == 0) {
                    assertThat(getSluiceThreadNames(host))
                            .contains("sluice-pool-single-thread", "sluice-timer", "sluice-redis-heartbeat");
                    assertThat(countClassLoaders(host, ClassLoaderMarker.class)).isOne();
                }
            }
        }

        awaitCondition()
                .untilAsserted(() -> assertThat(getSluiceThreadNames(host)).isEmpty());
        if (ON_SERVER) {
            assertThat(redis.runCli("client", "list").lines())
                    .as("Redis connections, including that of redis-cli")
                    .hasSize(1);
            awaitCondition()
                    .untilAsserted(() -> assertThat(countClassLoaders(host, ClassLoaderMarker.class))
                            .isZero());
        }
    }

    private TestApp createApp() {
        return TestApp.create("redeployed")
                .withClasses(BeansApp.class, AsyncBeansApp.class, ClassLoaderMarker.class)
                .customizeWar(war -> war.addSluiceConsole().addSluiceRedis())
                .withConfig("""
                        sluice.console.token=%s
                        sluice.cluster.uri=%s
                        sluice.cluster.name=redeployed
                        sluice.cluster.timeout=30s
                        sluice.rule.single-thread.pool=1
                        sluice.rule.stage-timeout.timeout=10ms
                        sluice.rule.wait-timeout.concurrency=1
                        sluice.rule.wait-timeout.max-wait=10ms
                        sluice.rule.endpoints.resource=/stage/**
                        sluice.rule.endpoints.rate=1000/s
                        sluice.rule.endpoints.per=header:X-Key
                        sluice.rule.endpoints.scope=cluster
                        sluice.rule.endpoints.on-outage=refuse
                        sluice.rule.marker.resource=GET /marker
                        sluice.rule.marker.rate=1/h
                        """.formatted(TOKEN, redis.getUri()));
    }

    private static void exerciseApp(DeployedApp app) {
        assertThat(app.getStatuses(2, "marker")).containsExactly(200, 429);
        if (ON_SERVER) {
            assertThat(sendToConsole(app, "PATCH", "api/rules/endpoints", "{\"rate\": \"900/s\"}"))
                    .isEqualTo(200);
            assertThat(List.of("", "api/resources", "api/refusals", "api/cluster", "metrics", "getRules?type=flow"))
                    .allMatch(path -> sendToConsole(app, "GET", path, null) == 200);
        }
        // These calls come last, because the threads that they start terminate when idle.
        assertThat(List.of("call/context/x", "call/stage-timeout/x", "start/wait-timeout/x", "call/wait-timeout/x"))
                .allMatch(path -> app.get("stage/" + path).status() == 200);
    }

    private static int sendToConsole(DeployedApp app, String method, String path, String body) {
        return app.send(method, "/sluice/" + path, body, "Authorization", "Bearer " + TOKEN)
                .status();
    }

    private static List<String> getSluiceThreadNames(Host host) {
        return host.getJvm().getThreadNames().stream()
                .filter(name -> name.startsWith("sluice-"))
                .toList();
    }

    /** Counts the class loaders that have initialized {@code markerClass} and survive a full garbage collection. */
    private static long countClassLoaders(Host host, Class<?> markerClass) {
        return host.getJvm().getHeapHistogram().stream()
                .filter(entry -> entry.type().equals(markerClass.getName()))
                .count();
    }
}
