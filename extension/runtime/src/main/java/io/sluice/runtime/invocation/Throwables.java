package io.sluice.runtime.invocation;

import java.util.concurrent.CompletionException;

/** Unwraps and rethrows the exceptions of guarded methods. */
final class Throwables {
    private Throwables() {}

    /** Always throws {@code throwable}. The return type lets a caller write {@code throw rethrow(e)}. */
    static Exception rethrow(Throwable throwable) throws Exception {
        if (throwable instanceof Error error) {
            throw error;
        }
        throw throwable instanceof Exception exception ? exception : new IllegalStateException(throwable);
    }

    /** Returns the exception that a stage failed with, without the wrapper that its dependent stages receive. */
    static Throwable unwrapCompletionException(Throwable throwable) {
        return throwable instanceof CompletionException && throwable.getCause() != null
                ? throwable.getCause()
                : throwable;
    }
}
