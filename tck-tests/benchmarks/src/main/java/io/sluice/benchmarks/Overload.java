package io.sluice.benchmarks;

import io.sluice.benchmarks.overload.LimiterKind;
import io.sluice.benchmarks.overload.Objective;
import io.sluice.benchmarks.overload.PhaseResult;
import io.sluice.benchmarks.overload.Scenario;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Compares {@code concurrency=auto} with its peers in random scenarios. Arguments: first seed and scenario count. */
public final class Overload {
    /** With fewer workers, no limit can meet both the goodput and the latency objective under mild overload. */
    private static final int MIN_LARGE_WORKER_COUNT = 16;

    private Overload() {}

    public static void main(String[] arguments) {
        long firstSeed = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1_000_000;
        int scenarioCount = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 200;
        List<Scenario> scenarios = LongStream.range(firstSeed, firstSeed + scenarioCount)
                .mapToObj(Scenario::generate)
                .toList();
        Map<LimiterKind, List<List<PhaseResult>>> results = new EnumMap<>(LimiterKind.class);
        for (LimiterKind limiter : LimiterKind.values()) {
            results.put(
                    limiter,
                    scenarios.parallelStream().map(limiter::runScenario).toList());
        }
        printTable("all scenarios", results, _ -> true);
        printTable(
                MIN_LARGE_WORKER_COUNT + " workers or more, FIFO queue",
                results,
                scenario -> scenario.findMinWorkerCount() >= MIN_LARGE_WORKER_COUNT && !scenario.processorSharing());
        printTable(
                MIN_LARGE_WORKER_COUNT + " workers or more, processor sharing",
                results,
                scenario -> scenario.findMinWorkerCount() >= MIN_LARGE_WORKER_COUNT && scenario.processorSharing());
        printTable("fewer workers", results, scenario -> scenario.findMinWorkerCount() < MIN_LARGE_WORKER_COUNT);
    }

    private static void printTable(
            String title, Map<LimiterKind, List<List<PhaseResult>>> results, Predicate<Scenario> filter) {
        MarkdownTable.printHeader(
                Stream.concat(Stream.of(title), Stream.of(Objective.values()).map(objective -> objective.title))
                        .toList());
        List<String> notes = new ArrayList<>();
        results.forEach((limiter, scenarios) -> {
            List<String> cells = new ArrayList<>(List.of(limiter.title));
            for (Objective objective : Objective.values()) {
                List<PhaseResult> worstPhases = scenarios.stream()
                        .flatMap(phases -> objective.findWorstPhase(phases).stream())
                        .filter(phase -> filter.test(phase.getScenario()))
                        .toList();
                long metCount = worstPhases.stream().filter(objective::isMetBy).count();
                String worst = objective
                        .findWorstPhase(worstPhases)
                        .map(objective::formatValue)
                        .orElse("none");
                cells.add(metCount + " of " + worstPhases.size() + " (" + worst + ")");
                if (limiter == LimiterKind.SLUICE && metCount < worstPhases.size()) {
                    notes.add("Sluice's worst for " + objective.title + ": "
                            + objective.findWorstPhase(worstPhases).orElseThrow());
                }
            }
            MarkdownTable.printRow(cells);
        });
        IO.println();
        notes.forEach(IO::println);
    }
}
