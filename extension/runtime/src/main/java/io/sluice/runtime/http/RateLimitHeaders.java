package io.sluice.runtime.http;

import io.sluice.Quota;
import java.time.Duration;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;

/** Formats the {@code RateLimit-Policy} and {@code RateLimit} header fields of the IETF draft. */
public final class RateLimitHeaders {
    /** An integer in a structured field has at most 15 digits. */
    private static final long MAX_INTEGER = 999_999_999_999_999L;

    private RateLimitHeaders() {}

    /** Passes the name and value of each field to {@code headerSetter}. {@code quotas} must not be empty. */
    public static void setHeaders(List<Quota> quotas, BiConsumer<String, String> headerSetter) {
        StringJoiner policies = new StringJoiner(", ");
        StringJoiner limits = new StringJoiner(", ");
        for (Quota quota : quotas) {
            String name = '"' + getPolicyName(quota, quotas) + '"';
            // The draft allows only windows of whole seconds, and makes the window optional.
            String window =
                    quota.window().toNanosPart() == 0 ? ";w=" + quota.window().toSeconds() : "";
            policies.add(name + ";q=" + Math.min(quota.limit(), MAX_INTEGER) + window);
            limits.add(
                    name + ";r=" + Math.min(quota.remaining(), MAX_INTEGER) + ";t=" + roundUpToSeconds(quota.reset()));
        }
        headerSetter.accept("RateLimit-Policy", policies.toString());
        headerSetter.accept("RateLimit", limits.toString());
    }

    /** Returns the value of {@code Retry-After}: whole seconds, at least 1. */
    public static String formatRetryAfter(Duration retryAfter) {
        return Long.toString(Math.max(1, roundUpToSeconds(retryAfter)));
    }

    private static long roundUpToSeconds(Duration duration) {
        return duration.toSeconds() + (duration.toNanosPart() > 0 ? 1 : 0);
    }

    /** Returns the rule id, followed by the window if the rule has several rates. */
    private static String getPolicyName(Quota quota, List<Quota> quotas) {
        if (quotas.stream().filter(other -> other.rule().equals(quota.rule())).count() == 1) {
            return quota.rule();
        }
        Duration window = quota.window();
        return quota.rule() + "-" + (window.toNanosPart() == 0 ? window.toSeconds() + "s" : window.toMillis() + "ms");
    }
}
