package io.sluice.benchmarks;

import io.sluice.benchmarks.weld.InterceptionBenchmark;
import io.sluice.benchmarks.weld.InterceptionBenchmark.Interception;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Measures {@code @Guarded} on Weld, against SmallRye Fault Tolerance and an empty interceptor. {@link Arguments} select them. */
public final class Interceptors {
    /** Weld's start-up leaves a long compilation queue, and two benchmark threads leave the compiler no idle core. */
    private static final Duration WARM_UP_TIME = Duration.ofSeconds(3);

    private Interceptors() {}

    public static void main(String[] arguments) {
        Arguments.requireKnownNames(arguments, Interception.values());
        List<Interception> interceptions = Arguments.selectConstants(Interception.values(), arguments);
        List<String> titles = new ArrayList<>(List.of("ns per call, threads"));
        interceptions.forEach(interception -> titles.add(interception.title));
        MarkdownTable.printHeader(titles);
        for (int threadCount : List.of(1, 2)) {
            List<Object> cells = new ArrayList<>(List.of(threadCount));
            JmhRunner.measureVariants(interceptions, interception -> createFork(interception, threadCount))
                    .values()
                    .forEach(cost -> cells.add(cost.nanos().format()));
            MarkdownTable.printRow(cells);
        }
    }

    private static JmhRunner.Fork createFork(Interception interception, int threadCount) {
        return new JmhRunner.Fork(InterceptionBenchmark.class, Map.of("interception", interception), threadCount)
                .withTimes(WARM_UP_TIME, Duration.ofSeconds(1));
    }
}
