package io.sluice.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.benchmarks.web.NoOpResource;
import io.sluice.servers.Archive;
import io.sluice.servers.Deployment;
import io.sluice.servers.Executables;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.io.IOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Measures a no-op endpoint with and without Sluice on one server, in alternating time slices of each wrk run. A second
 * deployment without Sluice is the control, which shows the noise. Arguments select servers.
 */
public final class Endpoints {
    private static final int WARM_UP_SECONDS = 90;
    private static final int RUN_COUNT = 5;
    private static final int RUN_SECONDS = 12;
    private static final int CONNECTIONS = 16;
    private static final Pattern COUNTS_PATTERN = Pattern.compile("rejected (\\d+) of ([\\d ]+)");
    private static final String RULES = """
            sluice.rule.rate.resource=GET /noop/guarded
            sluice.rule.rate.rate=1000000/s
            sluice.rule.bulkhead.resource=GET /noop/guarded
            sluice.rule.bulkhead.concurrency=100
            sluice.rule.errors.resource=GET /noop/guarded
            sluice.rule.errors.breaker.error-ratio=50%
            sluice.rule.exhausted.resource=GET /noop/exhausted
            sluice.rule.exhausted.rate=1/h
            """;

    /** A single key would exceed this rate, so a run fails unless the keys vary. */
    private static final String KEYED_RULE = """
            sluice.rule.keyed.resource=GET /noop/guarded
            sluice.rule.keyed.rate=1000/min
            sluice.rule.keyed.per=header:Api-Key
            """;

    private Endpoints() {}

    public static void main(String[] arguments) throws IOException {
        MarkdownTable.printHeader(List.of(
                "throughput",
                "no Sluice, requests/s",
                "control",
                "three rules",
                "a keyed rule",
                "no rule",
                "rejected"));
        for (ServerKind kind :
                Arguments.selectConstants(new ServerKind[] {ServerKind.PAYARA, ServerKind.WILDFLY}, arguments)) {
            try (Server server = Server.builder(kind)
                    .withJvmOption("-XX:TieredStopAtLevel=4")
                    .start()) {
                Deployment baseline =
                        server.deploy(Archive.createWar("baseline").addPackageOf(NoOpResource.class));
                Deployment control = server.deploy(Archive.createWar("control").addPackageOf(NoOpResource.class));
                Deployment guarded = server.deploy(Archive.createWar("guarded")
                        .addPackageOf(NoOpResource.class)
                        .addSluice()
                        .addConfig(RULES));
                Deployment keyed = server.deploy(Archive.createWar("keyed")
                        .addPackageOf(NoOpResource.class)
                        .addSluice()
                        .addConfig(KEYED_RULE));
                compareThroughput(
                        kind,
                        List.of(
                                baseline.resolveUri("api/noop/guarded"),
                                control.resolveUri("api/noop/guarded"),
                                guarded.resolveUri("api/noop/guarded"),
                                keyed.resolveUri("api/noop/guarded"),
                                guarded.resolveUri("api/noop/unguarded"),
                                guarded.resolveUri("api/noop/exhausted")));
            }
        }
    }

    /** Prints each URI's throughput relative to the first: the median and range of the runs. */
    private static void compareThroughput(ServerKind kind, List<URI> uris) throws IOException {
        runWrk(uris, WARM_UP_SECONDS);
        double[][] throughputs = new double[uris.size()][RUN_COUNT];
        for (int run = 0; run < RUN_COUNT; run++) {
            long[] counts = runWrk(uris, RUN_SECONDS);
            throughputs[0][run] = (double) (counts[0] * counts.length) / RUN_SECONDS;
            for (int i = 1; i < counts.length; i++) {
                throughputs[i][run] = 100.0 * (double) counts[i] / (double) counts[0];
            }
        }
        List<Object> cells = new ArrayList<>(List.of(kind));
        for (double[] column : throughputs) {
            Spread spread = Spread.of(Arrays.stream(column));
            String format = cells.size() == 1 ? "%,.0f" : "%.0f%% (%.0f to %.0f)";
            cells.add(String.format(Locale.ROOT, format, spread.median(), spread.min(), spread.max()));
        }
        MarkdownTable.printRow(cells);
    }

    /** Returns the request count of each URI. Exactly the requests to the last URI must have been rejected. */
    private static long[] runWrk(List<URI> uris, int seconds) throws IOException {
        List<String> command =
                new ArrayList<>(List.of(Executables.findOrInstall("wrk").toString(), "-t1", "-c" + CONNECTIONS));
        command.addAll(List.of("-d" + seconds, "-s", "src/main/lua/time-slices.lua"));
        command.addAll(List.of(uris.getFirst().toString(), "--"));
        uris.forEach(uri -> command.add(uri.getPath()));
        Process wrk = new ProcessBuilder(command).redirectErrorStream(true).start();
        String report = new String(wrk.getInputStream().readAllBytes(), UTF_8);
        Matcher matcher = COUNTS_PATTERN.matcher(report);
        if (matcher.find()) {
            long[] counts = Stream.of(matcher.group(2).split(" "))
                    .mapToLong(Long::parseLong)
                    .toArray();
            // Each connection has a request in flight when the run ends.
            if (Math.abs(Long.parseLong(matcher.group(1)) - counts[counts.length - 1]) <= 2 * CONNECTIONS) {
                return counts;
            }
        }
        throw new IllegalStateException("Expected rejections for the last URI only, but wrk reported:\n" + report);
    }
}
