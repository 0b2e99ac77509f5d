package io.sluice.suite.harness;

import java.net.http.HttpHeaders;

/** An HTTP response. */
public record TestResponse(int status, String body, HttpHeaders headers) {
    /** Returns the first value of the header {@code name}, or null if it is absent. */
    public String getHeader(String name) {
        return headers.firstValue(name).orElse(null);
    }
}
