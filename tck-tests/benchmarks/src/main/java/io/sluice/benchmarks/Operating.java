package io.sluice.benchmarks;

import io.sluice.cdi.config.MicroProfileConfigAdapter;
import io.sluice.runtime.config.RuleManager;
import io.sluice.runtime.metrics.PrometheusExporter;
import io.smallrye.config.SmallRyeConfigBuilder;
import java.io.IOException;
import java.io.StringWriter;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import org.eclipse.microprofile.config.spi.ConfigSource;
import org.jspecify.annotations.Nullable;

/** Measures the background work for many rules: an idle poll, a reload and a metrics scrape. */
public final class Operating {
    private static final int POLL_COUNT = 20;

    private Operating() {}

    public static void main(String[] arguments) throws Exception {
        MarkdownTable.printHeader(List.of("operation", "ms"));
        CountingConfigSource fileSource = new CountingConfigSource(Map.of(
                "sluice.files", writeRuleFile(createRuleProperties(10_000)).toString()));
        try (RuleManager _ = fileSource.startRuleManager()) {
            printRow("CPU of an idle poll of 10,000 rules in a file", fileSource::measureIdlePollNanos);
        }
        CountingConfigSource source = new CountingConfigSource(createRuleProperties(10_000));
        try (RuleManager manager = source.startRuleManager()) {
            printRow("CPU of an idle poll of 10,000 rules in a config source", source::measureIdlePollNanos);
            Semaphore reloads = new Semaphore(0);
            manager.addReloadListener(_ -> reloads.release());
            printRow(
                    "a change of one of 10,000 rules, until it is active",
                    () -> RoundTimer.measureNanos(() -> {
                        source.properties.put(
                                "sluice.rule.r0.rate", (10 + manager.getStatus().loadCount()) + "/h");
                        reloads.acquireUninterruptibly();
                    }));
        }
        try (RuleManager manager = new CountingConfigSource(createRuleProperties(5000)).startRuleManager()) {
            manager.getSluice()
                    .rules()
                    .getAll()
                    .forEach(
                            rule -> manager.getSluice().guard(rule.id()).enter().success());
            printRow("Prometheus text of 5,000 resources", () -> {
                long startNanos = System.nanoTime();
                PrometheusExporter.write(manager, new StringWriter());
                return System.nanoTime() - startNanos;
            });
        }
    }

    private static void printRow(String title, RoundTimer.TimedRound job) throws Exception {
        MarkdownTable.printRow(List.of(title, RoundTimer.formatMillis(RoundTimer.measureMedianNanos(job))));
    }

    private static Map<String, String> createRuleProperties(int ruleCount) {
        Map<String, String> properties = new ConcurrentHashMap<>();
        for (int i = 0; i < ruleCount; i++) {
            properties.put("sluice.rule.r" + i + ".rate", "5/h");
            properties.put("sluice.rule.r" + i + ".concurrency", "9");
        }
        return properties;
    }

    private static Path writeRuleFile(Map<String, String> properties) throws IOException {
        return Files.write(
                Files.createDirectories(Path.of("target")).resolve("rules.properties"),
                properties.entrySet().stream().map(Object::toString).toList());
    }

    /** An in-memory config source that counts its polls. */
    private static final class CountingConfigSource implements ConfigSource {
        final Map<String, String> properties = new ConcurrentHashMap<>(Map.of("sluice.refresh", "100ms"));
        private final Semaphore polls = new Semaphore(0);

        CountingConfigSource(Map<String, String> ruleProperties) {
            properties.putAll(ruleProperties);
        }

        RuleManager startRuleManager() {
            return RuleManager.start(
                    MicroProfileConfigAdapter.adapt(
                            new SmallRyeConfigBuilder().withSources(this).build(), Operating.class.getClassLoader()),
                    _ -> List.of());
        }

        long measureIdlePollNanos() throws InterruptedException {
            polls.drainPermits();
            polls.acquire();
            long initialCpuNanos = readPollerCpuNanos();
            polls.acquire(POLL_COUNT);
            return (readPollerCpuNanos() - initialCpuNanos) / POLL_COUNT;
        }

        private static long readPollerCpuNanos() {
            return Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().startsWith("sluice-config"))
                    .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.threadId()))
                    .sum();
        }

        @Override
        public Set<String> getPropertyNames() {
            polls.release();
            return properties.keySet();
        }

        @Override
        public @Nullable String getValue(String propertyName) {
            return properties.get(propertyName);
        }

        @Override
        public String getName() {
            return "benchmark";
        }
    }
}
