package io.sluice.runtime.spi;

import org.jspecify.annotations.Nullable;

/** Reads the HTTP status from the response and exception types of an HTTP API. */
public interface HttpStatusReader {
    /** The implementation for a container without such an API. */
    HttpStatusReader NONE = new HttpStatusReader() {
        @Override
        public int getResultStatus(@Nullable Object result) {
            return 0;
        }

        @Override
        public int getExceptionStatus(Throwable exception) {
            return 0;
        }
    };

    /** Returns the status of {@code result}, or 0 if it is not an HTTP response. */
    int getResultStatus(@Nullable Object result);

    /** Returns the status of {@code exception}, or 0 if it has none. */
    int getExceptionStatus(Throwable exception);
}
