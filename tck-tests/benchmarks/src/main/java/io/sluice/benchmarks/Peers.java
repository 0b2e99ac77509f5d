package io.sluice.benchmarks;

import io.sluice.benchmarks.peers.Case;
import io.sluice.benchmarks.peers.Library;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Compares Sluice with every library that has a case's limits. {@link Arguments} select tables, cases and libraries. */
public final class Peers {
    private Peers() {}

    public static void main(String[] arguments) throws IOException {
        Case.Table[] tables = {Case.Table.BASIC, Case.Table.APPLICATION};
        Case[] cases = Case.findByTables(tables);
        Arguments.requireKnownNames(arguments, tables, cases, Library.values());
        List<ComparisonTable.Row> rows = new ArrayList<>();
        for (Case.Table table : Arguments.selectConstants(tables, arguments)) {
            rows.addAll(ComparisonTable.measureCases(
                    Arguments.selectConstants(cases, arguments).stream()
                            .filter(workload -> workload.table == table)
                            .toList(),
                    Arguments.selectConstants(Library.values(), arguments)));
        }
        IO.println("\nChart: " + Files.writeString(Path.of("target/peers.svg"), PeersChart.renderSvg(rows)));
    }
}
