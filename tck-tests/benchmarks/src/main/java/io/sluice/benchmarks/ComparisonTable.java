package io.sluice.benchmarks;

import io.sluice.benchmarks.peers.AdmissionBenchmark;
import io.sluice.benchmarks.peers.Case;
import io.sluice.benchmarks.peers.Library;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Measures cases in several libraries, on one and two threads, and prints them as one table. */
final class ComparisonTable {
    private ComparisonTable() {}

    /** The results of one case and thread count. */
    record Row(Case workload, int threadCount, Map<Library, JmhRunner.Cost> costs) {
        /** Returns the median time of {@code library}, or NaN if it was not measured. */
        double getNanos(Library library) {
            JmhRunner.Cost cost = costs.get(library);
            return cost == null ? Double.NaN : cost.nanos().median();
        }

        double findFastestOtherPeerNanos() {
            return costs.keySet().stream()
                    .filter(library -> library != Library.SLUICE && library != Library.SENTINEL)
                    .mapToDouble(this::getNanos)
                    .min()
                    .orElse(Double.NaN);
        }

        double computeSpeedup() {
            return findFastestOtherPeerNanos() / getNanos(Library.SLUICE);
        }
    }

    /** Prints a table of {@code cases} with those of {@code libraries} that have one of them, and returns its rows. */
    static List<Row> measureCases(List<Case> cases, List<Library> libraries) {
        List<Library> columns = libraries.stream()
                .filter(library -> cases.stream().anyMatch(workload -> workload.hasLibrary(library)))
                .toList();
        if (columns.isEmpty()) {
            return List.of();
        }
        printHeader(columns);
        List<Row> rows = new ArrayList<>();
        for (Case workload : cases) {
            for (int threadCount : List.of(1, 2)) {
                var costs = JmhRunner.measureVariants(
                        columns.stream().filter(workload::hasLibrary).toList(),
                        library -> createFork(workload, library, threadCount));
                rows.add(new Row(workload, threadCount, costs));
                printRow(rows.getLast(), columns);
            }
        }
        rows.stream()
                .mapToDouble(row -> Math.log(row.computeSpeedup()))
                .filter(Double::isFinite)
                .average()
                .ifPresent(logMean -> IO.println(
                        "\nFastest peer ÷ Sluice, geometric mean: " + MarkdownTable.formatRatio(Math.exp(logMean))));
        return List.copyOf(rows);
    }

    private static JmhRunner.Fork createFork(Case workload, Library library, int threadCount) {
        var fork = new JmhRunner.Fork(
                AdmissionBenchmark.class, Map.of("library", library, "workload", workload), threadCount);
        if (library == Library.SENTINEL) {
            // Sentinel takes five seconds to reach its steady state.
            return fork.withTimes(Duration.ofSeconds(5), fork.measurementTime());
        }
        return switch (workload) {
            // Evicted keys are garbage in the old generation, so the measurement spans several collections.
            case NEW_KEYS -> fork.withHeapMegabytes(512).withTimes(Duration.ofMillis(1600), Duration.ofMillis(1200));
            // By default, Sluice's keys may take an eighth of the heap.
            case MILLION_KEYS -> fork.withHeapMegabytes(4 * 1024);
            case TEN_MILLION_KEYS -> fork.withHeapMegabytes(20 * 1024);
            default -> fork;
        };
    }

    private static void printHeader(List<Library> columns) {
        List<String> titles = new ArrayList<>(List.of("ns per call", "threads"));
        columns.forEach(library -> titles.add(library.title));
        if (columns.contains(Library.SENTINEL)) {
            titles.addAll(List.of("Sentinel ÷ Sluice", "fastest other ÷ Sluice"));
        } else {
            titles.add("fastest peer ÷ Sluice");
        }
        titles.add("Sluice, bytes");
        MarkdownTable.printHeader(titles);
    }

    private static void printRow(Row row, List<Library> columns) {
        List<Object> cells = new ArrayList<>(List.of(row.workload.title, row.threadCount));
        for (Library library : columns) {
            JmhRunner.Cost cost = row.costs.get(library);
            cells.add(cost == null ? "" : formatCost(cost, row.workload));
        }
        if (columns.contains(Library.SENTINEL)) {
            cells.add(MarkdownTable.formatRatio(row.getNanos(Library.SENTINEL) / row.getNanos(Library.SLUICE)));
        }
        cells.add(MarkdownTable.formatRatio(row.computeSpeedup()));
        JmhRunner.Cost sluiceCost = row.costs.get(Library.SLUICE);
        cells.add(sluiceCost == null ? "" : Math.round(sluiceCost.bytes()));
        MarkdownTable.printRow(cells);
    }

    /** A faster library exceeds a rate by more, so a case with both decisions shows each library's ratio. */
    private static String formatCost(JmhRunner.Cost cost, Case workload) {
        return workload.expectedDecisions == Case.Decisions.MIXED
                ? cost.nanos().format() + ", " + Math.round(100 * cost.admittedRatio()) + "% admitted"
                : cost.nanos().format();
    }
}
