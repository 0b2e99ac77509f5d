package io.sluice.redis;

import static io.sluice.redis.ClusterFixture.countAdmitted;
import static io.sluice.redis.ClusterFixture.getStatus;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import io.sluice.InvalidRulesException;
import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import io.sluice.spi.ClusterView;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Passwords, ACL users and TLS. */
class AuthenticationIT {
    private static void assertConnects(String uri) {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=3/h", "r.concurrency=1")) {
            assertThat(countAdmitted(cluster.startNode(), 5)).isEqualTo(3);
        }
    }

    private static void assertStartupFails(String uri, String expectedMessage) {
        try (ClusterFixture cluster = new ClusterFixture(uri, "r.rate=3/h")) {
            assertThatThrownBy(cluster::startNodeWithoutWaiting)
                    .isInstanceOf(InvalidRulesException.class)
                    .hasMessageContainingAll("sluice.cluster.uri", expectedMessage)
                    .hasMessageNotContaining("s3cret")
                    .hasNoCause();
        }
    }

    @Test
    void password_atStartup_isVerified() {
        try (RedisServer redis = RedisServer.start("requirepass s3cret+/@:%")) {
            assertConnects("redis://:s3cret+%2F%40:%25@" + redis.getHostAndPort() + "/3");
            assertConnects("valkey://s3cret+%2F%40%3A%25@" + redis.getHostAndPort());
            assertStartupFails("redis://:wrong-s3cret@" + redis.getHostAndPort(), "WRONGPASS");
            assertStartupFails(redis.getUri(), "NOAUTH");
            assertStartupFails("redis://:s3cret+/@:%25@" + redis.getHostAndPort() + "/99", "out of range");
        }
    }

    @Test
    void password_empty_sendsNoAuthUnlessUserIsNamed() {
        try (RedisServer redis = RedisServer.start("user app on nopass ~* +@all")) {
            assertConnects("redis://:@" + redis.getHostAndPort());
            assertConnects("redis://@" + redis.getHostAndPort());
            assertThat(redis.runCli("info", "commandstats")).doesNotContain("cmdstat_auth");
            redis.runCli("acl", "setuser", "default", "-eval");
            assertConnects("redis://app:@" + redis.getHostAndPort());
        }
    }

    @Test
    void password_echoedByRedis_isMasked() {
        try (RedisServer redis = RedisServer.start("rename-command AUTH \"\"")) {
            assertStartupFails("redis://:s3cret@" + redis.getHostAndPort(), "***");
        }
    }

    @Test
    void documentedAclUser_atStartup_sufficesAndMissingPermissionIsReported() throws IOException {
        try (RedisServer redis = RedisServer.start(DocExamples.readAclUser())) {
            String uri = "redis://sluice:s3cret@" + redis.getHostAndPort();
            assertConnects(uri);
            assertThat(redis.runCli("acl", "log")).as("denied commands").isEmpty();
            redis.runCli("acl", "setuser", "sluice", "-zremrangebyscore");
            assertStartupFails(uri, "ZREMRANGEBYSCORE");
            redis.runCli("acl", "setuser", "sluice", "resetkeys", "~other:*");
            assertStartupFails(uri, "NOPERM");
        }
    }

    @Test
    void password_rotatedByReload_reconnectsAndKeepsUsage() {
        try (RedisServer redis = RedisServer.start("user app on >old-s3cret ~* +@all");
                ClusterFixture cluster =
                        new ClusterFixture("redis://app:old-s3cret@" + redis.getHostAndPort(), "r.rate=3/h");
                LogCapture log = new LogCapture(cluster.name)) {
            Sluice node = cluster.startNode();
            node.monitor().getCluster().publishMetrics(() -> "metrics");
            assertThat(countAdmitted(node, 1)).isOne();
            redis.runCli("acl", "setuser", "app", "resetpass", ">new-s3cret");
            redis.runCli("client", "kill", "user", "app");
            ConcurrentRunner.waitUntil(
                    () -> String.valueOf(getStatus(node).failureMessage()).contains("WRONGPASS"));

            assertThatThrownBy(() ->
                            node.load(cluster.parseRules("sluice.cluster.uri=redis://app:x@" + redis.getHostAndPort())))
                    .isInstanceOf(InvalidRulesException.class);
            node.load(cluster.parseRules("sluice.cluster.uri=redis://app:new-s3cret@" + redis.getHostAndPort()));
            assertThat(countAdmitted(node, 5)).isEqualTo(2);
            ConcurrentRunner.waitUntil(() -> node.monitor().getCluster().readNodes().stream()
                    .map(ClusterView.Node::metrics)
                    .anyMatch("metrics"::equals));
            assertThat(log.getLines()).isNotEmpty().noneMatch(line -> line.contains("s3cret"));
        }
    }

    @Test
    void startup_serverIsNotRedis_fails() throws IOException {
        HttpServer httpServer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        httpServer.start();
        try {
            assertStartupFails("redis://127.0.0.1:" + httpServer.getAddress().getPort(), "Unknown reply");
        } finally {
            httpServer.stop(0);
        }
    }

    @Test
    void tls_onConnect_verifiesCertificateAndHostName(@TempDir Path directory) {
        TlsFixture tls = TlsFixture.create(directory);
        try (RedisServer redis = RedisServer.start(tls.buildConfig())) {
            int port = redis.getClientPort();
            assertConnects("rediss://localhost:" + port + "?" + tls.getCaOption());
            assertStartupFails("rediss://localhost:" + port, "certification path");
            assertStartupFails("rediss://127.0.0.1:" + port + "?" + tls.getCaOption(), "subject alternative name");
            assertStartupFails("rediss://localhost:" + port + "?ca=" + directory.resolve("none.pem"), "PEM");
        }
    }

    @Test
    void tls_redisRequiresClientCertificate_sendsIt(@TempDir Path directory) {
        TlsFixture tls = TlsFixture.create(directory);
        Path nodeCertificate = tls.createCertificate("node", "DNS:localhost");
        tls.runOpenssl("pkcs12 -export -in node.pem -inkey node.key -out node.p12 -passout pass:s3cret");
        try (RedisServer redis =
                RedisServer.start(tls.buildConfig("tls-auth-clients yes", "tls-ca-cert-file " + nodeCertificate))) {
            String uri = "rediss://localhost:" + redis.getClientPort() + "?" + tls.getCaOption();
            String identity = "&identity=" + directory.resolve("node.p12");
            assertConnects(uri + identity + "&identity-password=s3cret");
            assertStartupFails(uri + identity + "&identity-password=wrong-s3cret", "PKCS #12");
        }
    }

    @ParameterizedTest
    @CsvSource({"DNS:localhost,true,true", "IP:127.0.0.1,true,false", "DNS:other.test,false,false"})
    void tls_trustedCertificate_needsConfiguredNameOrDiscoveredAddress(
            String subjectAltName, boolean validIfDiscovered, boolean validIfConfigured, @TempDir Path directory)
            throws IOException {
        TlsFixture tls = TlsFixture.create(directory);
        Path certificate = tls.createCertificate("master", subjectAltName);
        Files.write(directory.resolve("redis.pem"), Files.readAllBytes(certificate), StandardOpenOption.APPEND);
        try (RedisServer master = RedisServer.start(tls.buildConfig(
                        "tls-cert-file " + certificate, "tls-key-file " + directory.resolve("master.key")));
                RedisServer sentinel = RedisServer.startSentinel(
                        tls.buildConfig("sentinel monitor shop 127.0.0.1 " + master.getClientPort() + " 1"))) {
            assertCertificateValidity(
                    "rediss-sentinel://localhost:" + sentinel.getClientPort() + "?" + tls.getCaOption() + "#shop",
                    validIfDiscovered);
            assertCertificateValidity(
                    "rediss://localhost:" + master.getClientPort() + "?" + tls.getCaOption(), validIfConfigured);
        }
    }

    private static void assertCertificateValidity(String uri, boolean expectedValid) {
        if (expectedValid) {
            assertConnects(uri);
        } else {
            assertStartupFails(uri, "CertificateException");
        }
    }
}
