package io.sluice.suite.soak;

import static java.util.stream.Collectors.joining;

import io.sluice.suite.harness.JvmInspector;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Samples a server's live heap to detect leaks. */
final class HeapMonitor {
    /** A leak of 100 bytes per call exceeds this limit in ten minutes. */
    private static final long MAX_GROWTH_BYTES = 4_000_000;

    /**
     * A separate limit for Sluice's classes, because a leak in a rare kind of call is too small to show in the total.
     */
    private static final long MAX_SLUICE_GROWTH_BYTES = 100_000;

    private final JvmInspector jvm;
    private final List<Map<String, Long>> samples = new ArrayList<>();

    HeapMonitor(JvmInspector jvm) {
        this.jvm = jvm;
    }

    void takeSample() {
        Map<String, Long> bytesByClass = new HashMap<>();
        jvm.getHeapHistogram().forEach(entry -> bytesByClass.merge(entry.type(), entry.bytes(), Long::sum));
        samples.add(bytesByClass);
    }

    /**
     * Returns whether growth is within the limits. The first third of the run is excluded, because caches and histories
     * fill during it.
     */
    boolean isStable() {
        return computeGrowthBytes("") < MAX_GROWTH_BYTES && computeGrowthBytes("io.sluice.") < MAX_SLUICE_GROWTH_BYTES;
    }

    String formatReport() {
        String largestGrowth = samples.getLast().keySet().stream()
                .map(type -> Map.entry(
                        type, samples.getLast().get(type) - getBaselineSample().getOrDefault(type, 0L)))
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .limit(5)
                .map(type -> type.getKey() + " " + type.getValue() / 1000)
                .collect(joining(", "));
        return """
                  Live heap, MB: %s
                  Sluice's objects, MB: %s
                  Largest growth since the baseline sample, kB: %s
                """.formatted(formatSeries("", "%.1f"), formatSeries("io.sluice.", "%.2f"), largestGrowth);
    }

    private Map<String, Long> getBaselineSample() {
        return samples.get(samples.size() / 3 - 1);
    }

    private long computeGrowthBytes(String prefix) {
        return sumBytes(samples.getLast(), prefix) - sumBytes(getBaselineSample(), prefix);
    }

    private String formatSeries(String prefix, String format) {
        return samples.stream()
                .map(sample -> String.format(Locale.ROOT, format, sumBytes(sample, prefix) / 1e6))
                .collect(joining(" "));
    }

    private static long sumBytes(Map<String, Long> sample, String prefix) {
        return sample.entrySet().stream()
                .filter(type -> type.getKey().startsWith(prefix))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }
}
