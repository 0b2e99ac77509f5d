package io.sluice;

import java.io.Serial;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;

/** Signals a {@link Rejection}. It has no stack trace, because rejections must be cheap under overload. */
public class RejectedException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    private final Rejection rejection;

    public RejectedException(Rejection rejection) {
        super(null, null, false, false);
        this.rejection = rejection;
    }

    /** Returns the rule, the reason and the retry delay. */
    public Rejection rejection() {
        return rejection;
    }

    @Override
    public String getMessage() {
        return rejection.toString();
    }

    /** Returns whether {@code thrown} is a rejection, directly or as the cause of a future's failure. */
    static boolean isRejection(Throwable thrown) {
        boolean fromFuture = thrown instanceof CompletionException || thrown instanceof ExecutionException;
        return (fromFuture ? thrown.getCause() : thrown) instanceof RejectedException;
    }
}
