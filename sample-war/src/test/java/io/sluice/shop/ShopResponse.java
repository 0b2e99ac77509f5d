package io.sluice.shop;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import java.net.http.HttpResponse;
import java.time.Duration;

/** An HTTP response, with accessors for assertions. */
record ShopResponse(HttpResponse<String> response) {
    int getStatus() {
        return response.statusCode();
    }

    String getBody() {
        return response.body();
    }

    boolean isSuccessful() {
        return getStatus() < 300;
    }

    JsonElement getField(String name) {
        return JsonParser.parseString(getBody()).getAsJsonObject().get(name);
    }

    boolean isFallback() {
        return getField("fallback").getAsBoolean();
    }

    /** Returns {@code served}, or a rejection's status, reason and rule: {@code 429 rate orders}. */
    String describeResult() {
        if (isSuccessful()) {
            return "served";
        }
        if (!response.headers().firstValue("Content-Type").orElse("").startsWith("application/problem+json")) {
            return getStatus() + " " + getBody();
        }
        JsonElement rule = getField("rule");
        return getStatus() + " " + getField("reason").getAsString() + (rule == null ? "" : " " + rule.getAsString());
    }

    Duration getRetryAfter() {
        return Duration.ofSeconds(
                response.headers().firstValueAsLong("Retry-After").orElseThrow());
    }
}
