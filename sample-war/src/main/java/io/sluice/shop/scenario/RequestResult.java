package io.sluice.shop.scenario;

import jakarta.json.JsonObject;
import jakarta.json.JsonReader;
import jakarta.json.JsonReaderFactory;
import java.io.StringReader;
import java.net.http.HttpResponse;

/** The result of one request, as the client observes it. */
record RequestResult(Kind kind, String detail) {
    enum Kind {
        ADMITTED,
        FALLBACK,
        REJECTED,
        FAILED,
        UNSENT
    }

    static final RequestResult NO_RESPONSE = new RequestResult(Kind.FAILED, "no response");
    static final RequestResult UNSENT = new RequestResult(Kind.UNSENT, "not sent, machine too busy");

    static RequestResult classifyResponse(HttpResponse<String> response, JsonReaderFactory jsonReaderFactory) {
        int status = response.statusCode();
        JsonObject body = parseBody(response, jsonReaderFactory);
        if (body.containsKey("reason")) {
            String rule = body.containsKey("rule") ? ", rule " + body.getString("rule") : "";
            return new RequestResult(Kind.REJECTED, status + " " + body.getString("reason") + rule);
        }
        if (status == 202) {
            return new RequestResult(Kind.FALLBACK, "202 queued");
        }
        if (body.getBoolean("fallback", false)) {
            return new RequestResult(Kind.FALLBACK, status + " fallback");
        }
        return status < 400
                ? new RequestResult(Kind.ADMITTED, status + " served")
                : new RequestResult(Kind.FAILED, status + " failed");
    }

    private static JsonObject parseBody(HttpResponse<String> response, JsonReaderFactory jsonReaderFactory) {
        if (!response.headers().firstValue("Content-Type").orElse("").contains("json")
                || response.body().isEmpty()) {
            return JsonObject.EMPTY_JSON_OBJECT;
        }
        try (JsonReader reader = jsonReaderFactory.createReader(new StringReader(response.body()))) {
            return reader.readObject();
        }
    }
}
