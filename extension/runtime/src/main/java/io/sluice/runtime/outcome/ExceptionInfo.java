package io.sluice.runtime.outcome;

import io.sluice.RejectedException;
import io.sluice.runtime.spi.HttpStatusReader;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/**
 * The properties of an exception that determine the outcome of a call.
 *
 * @param cause the exception without the wrappers of futures and EJBs; null if the JAX-RS implementation does not expose
 *     it
 * @param status the HTTP status that the exception carries, or 0
 */
public record ExceptionInfo(@Nullable Throwable cause, int status) {
    private static final int MAX_WRAPPER_DEPTH = 8;

    public static ExceptionInfo of(Throwable exception, HttpStatusReader statusReader) {
        Throwable cause = exception;
        for (int depth = 0; depth < MAX_WRAPPER_DEPTH && isWrapper(cause) && cause.getCause() != null; depth++) {
            cause = cause.getCause();
        }
        return new ExceptionInfo(cause, statusReader.getExceptionStatus(cause));
    }

    public boolean isRejection() {
        return cause instanceof RejectedException;
    }

    /** Returns whether the exception carries a status below 500 that does not indicate overload. */
    public boolean isClientError() {
        return status > 0 && status < 500 && !HttpStatuses.isOverload(status);
    }

    private static boolean isWrapper(Throwable exception) {
        return exception instanceof CompletionException
                || exception instanceof ExecutionException
                || exception.getClass().getName().startsWith("jakarta.ejb.");
    }
}
