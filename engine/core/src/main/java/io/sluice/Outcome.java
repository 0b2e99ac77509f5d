package io.sluice;

/**
 * How a call ended.
 *
 * @param kind the classification of the call, unless a rule's {@code failure-status} classifies {@code status}
 * @param status the HTTP status, or 0 if the call has none
 */
public record Outcome(Kind kind, int status) {
    public static final Outcome SUCCESS = new Outcome(Kind.SUCCESS, 0);
    public static final Outcome FAILURE = new Outcome(Kind.FAILURE, 0);
    public static final Outcome IGNORED = new Outcome(Kind.IGNORED, 0);

    /** What a call indicates about the health of its resource. */
    public enum Kind {
        /** The call completed normally. */
        SUCCESS,
        /** The resource caused an error. */
        FAILURE,
        /** The caller caused an error or disconnected, or a nested guard rejected the call. */
        IGNORED
    }

    /** Returns the outcome of a response without an exception: a failure if {@code status} is 500 or above. */
    public static Outcome ofStatus(int status) {
        return new Outcome(status >= 500 ? Kind.FAILURE : Kind.SUCCESS, status);
    }
}
