package io.sluice.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.Map;

/** An HTTP response that has not been written yet. */
@FunctionalInterface
public interface Response {
    /** Sent with every body: the page may load and run only its own files, and no other site may frame it. */
    Map<String, String> SECURITY_HEADERS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
                    + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
            "X-Content-Type-Options",
            "nosniff",
            "Referrer-Policy",
            "same-origin",
            "Cross-Origin-Resource-Policy",
            "same-origin",
            "Cache-Control",
            "no-store");

    /** Writes the status, the headers and the body. */
    void writeTo(ConsoleExchange exchange) throws IOException;

    /** Returns this response with an additional header. */
    default Response withHeader(String name, String value) {
        return exchange -> {
            exchange.setResponseHeader(name, value);
            writeTo(exchange);
        };
    }

    static Response of(int status, String contentType, byte[] body) {
        return exchange -> {
            exchange.setStatus(status);
            SECURITY_HEADERS.forEach(exchange::setResponseHeader);
            exchange.writeBody(contentType, body);
        };
    }

    static Response ofText(String contentType, String body) {
        return of(200, contentType, body.getBytes(UTF_8));
    }

    static Response ofJson(Object value) {
        return ofText("application/json", JsonCodec.toJson(value));
    }

    static Response ofProblem(int status, String detail, JsonFields additionalFields) {
        String body = JsonCodec.toJson(additionalFields.with("status", status).with("detail", detail));
        return of(status, "application/problem+json", body.getBytes(UTF_8));
    }

    /** Creates a redirect. The location is relative so that it also resolves behind a reverse proxy. */
    static Response redirectTo(String relativeLocation) {
        return of(302, "text/plain", new byte[0]).withHeader("Location", relativeLocation);
    }
}
