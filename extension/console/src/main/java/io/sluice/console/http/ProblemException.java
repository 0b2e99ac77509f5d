package io.sluice.console.http;

/** Aborts a request with an error response. */
@SuppressWarnings("serial") // The router catches it, so it is never serialized.
public final class ProblemException extends RuntimeException {
    private final Response response;

    public ProblemException(int status, String detail) {
        this(Response.ofProblem(status, detail, new JsonFields()));
    }

    ProblemException(Response response) {
        super(null, null, false, false);
        this.response = response;
    }

    public Response getResponse() {
        return response;
    }
}
