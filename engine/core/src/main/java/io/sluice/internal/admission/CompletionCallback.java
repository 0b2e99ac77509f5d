package io.sluice.internal.admission;

import io.sluice.Outcome;
import org.jspecify.annotations.Nullable;

/** An action that a permit runs when its call ends, before it updates the limiter states and with no lock held. */
@FunctionalInterface
public interface CompletionCallback {
    /**
     * Handles the end of a call. After a timeout it runs twice: once with the outcome, and once for the release.
     *
     * @param outcome null if a timeout has already reported the outcome
     * @param release whether the call releases its concurrency slots
     */
    void handleCompletion(@Nullable Outcome outcome, boolean release);
}
