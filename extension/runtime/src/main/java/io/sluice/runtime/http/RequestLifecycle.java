package io.sluice.runtime.http;

import io.sluice.Decision;
import io.sluice.Outcome;
import io.sluice.Permit;
import io.sluice.Quota;
import io.sluice.Rejection;
import io.sluice.runtime.GuardedResource;
import io.sluice.runtime.ResourcePolicy;
import io.sluice.runtime.SluiceRuntime;
import io.sluice.runtime.context.AuthenticationPendingSignal;
import io.sluice.runtime.context.HttpExchange;
import io.sluice.runtime.context.IdleRequestReaper;
import io.sluice.runtime.context.RequestView;
import io.sluice.runtime.outcome.ExceptionInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One request to one endpoint, from admission to the release of its permit.
 *
 * <p>No single callback of a server sees every way in which a request can end. Several callbacks therefore report the
 * end, and the permit ignores all reports but the first. Where possible, the permit is finished just before the last
 * byte of the response is written, so that a sequential client never competes with its own previous request.
 *
 * <p>The server hands the request from thread to thread with a happens-before edge, so most fields need no
 * synchronization. {@code permit} is volatile because {@link IdleRequestReaper} reads it on the timer thread.
 */
public final class RequestLifecycle implements HttpExchange.CompletionListener {
    private final SluiceRuntime runtime;
    private final GuardedResource resource;
    private final HttpExchange exchange;
    private final RequestView request;
    private final RequestOutcomeClassifier classifier = new RequestOutcomeClassifier();
    private volatile @Nullable Permit permit;
    private boolean bodyMonitored;
    private boolean streaming;
    private boolean responseStarted;

    RequestLifecycle(SluiceRuntime runtime, GuardedResource resource, HttpExchange exchange, RequestView request) {
        this.runtime = runtime;
        this.resource = resource;
        this.exchange = exchange;
        this.request = request;
    }

    /**
     * Runs admission unless the rules need the user's identity.
     *
     * @return the rejection; null if the request was admitted, or if it needs {@link #admitAfterAuthentication}
     */
    public @Nullable Rejection admitBeforeAuthentication() {
        ResourcePolicy policy = resource.getPolicy();
        if (policy.requiresAuthentication()) {
            return null;
        }
        request.setIdentityWithheld(true);
        try {
            return admit(policy);
        } finally {
            request.setIdentityWithheld(false);
        }
    }

    /** Runs admission unless the request is admitted already. Returns the rejection, or null if it is admitted. */
    public @Nullable Rejection admitAfterAuthentication() {
        return isAdmitted() ? null : admit(resource.getPolicy());
    }

    public boolean isAdmitted() {
        return permit != null;
    }

    /** Returns whether the response body affects the outcome. It does not for an endpoint without rules. */
    public boolean isBodyMonitored() {
        return bodyMonitored;
    }

    /** Returns whether a rule of the endpoint refunds successful requests. */
    public boolean countsFailures() {
        return classifier.countsFailures();
    }

    /** Returns the quotas that this request's guards have reported. */
    public List<Quota> getQuotas() {
        return exchange.getQuotas();
    }

    /**
     * Records that the response filters are starting. A second start means that the first response failed. A filter
     * that always throws keeps both responses from {@link #onResponseStatus}, so the second start ends the request.
     *
     * @param mappedException the exception that was mapped to this response, if any
     */
    public void onResponseStart(int status, @Nullable ExceptionInfo mappedException) {
        classifier.recordMappedException(mappedException);
        if (responseStarted) {
            onResponseStatus(status);
            finishPermitUnlessServletManaged();
        }
        responseStarted = true;
    }

    /** Records the status after all response filters. It is called again if a response fails before it is committed. */
    public void onResponseStatus(int status) {
        // JAX-RS reports 204 for a method that has written to the servlet response itself.
        classifier.recordStatus(status == 204 ? Math.max(status, exchange.getCommittedStatus()) : status);
    }

    /** Records that the body is written until it is closed, so that {@link #onBodyWritten} is not its end. */
    public void onStreamingStart() {
        streaming = true;
    }

    /** Records that the entity writer has returned. */
    public void onBodyWritten() {
        if (!streaming) {
            finishPermit();
        }
    }

    /** Records that the entity writer has thrown. */
    public void onBodyFailure() {
        classifier.recordBodyFailure();
        if (classifier.isClientDisconnected()) {
            finishPermit();
        }
    }

    /** Finishes the permit, unless the servlet filter will do so when the request ends. */
    public void finishPermitUnlessServletManaged() {
        if (!exchange.isServletManaged()) {
            finishPermit();
        }
    }

    /** Finishes the permit. Without a servlet filter, it also completes the exchange and unbinds its context. */
    public void finishPermit() {
        if (exchange.isServletManaged()) {
            onCompletion(0, null);
        } else {
            exchange.complete(0, null);
            runtime.idleRequestReaper().unregister(exchange);
            runtime.contextHolder().unbindContext(exchange);
        }
    }

    @Override
    public void onCompletion(int status, @Nullable Throwable exception) {
        Permit acquiredPermit = permit;
        if (acquiredPermit == null) {
            return;
        }
        Outcome outcome = Outcome.FAILURE;
        try {
            outcome = classifier.classify(status, exception, exchange.hasNestedRejection());
        } finally {
            acquiredPermit.finish(outcome);
        }
    }

    void onOutputWritten() {
        exchange.markOutputWritten();
    }

    void onClientDisconnect() {
        classifier.recordClientDisconnect();
    }

    private @Nullable Rejection admit(ResourcePolicy policy) {
        Decision decision;
        try {
            decision = awaitDecision();
        } catch (AuthenticationPendingSignal _) {
            // A resolver read the withheld identity. Admission has consumed nothing.
            return null;
        }
        if (decision instanceof Permit acquiredPermit) {
            try {
                retainPermit(acquiredPermit, policy);
            } catch (Throwable e) {
                acquiredPermit.ignore();
                throw e;
            }
        }
        try {
            reportQuotas(policy);
        } catch (AuthenticationPendingSignal _) {
            // The request was denied before its key was computed, so it has no quota.
        }
        return decision instanceof Rejection rejection ? rejection : null;
    }

    private void retainPermit(Permit acquiredPermit, ResourcePolicy policy) {
        bodyMonitored = policy.hasRules();
        classifier.setCountsFailures(policy.countsFailures());
        permit = acquiredPermit;
        exchange.addCompletionListener(this);
        if (!exchange.isServletManaged()) {
            runtime.idleRequestReaper().register(exchange);
        }
    }

    // These two declare the signal that a resolver raises through the engine, so that admit can catch it.
    private Decision awaitDecision() throws AuthenticationPendingSignal {
        return resource.getGuard().awaitTurn(runtime.contextCall());
    }

    private void reportQuotas(ResourcePolicy policy) throws AuthenticationPendingSignal {
        resource.reportQuotas(policy, runtime.contextCall());
    }
}
