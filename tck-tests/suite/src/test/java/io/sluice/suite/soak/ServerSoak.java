package io.sluice.suite.soak;

import io.sluice.servers.RedisServer;
import io.sluice.servers.Server;
import io.sluice.suite.harness.DeployedApp;
import io.sluice.suite.harness.JvmInspector;
import io.sluice.suite.harness.ResourceCounts;
import io.sluice.suite.harness.TestApp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.awaitility.core.ConditionTimeoutException;

/** The soak test of one server. */
final class ServerSoak {
    private static final int HEAP_SAMPLE_COUNT = 6;
    private static final Duration RELOAD_INTERVAL = Duration.ofSeconds(3);

    private interface Step {
        void run() throws Exception;
    }

    private final Server server;
    private final RuleReloader reloader;
    private final DeployedApp app;
    private final LoadGenerator loadGenerator;
    private final HeapMonitor heapMonitor;
    private final StringBuilder countsReport = new StringBuilder();
    private final List<String> errors = new CopyOnWriteArrayList<>();
    private volatile boolean stopped;

    ServerSoak(Server server, RedisServer redis) throws IOException {
        this.server = server;
        reloader = new RuleReloader(Path.of(server.getLogFile() + ".properties"));
        TestApp soakApp = TestApp.create("soak")
                .withClasses(SoakApp.class)
                .customizeWar(war -> war.addSluiceConsole().addSluiceRedis())
                .withConfig(LoadGenerator.RULES
                        + reloader.getConfig()
                        + """
                        sluice.cluster.uri=%s
                        sluice.cluster.name=soak-%s
                        sluice.cluster.timeout=10s
                        """.formatted(redis.getUri(), server.resolveUri("").getPort()));
        app = DeployedApp.of(server.deploy(soakApp.buildWar()));
        loadGenerator = new LoadGenerator(app);
        heapMonitor = new HeapMonitor(new JvmInspector(server.getProcess()));
    }

    void run(Duration duration) throws InterruptedException {
        try (ExecutorService clients = Executors.newVirtualThreadPerTaskExecutor()) {
            for (Workload workload : loadGenerator.getWorkloads()) {
                for (int i = 0; i < workload.getClientCount(); i++) {
                    clients.execute(() ->
                            repeatUntilStopped(workload.getResource(), workload.getPause(), workload::executeCall));
                }
            }
            clients.execute(() -> repeatUntilStopped("Rule reloading", RELOAD_INTERVAL, () -> reloader.runRound(app)));
            try {
                long startNanos = System.nanoTime();
                for (int i = 1; i <= HEAP_SAMPLE_COUNT; i++) {
                    Thread.sleep(duration.multipliedBy(i)
                            .dividedBy(HEAP_SAMPLE_COUNT)
                            .minusNanos(System.nanoTime() - startNanos));
                    heapMonitor.takeSample();
                }
            } finally {
                stopped = true;
            }
        }
        verifyResults();
    }

    boolean hasPassed() {
        return errors.isEmpty();
    }

    String formatReport() {
        return "%s %s, after %d rounds of reloads; its log is %s%n%s%s%s"
                .formatted(
                        server.getKind(),
                        hasPassed() ? "passed" : "FAILED",
                        reloader.getRoundCount(),
                        server.getLogFile(),
                        countsReport,
                        heapMonitor.formatReport(),
                        String.join("\n", errors).indent(2));
    }

    private void repeatUntilStopped(String description, Duration pause, Step step) {
        try {
            while (!stopped) {
                step.run();
                Thread.sleep(pause);
            }
        } catch (Exception | AssertionError e) {
            errors.add(description + " stopped: " + e);
        }
    }

    private void verifyResults() {
        loadGenerator
                .getWorkloads()
                .forEach(workload -> verifyCounts(workload.getResource(), workload.getExpectedCounts()));
        verifyCounts("lookup", new ResourceCounts(loadGenerator.getLookupCount(), 0, 0, 0, 0));
        if (loadGenerator.getHotKeyAdmissions() != LoadGenerator.QUOTA) {
            errors.add("The hot key with a quota of " + LoadGenerator.QUOTA + " was admitted "
                    + loadGenerator.getHotKeyAdmissions() + " times");
        }
        if (!heapMonitor.isStable()) {
            errors.add("Live heap growth exceeds the limit");
        }
    }

    private void verifyCounts(String resource, ResourceCounts expected) {
        countsReport.append("  %-30s %7d admitted %6d rejected %6d failed%n"
                .formatted(resource, expected.admitted(), expected.rejected(), expected.failed()));
        ResourceCounts actual;
        try {
            actual = app.awaitIdle(resource);
        } catch (ConditionTimeoutException _) {
            actual = app.getCounts(resource);
        }
        if (!actual.equals(expected)) {
            errors.add(resource + ": the clients observed " + expected + ", but Sluice reports " + actual);
        }
    }
}
