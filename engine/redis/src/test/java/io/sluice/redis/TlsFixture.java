package io.sluice.redis;

import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.servers.Executables;
import io.sluice.servers.Ports;
import io.sluice.servers.RedisServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Self-signed certificates in one directory, and Redis servers that use TLS with clients and with each other. */
record TlsFixture(Path directory) {
    /** Creates the certificate "redis", which has only the DNS name {@code localhost}. */
    static TlsFixture create(Path directory) {
        TlsFixture tls = new TlsFixture(directory);
        tls.createCertificate("redis", "DNS:localhost");
        return tls;
    }

    Path createCertificate(String name, String subjectAltName) {
        runOpenssl("req -x509 -nodes -days 2 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=" + name
                + " -addext subjectAltName=" + subjectAltName + " -keyout " + name + ".key -out " + name + ".pem");
        return directory.resolve(name + ".pem");
    }

    /** Returns the URI option that trusts the certificate "redis". */
    String getCaOption() {
        return "ca=" + directory.resolve("redis.pem");
    }

    /** Returns the configuration of a TLS port with the certificate "redis", followed by {@code extraLines}. */
    String[] buildConfig(String... extraLines) {
        return Stream.concat(
                        Stream.of(
                                "tls-port " + Ports.findFreePort(),
                                "tls-cert-file " + directory.resolve("redis.pem"),
                                "tls-key-file " + directory.resolve("redis.key"),
                                "tls-ca-cert-file " + directory.resolve("redis.pem"),
                                "tls-auth-clients no",
                                "tls-replication yes"),
                        Stream.of(extraLines))
                .toArray(String[]::new);
    }

    void runOpenssl(String arguments) {
        ProcessBuilder openssl = new ProcessBuilder(arguments.split(" ")).directory(directory.toFile());
        openssl.command().addFirst(Executables.findOrInstall("openssl").toString());
        try {
            assertThat(openssl.start().waitFor()).isZero();
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Starts a Redis Cluster node that owns no hash slot yet. */
    RedisServer startClusterNode(String... extraLines) {
        return RedisClusters.startNode(buildConfig(Stream.concat(Stream.of("tls-cluster yes"), Stream.of(extraLines))
                .toArray(String[]::new)));
    }
}
