package io.sluice.benchmarks.load;

import com.google.errorprone.annotations.FormatMethod;
import io.sluice.benchmarks.load.LoadGenerator.RequestResult;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Plots the mean latency of critical requests per second on a logarithmic scale, with and without a guard. */
public final class LatencyChart {
    private static final int LEFT_MARGIN = 56;
    private static final int TOP_MARGIN = 44;
    private static final int WIDTH = 640;
    private static final int HEIGHT = 220;
    private static final double MIN_LATENCY_SECONDS = 0.05;
    private static final double MAX_LATENCY_SECONDS = 10;

    private final StringBuilder svg = new StringBuilder();
    private final int durationSeconds;

    private LatencyChart(int durationSeconds) {
        this.durationSeconds = durationSeconds;
    }

    /** Returns the SVG document, with the overload period shaded. */
    public static String renderSvg(
            List<RequestResult> unguarded,
            List<RequestResult> guarded,
            int overloadStartSecond,
            int overloadEndSecond,
            int durationSeconds) {
        LatencyChart chart = new LatencyChart(durationSeconds);
        chart.drawFrame(overloadStartSecond, overloadEndSecond);
        chart.drawSeries(unguarded, "unguarded", "#d9822b", 0);
        chart.drawSeries(guarded, "concurrency=auto", "#0b7a75", 1);
        return chart.svg + "</svg>\n";
    }

    private void drawFrame(int overloadStartSecond, int overloadEndSecond) {
        appendLine(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' font-family='sans-serif' font-size='12'>",
                LEFT_MARGIN + WIDTH + 24, TOP_MARGIN + HEIGHT + 30);
        appendLine("<rect width='100%%' height='100%%' fill='white'/>");
        appendLine("<text x='8' y='22' font-weight='bold'>Mean latency of successful checkouts</text>");
        appendLine(
                "<rect x='%.0f' y='%d' width='%.0f' height='%d' fill='#f1f3f5'/>",
                computeX(overloadStartSecond),
                TOP_MARGIN,
                computeX(overloadEndSecond) - computeX(overloadStartSecond),
                HEIGHT);
        appendLine(
                "<text x='%.0f' y='%d' text-anchor='end' fill='#555'>three times capacity</text>",
                computeX(overloadEndSecond) - 8, TOP_MARGIN + 130);
        for (int millis = 100; millis <= MAX_LATENCY_SECONDS * 1000; millis *= 10) {
            double y = computeY(millis / 1000.0);
            appendLine("<path d='M%d %.0f h%d' stroke='#ccc'/>", LEFT_MARGIN, y, WIDTH);
            String label = millis < 1000 ? millis + " ms" : millis / 1000 + " s";
            appendLine("<text x='%d' y='%.0f' text-anchor='end'>%s</text>", LEFT_MARGIN - 6, y + 4, label);
        }
        for (int second = 0; second <= durationSeconds; second += 10) {
            appendLine(
                    "<text x='%.0f' y='%d' text-anchor='middle'>%d s</text>",
                    computeX(second), TOP_MARGIN + HEIGHT + 18, second);
        }
    }

    private void drawSeries(List<RequestResult> results, String name, String color, int legendIndex) {
        Map<Integer, Double> means = results.stream()
                .filter(result -> result.critical() && result.isSuccessful())
                .collect(Collectors.groupingBy(
                        result -> (int) result.sendSeconds(),
                        TreeMap::new,
                        Collectors.averagingDouble(RequestResult::latencySeconds)));
        String points = means.entrySet().stream()
                .map(mean -> String.format(
                        Locale.ROOT, "%.1f,%.1f", computeX(mean.getKey() + 0.5), computeY(mean.getValue())))
                .collect(Collectors.joining(" "));
        appendLine("<polyline points='%s' fill='none' stroke='%s' stroke-width='2'/>", points, color);
        double failedPercent = 100
                * results.stream()
                        .filter(RequestResult::critical)
                        .collect(Collectors.averagingDouble(result -> result.isSuccessful() ? 0 : 1));
        int left = 300 + legendIndex * 190;
        appendLine("<rect x='%d' y='12' width='11' height='11' fill='%s'/>", left, color);
        appendLine("<text x='%d' y='22'>%s, %.1f%% failed</text>", left + 16, name, failedPercent);
    }

    private double computeX(double second) {
        return LEFT_MARGIN + WIDTH * second / durationSeconds;
    }

    private static double computeY(double latencySeconds) {
        return TOP_MARGIN
                + HEIGHT
                        * Math.log(MAX_LATENCY_SECONDS
                                / Math.clamp(latencySeconds, MIN_LATENCY_SECONDS, MAX_LATENCY_SECONDS))
                        / Math.log(MAX_LATENCY_SECONDS / MIN_LATENCY_SECONDS);
    }

    @FormatMethod
    private void appendLine(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
