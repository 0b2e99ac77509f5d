package io.sluice.benchmarks.overload;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a limiter should achieve in every phase of a scenario. Each objective is an upper bound on a penalty. */
public enum Objective {
    GOODPUT("goodput, 95% or more", -0.95),
    LATENCY("latency, 1.5× or less", 1.5),
    CRITICAL_REJECTIONS("critical calls rejected, 0.3% or less", 0.003),
    FALSE_REJECTIONS("rejected at normal load, 0.1% or less", 0.001);

    /** Above this load, the critical 10% of the calls alone nearly saturate the server. */
    private static final double MAX_LOAD_FOR_CRITICAL_CALLS = 9;

    public final String title;
    private final double maxPenalty;

    Objective(String title, double maxPenalty) {
        this.title = title;
        this.maxPenalty = maxPenalty;
    }

    /** Returns the phase with the highest penalty among those that this objective applies to. */
    public Optional<PhaseResult> findWorstPhase(List<PhaseResult> phases) {
        return phases.stream().filter(this::appliesTo).max(Comparator.comparingDouble(this::computePenalty));
    }

    public boolean isMetBy(PhaseResult phase) {
        return computePenalty(phase) <= maxPenalty;
    }

    public String formatValue(PhaseResult phase) {
        if (Double.isInfinite(computePenalty(phase))) {
            return "no completions";
        }
        return this == LATENCY
                ? String.format(Locale.ROOT, "%,.1f×", computePenalty(phase))
                : String.format(
                        Locale.ROOT, this == GOODPUT ? "%.0f%%" : "%.2f%%", 100 * Math.abs(computePenalty(phase)));
    }

    private boolean appliesTo(PhaseResult result) {
        return switch (this) {
            case GOODPUT, LATENCY -> !result.phase.isNormalLoad();
            case CRITICAL_REJECTIONS ->
                !result.phase.isNormalLoad() && result.phase.load() <= MAX_LOAD_FOR_CRITICAL_CALLS;
            case FALSE_REJECTIONS -> result.phase.isNormalLoad();
        };
    }

    private double computePenalty(PhaseResult phase) {
        return switch (this) {
            case GOODPUT -> -phase.computeGoodput();
            case LATENCY -> phase.computeSlowdown();
            case CRITICAL_REJECTIONS -> phase.computeCriticalRejectedRatio();
            case FALSE_REJECTIONS -> phase.computeRejectedRatio();
        };
    }
}
