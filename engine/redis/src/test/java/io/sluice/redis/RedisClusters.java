package io.sluice.redis;

import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.Ports;
import io.sluice.servers.RedisServer;
import java.util.stream.Stream;

/** Builds a Redis Cluster on loopback. */
final class RedisClusters {
    private RedisClusters() {}

    static RedisServer startNode(String... extraLines) {
        return RedisServer.start(Stream.concat(
                        Stream.of(
                                "cluster-enabled yes",
                                "cluster-port " + Ports.findFreePort(),
                                "cluster-require-full-coverage no",
                                "cluster-allow-replica-migration no"),
                        Stream.of(extraLines))
                .toArray(String[]::new));
    }

    /** Assigns all hash slots to {@code owner}, and waits until every node knows the others and serves requests. */
    static void formCluster(RedisServer owner, RedisServer... others) {
        owner.runCli("cluster", "addslotsrange", "0", "16383");
        RedisServer[] nodes = Stream.concat(Stream.of(owner), Stream.of(others)).toArray(RedisServer[]::new);
        for (int i = 0; i < nodes.length; i++) {
            for (int j = 0; j < i; j++) {
                String busPort = nodes[j].getConfigValue("cluster-port");
                nodes[i].runCli("cluster", "meet", "127.0.0.1", "" + nodes[j].getClientPort(), busPort);
            }
        }
        for (RedisServer node : nodes) {
            ConcurrentRunner.waitUntil(() -> node.runCli("cluster", "info")
                            .matches("(?s).*state:ok.*slots_ok:16384.*known_nodes:" + nodes.length + "\\b.*")
                    && !node.runCli("cluster", "nodes").contains("handshake"));
        }
    }
}
