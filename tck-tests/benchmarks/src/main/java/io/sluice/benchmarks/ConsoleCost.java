package io.sluice.benchmarks;

import io.sluice.benchmarks.console.MonitoredApplication;
import io.sluice.benchmarks.console.MonitoredCallBenchmark;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Measures an open console with 5,000 active resources or, with the argument {@code calls}, its overhead per call. */
public final class ConsoleCost {
    private static final int RESOURCE_COUNT = 5000;

    private ConsoleCost() {}

    public static void main(String[] arguments) {
        if (List.of(arguments).contains("calls")) {
            measureCallOverhead();
        } else {
            measureManyResources();
        }
    }

    private static void measureCallOverhead() {
        MarkdownTable.printHeader(List.of("resources", "ns per call, console closed", "ns per call, console open"));
        for (int resourceCount : List.of(50, RESOURCE_COUNT)) {
            List<Object> cells = new ArrayList<>(List.of(resourceCount));
            JmhRunner.measureVariants(List.of(false, true), consoleOpen -> createFork(resourceCount, consoleOpen))
                    .values()
                    .forEach(cost -> cells.add(cost.nanos().format()));
            MarkdownTable.printRow(cells);
        }
    }

    /** The measurement spans several of the console's refreshes, which run once per second. */
    private static JmhRunner.Fork createFork(int resourceCount, boolean consoleOpen) {
        var parameters = Map.of("resourceCount", resourceCount, "consoleOpen", consoleOpen);
        return new JmhRunner.Fork(MonitoredCallBenchmark.class, parameters, 1)
                .withTimes(Duration.ofSeconds(3), Duration.ofSeconds(3))
                .withHeapMegabytes(1024);
    }

    private static void measureManyResources() {
        try (var application = new MonitoredApplication(RESOURCE_COUNT)) {
            application.callEveryResource();
            long initialHeapBytes = readUsedHeapBytes();
            for (int second = 0; second < 600; second++) {
                application.callEveryResource();
                application.recordSample();
                if (second == 299 || second == 599) {
                    IO.println("History after " + (second + 1) + " samples: "
                            + (readUsedHeapBytes() - initialHeapBytes) / 1000 + " kB");
                }
            }
            MarkdownTable.printHeader(List.of("with 5,000 active resources", "ms"));
            MarkdownTable.printRow(List.of("one sample of all resources", measureMillis(application::recordSample)));
            MarkdownTable.printRow(List.of("one refresh of the page", measureMillis(application::refreshPage)));
            for (String path : List.of("/api/resources", "/api/rules")) {
                MarkdownTable.printRow(List.of(path, measureMillis(() -> application.sendGetRequest(path, ""))));
            }
        }
    }

    private static String measureMillis(Runnable task) {
        double[] millis = new double[200];
        for (int i = 0; i < millis.length; i++) {
            long startNanos = System.nanoTime();
            task.run();
            millis[i] = (System.nanoTime() - startNanos) / 1e6;
        }
        return Spread.of(Arrays.stream(millis, millis.length / 2, millis.length))
                .format();
    }

    private static long readUsedHeapBytes() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
