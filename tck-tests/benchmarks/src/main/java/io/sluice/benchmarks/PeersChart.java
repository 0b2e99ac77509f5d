package io.sluice.benchmarks;

import com.google.errorprone.annotations.FormatMethod;
import io.sluice.benchmarks.peers.Library;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/**
 * Renders a bar chart of Sluice, the fastest other peer and Sentinel, with one panel per thread count. The cases differ by
 * two orders of magnitude, so each has its own scale.
 */
final class PeersChart {
    private static final List<String> SERIES_NAMES = List.of("Sluice", "fastest other peer", "Sentinel");
    private static final List<String> SERIES_COLORS = List.of("#0b7a75", "#8a93a0", "#d9822b");
    private static final int LABEL_WIDTH = 230;
    private static final int PANEL_WIDTH = 330;
    private static final int MAX_BAR_WIDTH = 270;
    private static final int TOP_MARGIN = 62;
    private static final int BAR_HEIGHT = 13;
    private static final int GROUP_HEIGHT = 3 * BAR_HEIGHT + 13;

    private final StringBuilder svg = new StringBuilder();

    private PeersChart() {}

    static String renderSvg(List<ComparisonTable.Row> rows) {
        PeersChart chart = new PeersChart();
        chart.appendLine(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='11'>",
                LABEL_WIDTH + 2 * PANEL_WIDTH, TOP_MARGIN + rows.size() / 2 * GROUP_HEIGHT);
        chart.appendLine("<rect width='100%%' height='100%%' fill='white'/>");
        chart.appendLine("<text x='8' y='22' font-weight='bold'>Nanoseconds per call</text>");
        chart.appendLine("<text x='8' y='38'>Each case has its own scale.</text>");
        for (int i = 0; i < SERIES_NAMES.size(); i++) {
            int x = LABEL_WIDTH + i * 140;
            chart.appendLine("<rect x='%d' y='12' width='11' height='11' fill='%s'/>", x, SERIES_COLORS.get(i));
            chart.appendLine("<text x='%d' y='22'>%s</text>", x + 16, SERIES_NAMES.get(i));
        }
        chart.appendLine(
                "<text x='%d' y='52'>1 thread</text><text x='%d' y='52'>2 threads</text>",
                LABEL_WIDTH, LABEL_WIDTH + PANEL_WIDTH);
        for (int i = 0; i < rows.size(); i++) {
            double maxNanos = rows.subList(i / 2 * 2, i / 2 * 2 + 2).stream()
                    .flatMapToDouble(row -> DoubleStream.of(getSeriesNanos(row)))
                    .filter(Double::isFinite)
                    .max()
                    .orElse(1);
            chart.drawGroup(rows.get(i), TOP_MARGIN + i / 2 * GROUP_HEIGHT, maxNanos);
        }
        return chart.svg + "</svg>\n";
    }

    private void drawGroup(ComparisonTable.Row row, int top, double maxNanos) {
        if (row.threadCount() == 1) {
            appendLine(
                    "<text x='8' y='%d'>%s</text>",
                    top + 2 * BAR_HEIGHT - 3, row.workload().title.replace("`", ""));
        }
        int left = LABEL_WIDTH + (row.threadCount() - 1) * PANEL_WIDTH;
        double[] seriesNanos = getSeriesNanos(row);
        for (int i = 0; i < seriesNanos.length; i++) {
            if (Double.isFinite(seriesNanos[i])) {
                double width = seriesNanos[i] / maxNanos * MAX_BAR_WIDTH;
                int y = top + i * BAR_HEIGHT;
                appendLine(
                        "<rect x='%d' y='%d' width='%.1f' height='%d' fill='%s'/>",
                        left, y, width, BAR_HEIGHT - 2, SERIES_COLORS.get(i));
                appendLine("<text x='%.1f' y='%d'>%.0f</text>", left + width + 4, y + BAR_HEIGHT - 3, seriesNanos[i]);
            }
        }
    }

    private static double[] getSeriesNanos(ComparisonTable.Row row) {
        return new double[] {
            row.getNanos(Library.SLUICE), row.findFastestOtherPeerNanos(), row.getNanos(Library.SENTINEL)
        };
    }

    @FormatMethod
    private void appendLine(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
