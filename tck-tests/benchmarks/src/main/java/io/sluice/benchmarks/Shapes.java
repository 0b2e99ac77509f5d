package io.sluice.benchmarks;

import io.sluice.benchmarks.shapes.Shape;
import io.sluice.benchmarks.shapes.ShapeBenchmark;
import java.util.List;
import java.util.Map;

/** Measures Sluice with many rule configurations. {@link Arguments} select {@link Shape} constants. */
public final class Shapes {
    private Shapes() {}

    public static void main(String[] arguments) {
        Arguments.requireKnownNames(arguments, Shape.values());
        MarkdownTable.printHeader(List.of("ns per call", "1 thread", "2 threads", "bytes"));
        for (Shape shape : Arguments.selectConstants(Shape.values(), arguments)) {
            List<JmhRunner.Cost> costs = List.copyOf(JmhRunner.measureVariants(
                            List.of(1, 2),
                            threadCount ->
                                    new JmhRunner.Fork(ShapeBenchmark.class, Map.of("shape", shape), threadCount))
                    .values());
            MarkdownTable.printRow(List.of(
                    shape.title,
                    costs.getFirst().nanos().format(),
                    costs.getLast().nanos().format(),
                    Math.round(costs.getFirst().bytes())));
        }
    }
}
