package io.sluice.runtime.context;

import io.sluice.Quota;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/** The state that all guards within one HTTP request share: quotas to report, and completion. It is thread-safe. */
public final class HttpExchange {
    /** Receives the completion of a request, possibly more than once. */
    public interface CompletionListener {
        /**
         * Called when the request has ended.
         *
         * @param status the response status, or 0 if it is unknown
         * @param exception an exception that reached the server
         */
        void onCompletion(int status, @Nullable Throwable exception);
    }

    private final @Nullable IntSupplier committedStatusSupplier;
    private volatile @Nullable CompletionListener completionListener;
    private volatile List<Quota> quotas = List.of();
    private volatile boolean nestedRejection;
    private volatile boolean completed;
    private volatile boolean outputWritten;

    /** Creates the exchange of a request that passes no servlet filter. */
    public HttpExchange() {
        committedStatusSupplier = null;
    }

    /** Creates the exchange of a request inside the servlet filter, which supplies {@link #getCommittedStatus}. */
    public HttpExchange(IntSupplier committedStatusSupplier) {
        this.committedStatusSupplier = committedStatusSupplier;
    }

    /** Returns whether the servlet filter completes this exchange. Otherwise the JAX-RS callbacks must. */
    public boolean isServletManaged() {
        return committedStatusSupplier != null;
    }

    /** Returns the status of the servlet response if it is committed, and otherwise 0. */
    public int getCommittedStatus() {
        return committedStatusSupplier == null || completed ? 0 : committedStatusSupplier.getAsInt();
    }

    /**
     * Adds {@code listener}. Call it on the thread that serves the request. A forwarded request passes several
     * endpoints, and so has several listeners.
     */
    public void addCompletionListener(CompletionListener listener) {
        CompletionListener previous = completionListener;
        completionListener = previous == null
                ? listener
                : (status, exception) -> {
                    try {
                        listener.onCompletion(status, exception);
                    } finally {
                        previous.onCompletion(status, exception);
                    }
                };
    }

    public boolean hasCompletionListener() {
        return completionListener != null;
    }

    /** Marks the request as ended, and calls {@link CompletionListener#onCompletion} on each listener. */
    public void complete(int status, @Nullable Throwable exception) {
        completed = true;
        CompletionListener listener = completionListener;
        if (listener != null) {
            listener.onCompletion(status, exception);
        }
    }

    boolean isCompleted() {
        return completed;
    }

    /** Records that a part of the response was written. */
    public void markOutputWritten() {
        if (!outputWritten) {
            outputWritten = true;
        }
    }

    /** Returns whether output was written since the previous call of this method. */
    boolean getAndClearOutputWritten() {
        boolean written = outputWritten;
        if (written) {
            outputWritten = false;
        }
        return written;
    }

    /** Adds quotas to report in the response. They replace earlier quotas of the same rules. */
    public synchronized void addQuotas(List<Quota> newQuotas) {
        List<Quota> merged = new ArrayList<>(quotas);
        merged.removeIf(old -> newQuotas.stream().anyMatch(quota -> quota.rule().equals(old.rule())));
        merged.addAll(newQuotas);
        quotas = merged;
    }

    public List<Quota> getQuotas() {
        return quotas;
    }

    /** Records that a nested guard threw a rejection into the endpoint, which may explain an error response. */
    public void markNestedRejection() {
        nestedRejection = true;
    }

    public boolean hasNestedRejection() {
        return nestedRejection;
    }
}
