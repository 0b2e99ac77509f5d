package io.sluice.console.api;

import io.sluice.Monitor.RejectionEvent;
import io.sluice.Reason;
import io.sluice.console.history.LimitRecommendation;
import io.sluice.rule.Rule;
import io.sluice.stats.Usage;
import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Formats rejections, usage and recommendations for display. A {@code rule} is null if it has been removed. */
final class MessageFormatter {
    private static final MathContext TWO_SIGNIFICANT_DIGITS = new MathContext(2);

    private MessageFormatter() {}

    /** States which rule rejected the call, at what usage, and when a call can be admitted again. */
    static String formatRejection(RejectionEvent event, @Nullable Rule rule, @Nullable String redactedKey) {
        return "Rule “" + event.rejection().rule() + "” " + (event.shadow() ? "would have rejected " : "rejected ")
                + (redactedKey == null ? "a call" : "a call with the key " + redactedKey)
                + ": " + formatCause(event, rule) + ". " + formatRetryHint(event);
    }

    static String formatUsage(Usage usage, @Nullable Rule rule) {
        double used = usage.used();
        double limit = usage.limit();
        String usedOfLimit = formatNumber(used) + " of " + formatNumber(limit);
        String inWindow = " in " + formatDuration(usage.window());
        return switch (usage.property()) {
            case "rate" ->
                rule != null && rule.rateConfig() != null && rule.rateConfig().burst() > 0
                        ? usedOfLimit + " calls of the burst used"
                        : usedOfLimit + " calls used" + inWindow;
            case "concurrency" ->
                limit < Integer.MAX_VALUE
                        ? usedOfLimit + " calls in flight"
                        : formatNumber(used) + " in flight, and no limit is needed";
            case "on-outage" -> "the cluster store is unavailable, and on-outage is refuse";
            case "pool" -> usedOfLimit + " calls in the pool and its queue";
            case "max-waiting" -> usedOfLimit + " calls waiting";
            case "ban" -> "the key is banned for " + formatSeconds(limit) + " for exceeding the rate";
            case "breaker.error-ratio" ->
                formatPercent(used) + " failed" + inWindow + formatLimit(formatPercent(limit));
            case "breaker.slow-ratio" -> formatPercent(used) + " slow" + inWindow + formatLimit(formatPercent(limit));
            case "breaker.error-count" -> formatNumber(used) + " failed" + inWindow + formatLimit(formatNumber(limit));
            case "max-cpu" -> "CPU usage at " + formatPercent(used) + formatLimit(formatPercent(limit));
            case "max-load" -> "load average at " + formatNumber(used) + formatLimit(formatNumber(limit));
            case "max-latency" -> "latency at " + formatSeconds(used) + formatLimit(formatSeconds(limit));
            default -> usage.property() + " at " + usedOfLimit;
        };
    }

    static String formatRecommendation(LimitRecommendation recommendation, boolean hasRejections) {
        return "1.2 × the peak of " + formatNumber(recommendation.peakRatePerSecond())
                + " calls per second, a burst of 30% of that, and rate × "
                + formatDuration(recommendation.meanLatency()) + " of latency plus headroom."
                + (hasRejections ? " Some calls were rejected, so demand may exceed this peak." : "");
    }

    private static String formatCause(RejectionEvent event, @Nullable Rule rule) {
        Reason reason = event.rejection().reason();
        if (event.usage() == null) {
            return switch (reason) {
                case DENIED -> "its allow or deny conditions exclude the caller";
                case MANUAL -> "its refuse property is set";
                case BREAKER -> "its circuit breaker is open";
                case RATE, CONCURRENCY, OVERLOAD ->
                    "its " + reason.name().toLowerCase(Locale.ROOT) + " limit was reached";
            };
        }
        String usage = formatUsage(event.usage(), rule);
        if (reason == Reason.BREAKER) {
            return "its circuit breaker opened with " + usage;
        }
        return rule == null || rule.yieldTo().isEmpty() ? usage : "it yields to " + rule.yieldTo() + ", at " + usage;
    }

    private static String formatRetryHint(RejectionEvent event) {
        if (event.usage() != null && event.usage().property().equals("on-outage")) {
            return "Retry when the cluster store is available.";
        }
        String retryAfter = formatDuration(event.rejection().retryAfter());
        return switch (event.rejection().reason()) {
            case RATE -> "Retry after " + retryAfter + ".";
            case BREAKER -> "A probe call may be admitted after " + retryAfter + ".";
            case CONCURRENCY -> "Retry when a call completes.";
            case OVERLOAD -> "Retry when the load decreases.";
            case DENIED, MANUAL -> "Such calls are rejected until the rule changes.";
        };
    }

    private static String formatLimit(String limit) {
        return " (limit " + limit + ")";
    }

    private static String formatPercent(double ratio) {
        return formatNumber(100 * ratio) + "%";
    }

    private static String formatNumber(double value) {
        return value >= 10 || !Double.isFinite(value)
                ? String.format(Locale.ENGLISH, "%,.0f", value)
                : BigDecimal.valueOf(value)
                        .round(TWO_SIGNIFICANT_DIGITS)
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private static String formatDuration(Duration duration) {
        return formatSeconds(duration.toSeconds() + duration.toNanosPart() / 1e9);
    }

    private static String formatSeconds(double seconds) {
        if (seconds < 1) {
            return formatNumber(seconds * 1000) + " ms";
        }
        if (seconds < 60) {
            return formatNumber(seconds) + " s";
        }
        if (seconds < 3600) {
            return formatNumber(seconds / 60) + " min";
        }
        return seconds < 86_400 ? formatNumber(seconds / 3600) + " h" : formatNumber(seconds / 86_400) + " d";
    }
}
