package io.sluice.benchmarks;

import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Prints a Markdown table as its rows are measured. */
final class MarkdownTable {
    private MarkdownTable() {}

    static void printHeader(List<String> titles) {
        IO.println();
        printRow(titles);
        printRow(Collections.nCopies(titles.size(), "---"));
    }

    static void printRow(List<?> cells) {
        IO.println(cells.stream().map(String::valueOf).collect(Collectors.joining(" | ", "| ", " |")));
    }

    /** Returns an empty cell for NaN, which is the ratio to a library that was not measured. */
    static String formatRatio(double ratio) {
        return Double.isNaN(ratio) ? "" : String.format(Locale.ROOT, ratio < 10 ? "%.2f×" : "%.1f×", ratio);
    }

    static String formatCount(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }
}
