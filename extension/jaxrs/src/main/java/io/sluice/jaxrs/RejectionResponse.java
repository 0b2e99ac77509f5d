package io.sluice.jaxrs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sluice.Reason;
import io.sluice.Rejection;
import io.sluice.rule.Rule;
import io.sluice.runtime.http.RateLimitHeaders;
import jakarta.ws.rs.core.HttpHeaders;
import jakarta.ws.rs.core.MediaType;
import jakarta.ws.rs.core.Response;
import java.time.Duration;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The template of the HTTP responses to all rejections by one rule for one reason.
 *
 * @param isStatic whether the rule's {@code response.*} properties define it
 */
record RejectionResponse(
        int status,
        boolean hasRetryAfter,
        boolean isStatic,
        @Nullable Object body,
        @Nullable MediaType mediaType) {
    private static final MediaType PROBLEM_JSON = new MediaType("application", "problem+json");
    private static final String DEFAULT_MEDIA_TYPE = "text/plain;charset=UTF-8";

    /**
     * Returns the template for {@code rejection}.
     *
     * @param rule null if the rule is no longer active, or if the application created the rejection
     * @param outbound whether the rejected call was an outbound call of the application
     */
    static RejectionResponse of(Rejection rejection, @Nullable Rule rule, boolean outbound) {
        int defaultStatus = outbound ? 503 : getDefaultStatus(rejection.reason(), rule);
        int configuredStatus = rule == null ? 0 : rule.response().status();
        int status = configuredStatus == 0 ? defaultStatus : configuredStatus;
        boolean disclosesDetails = status >= 400 && status != 403 && defaultStatus != 403;
        if (rule != null && rule.response().body() instanceof String body) {
            String mediaType = Objects.requireNonNullElse(rule.response().mediaType(), DEFAULT_MEDIA_TYPE);
            return new RejectionResponse(status, disclosesDetails, true, body, MediaType.valueOf(mediaType));
        }
        if (status < 400) {
            return new RejectionResponse(status, false, true, null, null);
        }
        byte[] problem = formatProblem(status, rejection, disclosesDetails);
        return new RejectionResponse(status, disclosesDetails, configuredStatus != 0, problem, PROBLEM_JSON);
    }

    /** Builds a new response. Requests cannot share one, because filters modify it. */
    Response buildResponse(Duration retryAfter) {
        Response.ResponseBuilder builder = Response.status(status).header(HttpHeaders.CACHE_CONTROL, "no-store");
        if (hasRetryAfter) {
            builder.header(HttpHeaders.RETRY_AFTER, RateLimitHeaders.formatRetryAfter(retryAfter));
        }
        return (body == null ? builder : builder.entity(body).type(mediaType)).build();
    }

    private static int getDefaultStatus(Reason reason, @Nullable Rule rule) {
        return switch (reason) {
            case RATE -> 429;
            case DENIED -> 403;
            case MANUAL -> 503;
            case CONCURRENCY, BREAKER -> rule != null && rule.keying() != null ? 429 : 503;
            case OVERLOAD -> rule != null && rule.keying() != null && !hasNodeWideOverload(rule) ? 429 : 503;
        };
    }

    /** Returns whether {@code rule} can report overload whatever the key's calls do: the store's, or the CPU's. */
    private static boolean hasNodeWideOverload(Rule rule) {
        return (rule.sharedScope() != null && rule.sharedScope() != Rule.SharedScope.SPLIT)
                || (rule.overload() instanceof Rule.Overload overload
                        && (overload.maxCpu() > 0 || overload.maxLoad() > 0));
    }

    private static byte[] formatProblem(int status, Rejection rejection, boolean includesRule) {
        Response.Status standardStatus = Response.Status.fromStatusCode(status);
        // A rule id needs no escaping, but a rejection that the application creates can contain any text.
        String ruleId = rejection.rule().replaceAll("[\"\\\\\\p{Cntrl}]", "_");
        String json = "{\"status\":" + status
                + ",\"title\":\"" + (standardStatus == null ? "Refused" : standardStatus.getReasonPhrase())
                + "\",\"reason\":\"" + rejection.reason().name().toLowerCase(Locale.ROOT)
                + (includesRule ? "\",\"rule\":\"" + ruleId : "")
                + "\"}";
        return json.getBytes(UTF_8);
    }
}
