package io.sluice.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.json.JsonException;
import jakarta.json.JsonObject;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HashMap;
import java.util.Map;

/**
 * An authenticated request. It parses parameters itself, because a server's parameter API reads a form body of any
 * size. Its methods throw {@link ProblemException} for malformed input.
 */
public final class Request {
    private static final int MAX_BODY_BYTES = 1 << 20;
    private static final long MAX_DRAINED_BYTES = 16L * MAX_BODY_BYTES;

    private final ConsoleExchange exchange;
    private final String operator;

    public Request(ConsoleExchange exchange, String operator) {
        this.exchange = exchange;
        this.operator = operator;
    }

    /** Returns the path after {@code /sluice}. */
    public String getPath() {
        return exchange.getPath();
    }

    /** Returns the sender's name for the audit log. */
    public String getOperator() {
        return operator;
    }

    /** Returns the query parameters in a new, mutable map. */
    public Map<String, String> getQueryParameters() {
        return parseForm(exchange.getQueryString());
    }

    /** Returns a query parameter, or the empty string if it is absent. */
    public String getQueryParameter(String name) {
        return getQueryParameters().getOrDefault(name, "");
    }

    /** Returns the {@code limit} parameter, or {@link Integer#MAX_VALUE} if it is absent. */
    public int getLimit() {
        String limit = getQueryParameter("limit");
        if (!limit.matches("\\d{0,9}")) {
            throw new ProblemException(400, "limit is '" + limit + "'; expected a non-negative integer, such as 50.");
        }
        return limit.isEmpty() ? Integer.MAX_VALUE : Integer.parseInt(limit);
    }

    /** Consumes the body as UTF-8, without a leading byte order mark. */
    public String readText() {
        try {
            boolean declaredTooLarge = exchange.getContentLength() > MAX_BODY_BYTES;
            byte[] body =
                    declaredTooLarge ? new byte[0] : exchange.getRequestBody().readNBytes(MAX_BODY_BYTES + 1);
            if (declaredTooLarge || body.length > MAX_BODY_BYTES) {
                throw new ProblemException(Request::rejectOversizedBody);
            }
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(body)).toString().replaceFirst("^\uFEFF", "");
        } catch (CharacterCodingException _) {
            throw new ProblemException(400, "The request body is not valid UTF-8.");
        } catch (IOException _) {
            throw new ProblemException(400, "The request body is truncated.");
        }
    }

    /** Consumes the body as a JSON object. */
    public JsonObject readJson() {
        try {
            return JsonCodec.parseObject(readText());
        } catch (JsonException e) {
            throw new ProblemException(
                    400, "The request body must be a JSON object, such as {\"rate\": \"200/s\"}: " + e.getMessage());
        }
    }

    private static void rejectOversizedBody(ConsoleExchange exchange) throws IOException {
        Response.ofProblem(413, "The request body exceeds 1 MiB.", new JsonFields())
                .writeTo(exchange);
        exchange.flushResponse();
        try {
            // Many clients send the whole body before they read, and would get a connection reset instead of the 413.
            exchange.getRequestBody().skipNBytes(MAX_DRAINED_BYTES);
        } catch (IOException _) {
            // The stream has ended, or the client has disconnected.
        }
    }

    /** Parses URL-encoded parameters, such as {@code a=1&b=2}. */
    public static Map<String, String> parseForm(String encoded) {
        Map<String, String> parameters = new HashMap<>();
        for (String pair : encoded.split("&", -1)) {
            if (!pair.isEmpty()) {
                String[] parts = pair.split("=", 2);
                parameters.put(decodeUrl(parts[0]), parts.length == 2 ? decodeUrl(parts[1]) : "");
            }
        }
        return parameters;
    }

    /** Decodes one URL-encoded value. */
    public static String decodeUrl(String encoded) {
        try {
            return URLDecoder.decode(encoded, UTF_8);
        } catch (IllegalArgumentException _) {
            // The message omits the value, which may be the token.
            throw new ProblemException(400, "A parameter has invalid URL encoding; encode a percent sign as %25.");
        }
    }
}
