package io.sluice.benchmarks;

import java.util.Locale;
import java.util.stream.DoubleStream;

/** The median and the range of repeated measurements. */
record Spread(double median, double min, double max) {
    static Spread of(DoubleStream samples) {
        double[] sorted = samples.sorted().toArray();
        return new Spread(sorted[sorted.length / 2], sorted[0], sorted[sorted.length - 1]);
    }

    /** Returns {@code median (min to max)}, with one decimal place if the median is below 100. */
    String format() {
        String pattern = median < 100 ? "%.1f (%.1f to %.1f)" : "%,.0f (%,.0f to %,.0f)";
        return String.format(Locale.ROOT, pattern, median, min, max);
    }
}
