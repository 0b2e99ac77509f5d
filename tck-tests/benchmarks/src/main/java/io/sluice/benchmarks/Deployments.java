package io.sluice.benchmarks;

import io.sluice.benchmarks.web.RestApplication;
import io.sluice.servers.Archive;
import io.sluice.servers.Deployment;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.tools.ToolProvider;

/** Measures the deployment time of many endpoints, without Sluice and with one rule each. Arguments select servers. */
public final class Deployments {
    private static final int METHODS_PER_CLASS = 20;
    private static final int ROUND_COUNT = 3;

    private Deployments() {}

    public static void main(String[] arguments) throws IOException {
        MarkdownTable.printHeader(
                List.of("ms to deploy, best of three", "endpoints", "no Sluice", "one rule per endpoint"));
        for (ServerKind kind :
                Arguments.selectConstants(new ServerKind[] {ServerKind.PAYARA, ServerKind.WILDFLY}, arguments)) {
            try (Server server = Server.builder(kind).start()) {
                for (int endpointCount : List.of(2000, 200)) {
                    long baselineMillis = measureBestDeployMillis(server, createWar("baseline", endpointCount));
                    long sluiceMillis = measureBestDeployMillis(
                            server,
                            createWar("guarded", endpointCount).addSluice().addConfig(generateRules(endpointCount)));
                    MarkdownTable.printRow(List.of(kind, endpointCount, baselineMillis, sluiceMillis));
                }
            }
        }
    }

    private static long measureBestDeployMillis(Server server, Archive war) {
        long bestNanos = Long.MAX_VALUE;
        for (int round = 0; round < ROUND_COUNT; round++) {
            long startNanos = System.nanoTime();
            try (Deployment _ = server.deploy(war)) {
                bestNanos = Math.min(bestNanos, System.nanoTime() - startNanos);
            }
        }
        return bestNanos / 1_000_000;
    }

    private static String generateRules(int endpointCount) {
        return IntStream.range(0, endpointCount)
                .mapToObj(i -> "sluice.rule.r%1$d.resource=GET /c%2$d/m%3$d/{id}\nsluice.rule.r%1$d.rate=100/s\n"
                        .formatted(i, i / METHODS_PER_CLASS, i % METHODS_PER_CLASS))
                .collect(Collectors.joining());
    }

    private static Archive createWar(String name, int endpointCount) throws IOException {
        Path outputDirectory = Files.createDirectories(Path.of("target", "endpoints"));
        List<String> arguments = new ArrayList<>(List.of("-proc:none"));
        int classCount = endpointCount / METHODS_PER_CLASS;
        for (int i = 0; i < classCount; i++) {
            arguments.add(Files.writeString(outputDirectory.resolve("C" + i + ".java"), generateSource(i))
                    .toString());
        }
        if (ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments.toArray(String[]::new)) != 0) {
            throw new IllegalStateException("Compilation of the generated endpoints in " + outputDirectory + " failed");
        }
        Archive war = Archive.createWar(name).addClasses(RestApplication.class);
        for (int i = 0; i < classCount; i++) {
            war.addFile(
                    "WEB-INF/classes/many/C" + i + ".class",
                    Files.readAllBytes(outputDirectory.resolve("C" + i + ".class")));
        }
        return war;
    }

    private static String generateSource(int classIndex) {
        String methods = IntStream.range(0, METHODS_PER_CLASS)
                .mapToObj(i -> "@GET @Path(\"m%1$d/{id}\") public String m%1$d() { return \"ok\"; }".formatted(i))
                .collect(Collectors.joining("\n"));
        return """
                package many;
                import jakarta.ws.rs.*;
                @jakarta.enterprise.context.ApplicationScoped @Path("c%1$d") public class C%1$d { %2$s }
                """.formatted(classIndex, methods);
    }
}
