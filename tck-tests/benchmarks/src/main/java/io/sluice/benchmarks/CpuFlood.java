package io.sluice.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import io.sluice.benchmarks.load.CpuBoundApplication;
import io.sluice.benchmarks.load.LoadGenerator;
import io.sluice.benchmarks.load.LoadGenerator.RequestResult;
import io.sluice.servers.Archive;
import io.sluice.servers.Deployment;
import io.sluice.servers.Server;
import io.sluice.servers.ServerKind;
import java.lang.management.ManagementFactory;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;

/** Measures {@code max-cpu=70%} at three times the CPU's capacity. The load generator runs on the same machine. */
public final class CpuFlood {
    private static final int WARM_UP_SECONDS = 5;
    private static final int MEASUREMENT_START_SECOND = 20;
    private static final int DURATION_SECONDS = 50;

    private static final String RULES = """
            sluice.rule.system.resource=/**
            sluice.rule.system.max-cpu=70%
            sluice.rule.urgent.resource=/**
            sluice.rule.urgent.when=query:urgent is yes
            sluice.rule.urgent.priority=critical
            """;

    private CpuFlood() {}

    public static void main(String[] arguments) {
        MarkdownTable.printHeader(
                List.of("server", "mean CPU", "minimum", "maximum", "succeeded", "critical calls failed"));
        for (ServerKind kind : List.of(ServerKind.PAYARA, ServerKind.WILDFLY)) {
            try (Server server = Server.builder(kind).start()) {
                runLoad(
                        kind,
                        server.deploy(Archive.createWar("busy")
                                .addClasses(CpuBoundApplication.class)
                                .addConfig(RULES)
                                .addSluice()));
            }
        }
    }

    private static void runLoad(ServerKind kind, Deployment deployment) {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        double capacityPerSecond = system.getAvailableProcessors() * 1000.0 / CpuBoundApplication.CPU_MILLIS_PER_CALL;
        List<Double> cpuPercents = new ArrayList<>();
        List<RequestResult> results;
        try (LoadGenerator generator = new LoadGenerator(
                createRequest(deployment, "api/work"), createRequest(deployment, "api/work?urgent=yes"))) {
            for (int second = 1; second <= DURATION_SECONDS; second++) {
                generator.sendUntil(second, (second <= WARM_UP_SECONDS ? 0.2 : 3) * capacityPerSecond);
                cpuPercents.add(100 * system.getCpuLoad());
            }
            results = generator.awaitResults().stream()
                    .filter(result -> result.sendSeconds() >= MEASUREMENT_START_SECOND)
                    .toList();
        }
        DoubleSummaryStatistics cpu = cpuPercents.stream()
                .skip(MEASUREMENT_START_SECOND)
                .mapToDouble(percent -> percent)
                .summaryStatistics();
        List<RequestResult> critical =
                results.stream().filter(RequestResult::critical).toList();
        MarkdownTable.printRow(List.of(
                kind,
                formatPercent(cpu.getAverage()),
                formatPercent(cpu.getMin()),
                formatPercent(cpu.getMax()),
                results.stream().filter(RequestResult::isSuccessful).count() + " of " + results.size(),
                critical.stream().filter(result -> !result.isSuccessful()).count() + " of " + critical.size()));
        IO.println("CPU usage in each second: "
                + cpuPercents.stream().map(CpuFlood::formatPercent).toList());
    }

    private static HttpRequest createRequest(Deployment deployment, String path) {
        return HttpRequest.newBuilder(deployment.resolveUri(path))
                .timeout(Duration.ofSeconds(20))
                .build();
    }

    private static String formatPercent(double value) {
        return String.format(Locale.ROOT, "%.0f%%", value);
    }
}
