package io.sluice.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.sluice.Sluice;
import io.sluice.model.ConcurrentRunner;
import io.sluice.servers.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs an application in a JVM of its own, for what depends on the options of a JVM. */
class ApplicationJvmIT {
    private static final String SOURCE = """
            import io.sluice.*;

            void main(String[] arguments) {
                Rules rules = Rules.parse(Map.of(
                        "sluice.cluster.uri", arguments[0],
                        "sluice.cluster.name", "shop",
                        "sluice.cluster.timeout", "30s",
                        "sluice.rule.r.rate", "1/h",
                        "sluice.rule.r.scope", "cluster",
                        "sluice.rule.r.on-outage", "refuse"));
                try (Sluice sluice = Sluice.builder().rules(rules).build()) {
                    IO.println("admitted=" + (sluice.guard("r").tryEnter() instanceof Permit));
                }
            }
            """;

    @TempDir
    Path directory;

    /** Returns the path of the engine, this module and its runtime dependencies. */
    private static String buildRuntimePath() {
        Stream<String> sluiceEntries = Stream.of(Sluice.class, RedisProvider.class)
                .map(type -> type.getProtectionDomain().getCodeSource().getLocation())
                .map(location -> Path.of(URI.create(location.toString())).toString());
        Stream<String> libraries = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> entry.matches(".*[/\\\\](lettuce|netty|reactor|reactive)-[^/\\\\]*\\.jar"));
        return Stream.concat(sluiceEntries, libraries).collect(Collectors.joining(File.pathSeparator));
    }

    private String runApplication(String uri, String... jvmOptions) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(), "-XX:TieredStopAtLevel=1"));
        command.addAll(List.of(jvmOptions));
        command.addAll(List.of(
                Files.writeString(directory.resolve("Application.java"), SOURCE).toString(), uri));
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (InputStream output = process.getInputStream()) {
            return new String(output.readAllBytes(), UTF_8);
        } finally {
            process.destroyForcibly();
        }
    }

    @Test
    void modulePath_finestLogLevel_connectsAndLogsNoCredentials() throws IOException {
        Path logging = Files.writeString(directory.resolve("logging.properties"), """
                handlers=java.util.logging.ConsoleHandler
                java.util.logging.ConsoleHandler.level=ALL
                io.lettuce.level=ALL
                """);
        try (RedisServer redis = RedisServer.start("user shopper on >s3cret ~* +@all")) {
            assertThat(runApplication(
                            "redis://shopper:s3cret@" + redis.getHostAndPort(),
                            "-Djava.util.logging.config.file=" + logging,
                            "--module-path=" + buildRuntimePath(),
                            "--add-modules=io.sluice"))
                    .contains("admitted=true", "Sent:")
                    .doesNotContain("s3cret", "shopper");
        }
    }

    /** The empty hosts file makes every lookup fail without a DNS query. */
    @Test
    void redisCluster_ownerAnnouncesUnresolvableName_usesItsIpAddress() throws IOException {
        try (RedisServer seed = RedisClusters.startNode();
                RedisServer owner = RedisClusters.startNode("cluster-announce-hostname owner.invalid")) {
            RedisClusters.formCluster(owner, seed);
            ConcurrentRunner.waitUntil(() -> seed.runCli("cluster", "nodes").contains("owner.invalid"));
            assertThat(runApplication(
                            seed.getUri(),
                            "-Djdk.net.hosts.file=" + Files.createFile(directory.resolve("hosts")),
                            "--class-path=" + buildRuntimePath()))
                    .contains("admitted=true");
        }
    }

    @Test
    void startup_olderNettyOnClassPath_namesItsVersion() throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Implementation-Version", "4.1.100.Final");
        Path jar = directory.resolve("netty-common.jar");
        String classFile = "io/netty/util/Timer.class";
        try (JarOutputStream output = new JarOutputStream(Files.newOutputStream(jar), manifest);
                InputStream input = ClassLoader.getSystemResourceAsStream(classFile)) {
            output.putNextEntry(new JarEntry(classFile));
            input.transferTo(output);
        }
        try (RedisServer redis = RedisServer.start()) {
            assertThat(runApplication(redis.getUri(), "--class-path=" + jar + File.pathSeparator + buildRuntimePath()))
                    .contains("requires Netty 4.2", "4.1.100.Final");
        }
    }
}
