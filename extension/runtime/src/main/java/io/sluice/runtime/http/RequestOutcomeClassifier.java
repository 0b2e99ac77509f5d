package io.sluice.runtime.http;

import io.sluice.Outcome;
import io.sluice.RejectedException;
import io.sluice.runtime.outcome.ExceptionInfo;
import io.sluice.runtime.outcome.HttpStatuses;
import java.io.IOException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Records the events of one admitted request, and maps them to an outcome. {@link RequestLifecycle} owns it. */
final class RequestOutcomeClassifier {
    private static final int MAX_CAUSE_DEPTH = 8;

    private boolean countsFailures;

    /** The status after all response filters, or 0 before that. */
    private int responseStatus;

    private @Nullable ExceptionInfo mappedException;
    private boolean bodyFailed;
    private boolean clientDisconnected;

    boolean countsFailures() {
        return countsFailures;
    }

    void setCountsFailures(boolean countsFailures) {
        this.countsFailures = countsFailures;
    }

    boolean isClientDisconnected() {
        return clientDisconnected;
    }

    /** Records the status of a new response, whose body has not failed. */
    void recordStatus(int status) {
        responseStatus = status;
        bodyFailed = false;
    }

    void recordMappedException(@Nullable ExceptionInfo exception) {
        mappedException = exception;
    }

    void recordBodyFailure() {
        bodyFailed = true;
    }

    void recordClientDisconnect() {
        clientDisconnected = true;
    }

    /**
     * Returns the outcome of the request, which has ended.
     *
     * @param serverStatus the status that the server reports, or 0 if it reports none
     * @param unhandled an exception that reached the server
     * @param nestedRejection whether a nested guard threw a rejection into the endpoint
     */
    Outcome classify(int serverStatus, @Nullable Throwable unhandled, boolean nestedRejection) {
        int status = responseStatus == 0 ? serverStatus : responseStatus;
        if (clientDisconnected
                || (mappedException != null && mappedException.isRejection())
                || (nestedRejection && isCausedByRejection(status, unhandled))
                || isConnectionLost(status, unhandled)) {
            return Outcome.IGNORED;
        }
        if (bodyFailed || unhandled != null) {
            return Outcome.ofStatus(Math.max(status, 500));
        }
        if (status == 0) {
            return Outcome.IGNORED;
        }
        return mappedException == null ? Outcome.ofStatus(status) : classifyMappedException(mappedException, status);
    }

    private Outcome classifyMappedException(ExceptionInfo exception, int status) {
        if (HttpStatuses.isOverload(exception.status())) {
            return new Outcome(Outcome.Kind.FAILURE, status);
        }
        if (status >= 500 && exception.isClientError()) {
            return new Outcome(Outcome.Kind.IGNORED, exception.status());
        }
        return status < 400 && countsFailures ? new Outcome(Outcome.Kind.IGNORED, status) : Outcome.ofStatus(status);
    }

    /** Status 500 or an unrelated exception means that the endpoint caught the rejection and then failed itself. */
    private static boolean isCausedByRejection(int status, @Nullable Throwable unhandled) {
        return unhandled == null ? status >= 400 && status != 500 : hasCause(unhandled, RejectedException.class);
    }

    /** While a request is suspended, and after its response is written, only the connection can throw an I/O error. */
    private boolean isConnectionLost(int status, @Nullable Throwable unhandled) {
        boolean responseWritten = responseStatus != 0 && responseStatus < 500 && !bodyFailed;
        return unhandled != null && (status == 0 || responseWritten) && hasCause(unhandled, IOException.class);
    }

    private static boolean hasCause(Throwable exception, Class<? extends Throwable> causeType) {
        return Stream.iterate(exception, cause -> cause != null, Throwable::getCause)
                .limit(MAX_CAUSE_DEPTH)
                .anyMatch(causeType::isInstance);
    }
}
