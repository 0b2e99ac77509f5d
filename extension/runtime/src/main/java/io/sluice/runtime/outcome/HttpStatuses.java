package io.sluice.runtime.outcome;

/** Classifies HTTP statuses. */
public final class HttpStatuses {
    private HttpStatuses() {}

    /** Returns whether {@code status} is 408 or 429, the two statuses below 500 that indicate server overload. */
    public static boolean isOverload(int status) {
        return status == 408 || status == 429;
    }
}
