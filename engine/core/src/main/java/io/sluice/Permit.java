package io.sluice;

/** An admitted call. Finish it once, from any thread. Later attempts have no effect. */
public non-sealed interface Permit extends Decision {
    /** Finishes the call as a success. */
    void success();

    /** Finishes the call as a failure, or as ignored if {@code cause} is a rejection by a nested guard. */
    default void failure(Throwable cause) {
        finish(RejectedException.isRejection(cause) ? Outcome.IGNORED : Outcome.FAILURE);
    }

    /** Finishes the call without counting it as a success or a failure. */
    default void ignore() {
        finish(Outcome.IGNORED);
    }

    /** Finishes the call with {@code outcome}, which may have an HTTP status. */
    void finish(Outcome outcome);

    /** Counts the call as failed while it is still running. It keeps its concurrency slot until it is finished. */
    void timedOut();
}
